"""`auv commission`: pulses each thruster back and forth, and matches the motion to the model's to check its wiring."""

from functools import partial

import numpy as np
from nav_msgs.msg import Odometry
from std_msgs.msg import Float64
from tqdm import tqdm

from auv_bringup.tools.commissioning.diagnosis import Pulses, identify
from auv_bringup.tools.commissioning.findings import Finding
from auv_core.errors import InputError
from auv_core.estimation.odometry import OdometryGate
from auv_core.topics import output_topic
from auv_core.vehicle.loading import load_vehicle
from auv_core.vehicle.underwater import Vehicle
from auv_interfaces.msg import ThrusterCommand
from auv_runtime.client import TIMEOUT, Client
from auv_runtime.ros import conversions
from auv_runtime.ros.qos import RELIABLE, SENSOR

_PULSE_SIGNS = (1, -1, -1, 1) * 3  # this order ends with no net speed, and near where it began
_PULSE_LENGTH = 0.75  # time scales; a longer pulse stands out more from the noise, and moves the vehicle further
_MAX_PULSE_LENGTH = 1.5  # s
_PULSE_OVERLAP = 1.5  # each pulse is requested for this many times its length, so that it lasts until the next
_STOP_DURATION = 0.01  # s of the zero pulse that ends the last one


def commission(client: Client, thrust_fraction: float) -> list[Finding]:
    """A finding for each thruster. The supervisor hears of a failure at once, so that an interrupted run counts."""
    settings = client.read_parameters("supervisor")
    vehicle = load_vehicle(settings["vehicle"])
    log = _MotionLog(client, OdometryGate(settings["odom_frame"], settings["base_frame"], settings["twist_frame"]))
    client.wait(lambda: log.states and log.thrusts, "odom and thruster_command")
    outputs = _DriverOutputs(client, vehicle, settings["vehicle"], settings["simulated"])

    findings: list[Finding] = []
    for thruster, connection in enumerate(tqdm(vehicle.wiring, desc="pulsing", disable=None, leave=False)):
        if thruster in settings["disabled_thrusters"]:
            findings.append(Finding(thruster, connection, None, disabled=True))
            continue
        pulses = _pulse(client, log, vehicle, thruster, thrust_fraction)
        outputs.require_pulse(thruster)
        found = [finding.response.thruster for finding in findings if finding.response]
        findings.append(Finding(thruster, connection, identify(vehicle, pulses, found)))
        if not findings[-1].passed:
            client.report_commissioning(False)
    if all(finding.passed for finding in findings):
        client.report_commissioning(True)
    return findings


class _MotionLog:
    """Every accepted odometry and every thruster command, by stamp."""

    def __init__(self, client: Client, gate: OdometryGate) -> None:
        self.states: dict[float, list[float]] = {}
        self.thrusts: dict[float, list[float]] = {}
        self._first_driven: dict[int, float] = {}
        self._client = client
        self._gate = gate
        client.create_subscription(Odometry, "odom", self._on_odometry, SENSOR)
        client.create_subscription(ThrusterCommand, "thruster_command", self._on_command, RELIABLE)

    def wait_for_start(self, thruster: int) -> float:
        """The stamp of the first command that drove it. What was heard before may lag, as diagnosis takes time."""
        self._client.wait(lambda: thruster in self._first_driven, "thruster_command")
        return self._first_driven[thruster]

    def wait_until(self, stamp: float) -> None:
        self._client.wait(lambda: next(reversed(self.states)) >= stamp, "odom")

    def _on_odometry(self, odometry: Odometry) -> None:
        if sample := conversions.accept_odometry(self._gate, odometry):
            self.states[sample.stamp] = sample.state

    def _on_command(self, command: ThrusterCommand) -> None:
        stamp = conversions.seconds(command.header.stamp)
        self.thrusts[stamp] = list(command.thrust)
        for thruster in np.flatnonzero(command.thrust).tolist():
            self._first_driven.setdefault(thruster, stamp)


class _DriverOutputs:
    """Checks that the driver runs with the file's wiring. A correction to any other would make the file wrong."""

    def __init__(self, client: Client, vehicle: Vehicle, file: str, simulated: bool) -> None:
        self._wiring = vehicle.wiring
        self._file = file
        self._first_values: dict[int, float] = {}  # for each thruster that has been heard; the first that is not 0
        for thruster, actuator in enumerate(vehicle.actuators):
            topic = output_topic(actuator.topic, simulated)
            client.create_subscription(Float64, topic, partial(self._on_output, thruster), RELIABLE)
        if not client.session.spin(lambda: len(self._first_values) == vehicle.thrusters, TIMEOUT):
            if client.session.interrupted:
                raise KeyboardInterrupt
            raise self._refusal()

    def require_pulse(self, thruster: int) -> None:
        if np.sign(self._first_values[thruster]) != _PULSE_SIGNS[0] * self._wiring[thruster].sign:
            raise self._refusal()

    def _on_output(self, thruster: int, output: Float64) -> None:
        self._first_values[thruster] = self._first_values.get(thruster) or output.data

    def _refusal(self) -> InputError:
        return InputError(f"the thruster driver is not running with the wiring in {self._file}; restart the stack")


def _pulse(client: Client, log: _MotionLog, vehicle: Vehicle, thruster: int, thrust_fraction: float) -> Pulses:
    length = min(_PULSE_LENGTH * vehicle.time_scale, _MAX_PULSE_LENGTH)
    for number, sign in enumerate(_PULSE_SIGNS, 1):
        # Each pulse lapses by itself, so the thruster stops if this command is interrupted.
        client.pulse_thruster(thruster, sign * thrust_fraction, _PULSE_OVERLAP * length)
        log.wait_until(log.wait_for_start(thruster) + number * length)
    client.pulse_thruster(thruster, 0.0, _STOP_DURATION)
    start = log.wait_for_start(thruster)
    stamps = [stamp for stamp in log.states if stamp >= start and stamp in log.thrusts]
    states = np.array([log.states[stamp] for stamp in stamps])
    thrust = np.array([log.thrusts[stamp][thruster] for stamp in stamps])
    return Pulses(thruster, np.array(stamps), states, thrust)
