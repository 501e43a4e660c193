"""The thruster driver: the last guard before the hardware, with a timeout of its own."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from auv_core.arrays import Array
from auv_core.estimation.timing import RESUME_WINDOW, has_elapsed
from auv_core.faults import Fault
from auv_core.safety.supervision.instances import DISCOVERY_TIME, new_instance_id
from auv_core.settings import setting
from auv_core.topics import output_topic
from auv_interfaces.msg import DriverStatus, Status, ThrusterCommand
from auv_runtime.nodes.safety_record import stored_emergency_stop
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import ERROR, OK, WARN, BaseNode, Health
from auv_runtime.ros.clock import DEADLINE_CHECK_PERIOD, SIMULATED_CHECK_PERIOD, DeadlineClock, WallSteps
from auv_runtime.ros.meter import Meter
from auv_runtime.ros.parameters import CommonSettings
from auv_runtime.ros.qos import LATCHED, NEWEST_OF_TWO, RELIABLE, STATUS_PERIOD

_NO_INSTANCE = 0
_NO_RELEASE = 0
_ZERO_PERIOD = 0.1  # s between zeros while there are no commands, in case the hardware missed one
_DRIVER_LOST = (Fault.DRIVER_NOT_RUNNING, Fault.DRIVER_RESTARTED)
_MAX_ENERGY_STEP = 1.0  # s; over a longer gap the hardware's own timeout has stopped the thrusters
_SECONDS_PER_HOUR = 3600


class DriverSettings(CommonSettings):
    command_timeout: float = setting(0.4, "Silence of thruster_command that zeroes thrust.", "s", ge=0.05, le=2)


class _Output:
    """One form of the command, with a topic for each actuator."""

    def __init__(
        self, node: BaseNode[Any], topics: list[str], type_name: str, convert: Callable[[Array], Array]
    ) -> None:
        message_type = conversions.message_type(type_name)
        topics = [output_topic(topic, node.settings.simulated) for topic in topics]
        self._publishers = [node.create_publisher(message_type, topic, RELIABLE) for topic in topics]
        self._message = message_type()
        self._convert = convert

    def publish(self, command: Array) -> None:
        for publisher, value in zip(self._publishers, self._convert(command).tolist(), strict=True):
            self._message.data = value
            publisher.publish(self._message)


class ThrusterDriver(BaseNode[DriverSettings]):
    """Passes thrust only while the supervisor names this very instance, so it restarts disarmed.

    While another driver may be passing thrust it writes nothing, as its zeros would reach the same thrusters.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__("thruster_driver", DriverSettings, **options)
        self._vehicle = self.load_any_vehicle()
        self._deadline_clock = DeadlineClock(self)
        self._stop = stored_emergency_stop(self)
        if self._stop.cause:
            self.get_logger().warning(f"the emergency stop is latched, as {self._stop.cause}")
        self._status = DriverStatus(
            emergency_stop=self._stop.is_set, simulated=self.settings.simulated, process=self.instance
        )
        self._supervisor_instance: int | None = None  # of the one that it follows
        self._quiet_for = 0.0 if self.settings.simulated else DISCOVERY_TIME  # s that are left
        self._wall_steps = WallSteps()
        self._armed_as = _NO_INSTANCE  # the instance that was last named
        self._zero = np.zeros(self._vehicle.actuator_count)
        self._thrust = self._zero
        self._commanded_at = -math.inf
        self._written_at = -math.inf
        self._problem = ""
        self._stopping = False
        self._command_rate = Meter()
        self._watt_hours = 0.0

        topics = [actuator.topic for actuator in self._vehicle.actuators]
        self._outputs = [_Output(self, topics, "std_msgs/msg/Float64", self._vehicle.to_hardware)]
        for derived in self._vehicle.derived_outputs():
            self._outputs.append(_Output(self, derived.topics, derived.message_type, derived.convert))
        self._status_publisher = self.create_publisher(DriverStatus, "~/status", LATCHED)
        self.follow_supervisor(self._on_status)
        self.create_subscription(ThrusterCommand, "thruster_command", self._on_command, NEWEST_OF_TWO)
        self.every(DEADLINE_CHECK_PERIOD, self._check_deadline)
        self.every(STATUS_PERIOD, self._publish_status)
        if self._deadline_clock.simulated:
            self.create_timer(SIMULATED_CHECK_PERIOD, self._check_deadline)
            self.create_timer(STATUS_PERIOD, self._publish_status)
        self._publish_status()

    def stop(self) -> None:
        self._stopping = True
        self._write(self._zero)
        self._give_up_instance()

    def health(self) -> Health:
        armed = self._status.armed
        values = {"command_hz": self._command_rate.read().rate, "armed": armed}
        if self._vehicle.electrical_power(self._thrust) is not None:
            values["energy_wh"] = self._watt_hours
        if self._problem:
            return Health(ERROR if armed else WARN, self._problem, values)
        return Health(OK, "armed" if armed else "disarmed", values)

    def _on_status(self, supervisor: Status) -> None:
        status = self._status
        self._supervisor_instance = supervisor.instance
        # A supervisor that merely knows of no stop, as after a restart with its file lost, does not clear ours.
        is_released = supervisor.release not in (_NO_RELEASE, status.release)
        emergency_stop = supervisor.emergency_stop or (status.emergency_stop and not is_released)
        is_named = status.instance != _NO_INSTANCE and supervisor.driver == status.instance
        armed = is_named and not emergency_stop
        if is_named:
            self._armed_as = status.instance
        if supervisor.driver not in (_NO_INSTANCE, self._armed_as):
            # Without its supervisor the other driver disarms in that time, if it has not died too.
            self._quiet_for = RESUME_WINDOW
        elif is_named or supervisor.emergency_stop or supervisor.response_code in _DRIVER_LOST:
            self._quiet_for = 0.0
        if (armed, emergency_stop, supervisor.release) == (status.armed, status.emergency_stop, status.release):
            return
        if not armed:
            self._write(self._zero)
        elif not status.armed:
            self._commanded_at = self._deadline_clock.now()
        if emergency_stop != status.emergency_stop:
            self._stop.save(emergency_stop)
        status.armed = armed
        status.emergency_stop = emergency_stop
        status.release = supervisor.release
        self._publish_status()

    def _on_command(self, command: ThrusterCommand) -> None:
        if command.instance != self._supervisor_instance:
            return
        now = self._deadline_clock.now()
        self._disarm_after_long_silence(now)  # this process may itself have been held up
        self._commanded_at = now
        is_valid = len(command.thrust) == len(self._zero) and math.isfinite(sum(command.thrust))
        self._problem = "" if is_valid else f"a command is not {len(self._zero)} finite numbers"
        self._write(self._vehicle.limit(np.array(command.thrust)) if is_valid and self._status.armed else self._zero)
        self._command_rate.add()
        # It can be armed only once commands are known to reach it.
        if self._status.instance == _NO_INSTANCE and not self._stopping:
            self._status.instance = new_instance_id()
            self._publish_status()

    def _check_deadline(self) -> None:
        self._quiet_for -= self._wall_steps.take()
        now = self._deadline_clock.now()
        if not has_elapsed(self.settings.command_timeout, self._commanded_at, now):
            return
        self._problem = "no thruster_command"
        self._disarm_after_long_silence(now)
        if self._thrust.any() or now - self._written_at > _ZERO_PERIOD:
            self._write(self._zero)

    def _disarm_after_long_silence(self, now: float) -> None:
        if self._status.armed and now - self._commanded_at > RESUME_WINDOW:
            self._give_up_instance()

    def _give_up_instance(self) -> None:
        self._status.armed = False
        self._status.instance = _NO_INSTANCE
        self._publish_status()

    def _publish_status(self) -> None:
        self._status_publisher.publish(self._status)

    def _write(self, thrust: Array) -> None:
        if not self._thrust.any() and self._quiet_for > 0:
            return
        now = self._deadline_clock.now()
        for output in self._outputs:
            output.publish(thrust)
        watts = self._vehicle.electrical_power(self._thrust)
        if watts is not None:
            self._watt_hours += float(watts) * min(now - self._written_at, _MAX_ENERGY_STEP) / _SECONDS_PER_HOUR
        self._thrust = thrust
        self._written_at = now
