"""The thruster driver: the last guard before the hardware, with a timeout of its own."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.node import Node

from auv_core.arrays import Array
from auv_core.estimation.timing import RESUME_WINDOW, has_elapsed
from auv_core.safety.supervision import new_instance_id
from auv_core.settings import setting
from auv_interfaces.msg import DriverStatus, Status, ThrusterCommand
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import ERROR, OK, WARN, BaseNode, Health
from auv_runtime.ros.clock import DEADLINE_CHECK_PERIOD, SIMULATED_CHECK_PERIOD, DeadlineClock
from auv_runtime.ros.meter import Meter
from auv_runtime.ros.parameters import CommonSettings
from auv_runtime.ros.qos import LATCHED, NEWEST, RELIABLE, STATUS_PERIOD
from auv_runtime.ros.state_store import StateStore

_NO_INSTANCE = 0
_ZERO_PERIOD = 0.1  # s between zeros while there are no commands, in case the hardware missed one
_MAX_ENERGY_STEP = 1.0  # s; over a longer gap the hardware's own timeout has stopped the thrusters
_SECONDS_PER_HOUR = 3600


class DriverSettings(CommonSettings):
    command_timeout: float = setting(0.4, "Silence of thruster_command that zeroes thrust.", "s", ge=0.05, le=2)


class _Output:
    """One form of the command, with a topic for each actuator."""

    def __init__(self, node: Node, topics: list[str], type_name: str, convert: Callable[[Array], Array]) -> None:
        message_type = conversions.message_type(type_name)
        self._publishers = [node.create_publisher(message_type, topic, RELIABLE) for topic in topics]
        self._message = message_type()
        self._convert = convert

    def publish(self, command: Array) -> None:
        for publisher, value in zip(self._publishers, self._convert(command).tolist(), strict=True):
            self._message.data = value
            publisher.publish(self._message)


class ThrusterDriver(BaseNode[DriverSettings]):
    """Passes thrust only while the supervisor names this very instance, so it restarts disarmed."""

    def __init__(self, **options: Any) -> None:
        super().__init__("thruster_driver", DriverSettings, **options)
        self._vehicle = self.load_any_vehicle()
        self._deadline_clock = DeadlineClock(self)
        self._store = StateStore(self, self.settings.state_folder, "safety")
        self._status = DriverStatus(emergency_stop=bool(self._store.read().get("emergency_stop")))
        self._zero = np.zeros(self._vehicle.actuator_count)
        self._thrust = self._zero
        self._commanded_at = -math.inf
        self._written_at = -math.inf
        self._problem = ""
        self._stopping = False
        self._command_rate = Meter()
        self._watt_hours = 0.0

        topics = [actuator.topic for actuator in self._vehicle.actuators]
        self._outputs = [_Output(self, topics, "std_msgs/msg/Float64", np.asarray)]
        for derived in self._vehicle.derived_outputs():
            self._outputs.append(_Output(self, derived.topics, derived.message_type, derived.convert))
        self._status_publisher = self.create_publisher(DriverStatus, "~/status", LATCHED)
        self.create_subscription(Status, "status", self._on_status, LATCHED)
        self.create_subscription(ThrusterCommand, "thruster_command", self._on_command, NEWEST)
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
        is_named = status.instance != _NO_INSTANCE and supervisor.driver == status.instance
        armed = is_named and not supervisor.emergency_stop
        if armed == status.armed and supervisor.emergency_stop == status.emergency_stop:
            return
        if not armed:
            self._write(self._zero)
        elif not status.armed:
            self._commanded_at = self._deadline_clock.now()
        if supervisor.emergency_stop != status.emergency_stop:
            self._store.write({"emergency_stop": supervisor.emergency_stop})
        status.armed = armed
        status.emergency_stop = supervisor.emergency_stop
        self._publish_status()

    def _on_command(self, command: ThrusterCommand) -> None:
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
        now = self._deadline_clock.now()
        for output in self._outputs:
            output.publish(thrust)
        watts = self._vehicle.electrical_power(self._thrust)
        if watts is not None:
            self._watt_hours += float(watts) * min(now - self._written_at, _MAX_ENERGY_STEP) / _SECONDS_PER_HOUR
        self._thrust = thrust
        self._written_at = now
