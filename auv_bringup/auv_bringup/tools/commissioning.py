"""`auv commission`: pulses each thruster back and forth, and matches the motion to the model's to check its wiring."""

import numpy as np
from nav_msgs.msg import Odometry
from tqdm import tqdm

from auv_core.arrays import Array
from auv_core.estimation.odometry import OdometryGate
from auv_core.estimation.state_filter import StateFilter
from auv_core.state import STATE_SIZE, VELOCITY
from auv_core.vehicle.loading import load_vehicle
from auv_core.vehicle.underwater import Vehicle
from auv_interfaces.msg import ThrusterCommand
from auv_runtime.client import Client
from auv_runtime.ros import conversions
from auv_runtime.ros.qos import RELIABLE, SENSOR

OK = "ok"  # the verdict on a thruster that is wired as the vehicle file says

_PULSE_SIGNS = (1, -1, -1, 1) * 3  # this order ends with no net speed, and near where it began
_PULSE_LENGTH = 0.75  # time scales; a longer pulse stands out more from the noise, and moves the vehicle further
_MAX_PULSE_LENGTH = 1.5  # s
_PULSE_OVERLAP = 1.5  # each pulse is requested for this many times its length, so that it lasts until the next
_STOP_DURATION = 0.01  # s of the zero pulse that ends the last one

_OBSERVER_BANDWIDTH = 4.0  # high, so that the observer follows the measurements more than its own model
_TREND_DEGREE = 3  # drift and currents are slow, so a cubic in time takes them out
_MIN_GAIN = 0.35  # of the modelled response; a lower limit would accept a weaker thruster, but also more noise


def commission(client: Client, thrust_fraction: float) -> list[str]:
    """A verdict for each thruster: `OK`, or what is wrong."""
    settings = client.read_parameters("supervisor")
    vehicle = load_vehicle(settings["vehicle"])
    log = _MotionLog(client, OdometryGate(settings["odom_frame"], settings["base_frame"], settings["twist_frame"]))
    client.wait(lambda: log.states and log.thrusts, "odom and thruster_command")
    pulse_length = min(_PULSE_LENGTH * vehicle.time_scale, _MAX_PULSE_LENGTH)
    verdicts = []
    for thruster in tqdm(range(vehicle.thrusters), desc="pulsing", disable=None, leave=False):
        start = max(log.states)
        for number, sign in enumerate(_PULSE_SIGNS, 1):
            # Each pulse lapses by itself, so the thruster stops if this command is interrupted.
            client.pulse_thruster(thruster, sign * thrust_fraction, _PULSE_OVERLAP * pulse_length)
            log.wait_until(start + number * pulse_length)
        client.pulse_thruster(thruster, 0.0, _STOP_DURATION)
        stamps = [stamp for stamp in log.states if stamp > start and stamp in log.thrusts]
        states = np.array([log.states[stamp] for stamp in stamps])
        thrust = np.array([log.thrusts[stamp][thruster] for stamp in stamps])
        verdicts.append(_diagnose(vehicle, thruster, np.array(stamps), states, thrust))
    return verdicts


class _MotionLog:
    """Every accepted odometry and every thruster command, by stamp."""

    def __init__(self, client: Client, gate: OdometryGate) -> None:
        self.states: dict[float, list[float]] = {}
        self.thrusts: dict[float, list[float]] = {}
        self._client = client
        self._gate = gate
        client.create_subscription(Odometry, "odom", self._on_odometry, SENSOR)
        client.create_subscription(ThrusterCommand, "thruster_command", self._on_command, RELIABLE)

    def wait_until(self, stamp: float) -> None:
        self._client.wait(lambda: next(reversed(self.states)) >= stamp, "odom")

    def _on_odometry(self, odometry: Odometry) -> None:
        if sample := conversions.accept_odometry(self._gate, odometry):
            self.states[sample.stamp] = sample.state

    def _on_command(self, command: ThrusterCommand) -> None:
        self.thrusts[conversions.seconds(command.header.stamp)] = list(command.thrust)


def _diagnose(vehicle: Vehicle, thruster: int, stamps: Array, states: Array, thrust: Array) -> str:
    """Find which thruster, in which direction, best explains the motion while `thruster` was sent `thrust`."""
    if not thrust.any():
        return "not pulsed: it is disabled"
    signals = _detrended(vehicle, stamps, _observed_twists(vehicle, stamps, states, thrust))
    driven, coasting, measured = signals[:, :-2], signals[:, -2], signals[:, -1]
    expected = driven - coasting[:, None]
    # A least-squares fit of each thruster's expected response (h) to the measured one, over time (t) and axes (k).
    expected_energy = np.einsum("thk,thk->h", expected, expected)
    gains = np.einsum("thk,tk->h", expected, measured) / expected_energy
    best = int(np.argmax(gains**2 * expected_energy))
    if abs(gains[best]) < _MIN_GAIN:
        return "no response: check its wiring, and that the vehicle floats free"
    if best != thruster:
        return f"acts as thruster {best}{', reversed' if gains[best] < 0 else ''}: check the order"
    return OK if gains[best] > 0 else "reversed: swap two of its motor wires, or its direction in the vehicle file"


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
