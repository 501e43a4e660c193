"""Simulated odometry: the paper's white noise, or the smooth errors of a navigation filter."""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.frames import (
    ZERO,
    Quat,
    add,
    add_scaled,
    normalize,
    quat_at,
    quat_multiply,
    rotate_by,
    set_quat,
    set_vec,
    sub,
    to_world,
    vec_at,
)
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.state import ATTITUDE, POSITION, RATE, STATE_SIZE, VELOCITY
from auv_core.vehicle.underwater import Vehicle
from auv_sim import rng
from auv_sim.protocol import Protocol

# A navigation row describes one vehicle's simulated navigation filter. It is all zeros if the vehicle has none.
_HAS_FILTER = 0
_VELOCITY_PERIOD = 1  # s between readings of its velocity log
_FIX_PERIOD = 2  # s between position fixes, each of which clears the position error
_HEADING_BIAS = 3  # rad
_DRIFT = 4  # m/s in the world frame, 3 values
_POSITION_ERROR = 7  # m in the world frame, 3 values
_HELD_VELOCITY = 10  # the last reading of the velocity log, 3 values
_NAVIGATION_SIZE = 13

# The ranges that a navigation filter is drawn from. They stand for dead reckoning on a Doppler log and a compass.
_VELOCITY_RATES = (3, 5)  # Hz
_FIX_PERIODS = (5, 15)  # s
_HEADING_BIASES = (-5, 5)  # degrees
_DRIFTS = (-0.01, 0.01)  # of the top speed, on each horizontal axis
_FILTERED_NOISE = 0.15  # the fraction of the protocol's white noise that is left, as a filter's output is smooth

# The indices of the Gaussian pairs in a reading's stream. The first three give the velocity and the rate on one axis.
_POSITION_XY_NOISE, _POSITION_Z_NOISE, _ATTITUDE_XY_NOISE, _ATTITUDE_ZW_NOISE = 3, 4, 5, 6


class Sensors:
    def __init__(self, vehicle: Vehicle, count: int, dt: float) -> None:
        self.measured = np.zeros((count, STATE_SIZE))  # the row of odometry that was lost has a NaN position
        self.dropout = np.zeros(count)  # the probability that an odometry is lost
        self.depth_offset = np.zeros(count)  # m by which the depth reads too deep
        self._navigation = np.zeros((count, _NAVIGATION_SIZE))
        self._top_speed = vehicle.speed_scale
        self._dt = dt

    @property
    def position_error(self) -> Array:
        """How far the navigation filter has drifted, which no controller can know."""
        return self._navigation[:, _POSITION_ERROR : _POSITION_ERROR + 3]

    @property
    def heading_bias(self) -> Array:
        return self._navigation[:, _HEADING_BIAS]

    def reset(self, rows: Mask, has_filter: Mask, sampler: rng.Sampler) -> None:
        """Draw new navigation errors for those vehicles. `has_filter` has an entry for each of them."""
        navigation = np.zeros((len(has_filter), _NAVIGATION_SIZE))
        navigation[:, _HAS_FILTER] = 1.0
        navigation[:, _VELOCITY_PERIOD] = 1 / sampler.between(_VELOCITY_RATES)
        navigation[:, _FIX_PERIOD] = sampler.between(_FIX_PERIODS)
        navigation[:, _HEADING_BIAS] = np.radians(sampler.between(_HEADING_BIASES))
        for axis in range(2):
            navigation[:, _DRIFT + axis] = sampler.between(_DRIFTS) * self._top_speed
        navigation[~has_filter] = 0.0
        self._navigation[rows] = navigation

    def read(self, state: Array, keys: rng.Keys, ticks: Row, protocol: Protocol, rows: Mask) -> Array:
        """Measure the true `state` of those rows. Returns `measured`."""
        _read(
            self.measured,
            self._navigation,
            state,
            rows,
            self.dropout,
            self.depth_offset,
            keys,
            ticks,
            np.array(protocol.position_noise, dtype=float),
            np.array(protocol.motion_noise, dtype=float),
            protocol.quaternion_noise,
            self._dt,
        )
        if not protocol.twist:
            self.measured[:, VELOCITY:] = np.nan
        return self.measured


