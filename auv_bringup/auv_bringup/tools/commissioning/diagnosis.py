"""Tells which thruster moved the vehicle, and which way, by matching the motion to that of the vehicle's model."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from auv_core.arrays import Array
from auv_core.estimation.state_filter import StateFilter
from auv_core.state import STATE_SIZE, VELOCITY
from auv_core.vehicle.underwater import Vehicle

_OBSERVER_BANDWIDTH = 4.0  # high, so that the observer follows the measurements more than its own model
_TREND_DEGREE = 3  # drift and currents are slow, so a cubic in time takes them out
_MIN_GAIN = 0.35  # of the modelled response; a lower limit would accept a weaker thruster, but also more noise
_TIE = 0.99  # of the best fit; thrusters that fit as well push along one line, and motion cannot tell them apart


class Pulses(NamedTuple):
    """What was measured while one thruster was pulsed."""

    thruster: int
    stamps: Array
    states: Array
    thrust: Array  # N that it was sent


class Response(NamedTuple):
    thruster: int  # the one that ran
    reversed: bool


def identify(vehicle: Vehicle, pulses: Pulses, found: Collection[int]) -> Response | None:
    """What best explains the motion; None if there was none. `found` are the thrusters that are accounted for."""
    twists = _observed_twists(vehicle, pulses.stamps, pulses.states, pulses.thrust)
    signals = _detrended(vehicle, pulses.stamps, twists)
    driven, coasting, measured = signals[:, :-2], signals[:, -2], signals[:, -1]
    expected = driven - coasting[:, None]
    # A least-squares fit of each thruster's expected response (h) to the measured one, over time (t) and axes (k).
    expected_energy = np.einsum("thk,thk->h", expected, expected)
    gains = np.einsum("thk,tk->h", expected, measured) / expected_energy
    fits = gains**2 * expected_energy
    tied = np.flatnonzero(fits >= _TIE * fits.max()).tolist()
    best = min(tied, key=lambda thruster: (thruster in found, thruster != pulses.thruster))
    return Response(best, bool(gains[best] < 0)) if abs(gains[best]) >= _MIN_GAIN else None


def _observed_twists(vehicle: Vehicle, stamps: Array, states: Array, thrust: Array) -> Array:
    """Twists as time x case x axis. The cases are the model with `thrust` on each thruster in turn, then the model
    with no thrust, and last the real vehicle.

    An observer finds the real twist even where the odometry has none. The models pass through the same observer, so
    that its lag is in both.
    """
    model_count, case_count = vehicle.thrusters + 1, vehicle.thrusters + 2
    wirings = np.vstack([np.eye(vehicle.thrusters), np.zeros(vehicle.thrusters)])
    models = StateFilter(vehicle, model_count)  # given no measurements, a filter only predicts
    observer = StateFilter(vehicle, case_count, bandwidth=_OBSERVER_BANDWIDTH)
    at_rest = np.zeros((model_count, STATE_SIZE))
    at_rest[:, :VELOCITY] = models.estimate[:, :VELOCITY]
    no_measurement = np.full((model_count, STATE_SIZE), np.nan)
    no_thrust = np.zeros((case_count, vehicle.thrusters))

    twists = np.zeros((len(stamps), case_count, STATE_SIZE - VELOCITY))
    for step, dt in enumerate(np.diff(stamps, prepend=stamps[0])):
        measurement = no_measurement if step else at_rest
        predicted = models.update(measurement, wirings * thrust[step - 1], np.full(model_count, dt))
        as_odometry = np.where(np.isnan(states[step]), np.nan, predicted[:, :STATE_SIZE])  # it may have no twist
        estimates = observer.update(np.vstack([as_odometry, states[step]]), no_thrust, np.full(case_count, dt))
        twists[step] = estimates[:, VELOCITY:STATE_SIZE]
    return twists


def _detrended(vehicle: Vehicle, stamps: Array, twists: Array) -> Array:
    """The twists without their slow trend, weighted by the mass matrix so that a sum of squares is an energy."""
    weighted = twists @ np.linalg.cholesky(vehicle.total_mass)
    basis, _ = np.linalg.qr(np.vander((stamps - stamps.mean()) / np.ptp(stamps), _TREND_DEGREE + 1))
    trend = np.einsum("tp,sp,shk->thk", basis, basis, weighted, optimize=True)
    return np.asarray(weighted - trend)