@jitable
def _add_navigation_errors(measured: Row, navigation: Row, state: Row, time: float, dt: float) -> None:
    """Dead reckoning with a biased compass and a slow velocity log, and now and then a position fix."""
    attitude = quat_at(state, ATTITUDE)
    velocity = vec_at(state, VELOCITY)
    half_bias = navigation[_HEADING_BIAS] / 2
    biased_attitude = quat_multiply((0.0, 0.0, math.sin(half_bias), math.cos(half_bias)), attitude)

    compass_drift = sub(to_world(biased_attitude, velocity), to_world(attitude, velocity))
    drift = add(compass_drift, vec_at(navigation, _DRIFT))
    has_fix = time % navigation[_FIX_PERIOD] < dt
    error = ZERO if has_fix else add_scaled(vec_at(navigation, _POSITION_ERROR), drift, dt)
    set_vec(navigation, _POSITION_ERROR, error)
    if time % navigation[_VELOCITY_PERIOD] < dt:
        set_vec(navigation, _HELD_VELOCITY, vec_at(measured, VELOCITY))

    set_vec(measured, POSITION, add(vec_at(measured, POSITION), error))
    set_quat(measured, ATTITUDE, biased_attitude)
    set_vec(measured, VELOCITY, vec_at(navigation, _HELD_VELOCITY))


@jitable
def _measure_twist(measured: Row, state: Row, stream: np.uint64, low: float, high: float) -> None:
    for axis in range(3):
        velocity_noise, rate_noise = rng.gaussian_pair(stream, axis, low, high)
        measured[VELOCITY + axis] = state[VELOCITY + axis] + velocity_noise
        measured[RATE + axis] = state[RATE + axis] + rate_noise


@jitable
def _noisy_attitude(q: Quat, stream: np.uint64, low: float, high: float, on_quaternion: bool) -> Quat:
    x, y = rng.gaussian_pair(stream, _ATTITUDE_XY_NOISE, low, high)
    z, w = rng.gaussian_pair(stream, _ATTITUDE_ZW_NOISE, low, high)
    if on_quaternion:
        return normalize((q[0] + x, q[1] + y, q[2] + z, q[3] + w))
    return rotate_by(q, (x, y, z))


@kernel(outputs=2, on_board=False)
def _read(
    measurements: Rows,
    navigations: Rows,
    states: Rows,
    rows: Row,
    dropout: Row,
    depth_offset: Row,
    keys: Row,
    ticks: Row,
    position_sigmas: Row,
    motion_sigmas: Row,
    on_quaternion: bool,
    dt: float,
) -> None:
    for i in range(len(measurements)):
        if not rows[i]:
            continue
        measured, navigation, state = measurements[i], navigations[i], states[i]
        time = ticks[i] * dt
        stream = rng.stream_at(keys[i], rng.SENSOR, time)
        noise_scale = _FILTERED_NOISE if navigation[_HAS_FILTER] else 1.0
        motion_low, motion_high = motion_sigmas[0] * noise_scale, motion_sigmas[1] * noise_scale

        _measure_twist(measured, state, stream, motion_low, motion_high)
        position_low, position_high = position_sigmas[0] * noise_scale, position_sigmas[1] * noise_scale
        x, y = rng.gaussian_pair(stream, _POSITION_XY_NOISE, position_low, position_high)
        z, _ = rng.gaussian_pair(stream, _POSITION_Z_NOISE, position_low, position_high)
        set_vec(measured, POSITION, add(vec_at(state, POSITION), (x, y, z)))
        measured[POSITION + 2] -= depth_offset[i]
        set_quat(measured, ATTITUDE, quat_at(state, ATTITUDE))
        if navigation[_HAS_FILTER]:
            _add_navigation_errors(measured, navigation, state, time, dt)
        attitude = _noisy_attitude(quat_at(measured, ATTITUDE), stream, motion_low, motion_high, on_quaternion)
        set_quat(measured, ATTITUDE, attitude)

        # An episode's first odometry is never lost, as the estimators start from it.
        if ticks[i] > 0 and rng.uniform(stream, 0, 0.0, 1.0) < dropout[i]:
            measured[POSITION] = math.nan
