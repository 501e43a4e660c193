"""The thruster driver: the last guard before the hardware, with a timeout of its own."""

import math
import secrets
from typing import Any

import numpy as np
from std_msgs.msg import Float64, UInt16

from auv_core.arrays import Array
from auv_core.estimation.odometry import RESUME_WINDOW
from auv_core.settings import setting
from auv_core.topics import thruster_topic
from auv_core.vehicle.thrust_curve import ThrustCurve
from auv_core.vehicle.underwater import Vehicle
from auv_interfaces.msg import DriverStatus, Status, ThrusterCommand
from auv_runtime.ros.base_node import ERROR, OK, WARN, BaseNode, Health
from auv_runtime.ros.clock import DeadlineClock
from auv_runtime.ros.meter import Meter
from auv_runtime.ros.parameters import CommonSettings
from auv_runtime.ros.qos import LATCHED, NEWEST, RELIABLE
from auv_runtime.ros.state_store import StateStore

WATCH_PERIOD = 0.04


class DriverSettings(CommonSettings):
    command_timeout: float = setting(0.4, "Silence of thruster_command that zeroes thrust.", "s", ge=0.05, le=2)


class ThrusterDriver(BaseNode[DriverSettings]):
    """Passes thrust only while the supervisor names this very instance, so it restarts disarmed."""

    def __init__(self, **options: Any) -> None:
        super().__init__("thruster_driver", DriverSettings, **options)
        self._vehicle = vehicle = self.load_any_vehicle()
        self._rotors = vehicle if isinstance(vehicle, Vehicle) else None
        self._curve = ThrustCurve(self._rotors.curve) if self._rotors and self._rotors.curve else None
        self._time = DeadlineClock(self)
        self._store = StateStore(self, self.settings.state_folder, "safety")
        self._status = DriverStatus()
        self._status.emergency_stop = bool(self._store.read().get("emergency_stop"))
        self._zero = self._thrust = np.zeros(vehicle.actuator_count)
        self._commanded_at = self._written_at = -math.inf
        self._problem, self._stopping = "", False
        self._rate, self._watt_hours = Meter(), 0.0

        def each(kind: type, name: str) -> list[Any]:
            return [
                self.create_publisher(kind, thruster_topic(i, name), RELIABLE) for i in range(vehicle.actuator_count)
            ]

        self._thrust_out = [
            self.create_publisher(Float64, topic, RELIABLE)
            for topic in [actuator.topic for actuator in vehicle.actuators]
        ]
        self._rotor_out = each(Float64, "rotor_speed") if self._rotors else []
        self._pwm_out = each(UInt16, "pwm") if self._curve else []
        self._number, self._pulse_width = Float64(), UInt16()
        self._status_out = self.create_publisher(DriverStatus, "~/status", LATCHED)
        self.create_subscription(Status, "status", self._on_status, LATCHED)
        self.create_subscription(ThrusterCommand, "thruster_command", self._on_command, NEWEST)
        self.every(WATCH_PERIOD, self._watch)
        self.every(0.5, self._announce)
        if self._time.simulated:
            self.create_timer(0.1, self._watch)
            self.create_timer(0.5, self._announce)
        self._announce()

    def stop(self) -> None:
        self._stopping = True
        self._status.armed, self._status.instance = False, 0
        self._write(self._zero)
        self._announce()

    def health(self) -> Health:
        values = {"command_hz": self._rate.read()[0], "armed": self._status.armed}
        if self._curve and self._curve.watts(self._thrust) is not None:
            values["energy_wh"] = self._watt_hours
        if self._problem:
            return Health(ERROR if self._status.armed else WARN, self._problem, values)
        return Health(OK, "armed" if self._status.armed else "disarmed", values)

    def _announce(self) -> None:
        self._status_out.publish(self._status)

    def _on_status(self, status: Status) -> None:
        own = self._status
        armed = 0 != status.driver == own.instance and not status.emergency_stop
        if (armed, status.emergency_stop) != (own.armed, own.emergency_stop):
            if not armed:
                self._write(self._zero)
            elif not own.armed:
                self._commanded_at = self._time.now()
            if status.emergency_stop != own.emergency_stop:
                self._store.write({"emergency_stop": status.emergency_stop})
            own.armed, own.emergency_stop = armed, status.emergency_stop
            self._announce()

    def _on_command(self, command: ThrusterCommand) -> None:
        self._expire(self._time.now())  # this process may itself have been held up
        self._commanded_at = self._time.now()
        sound = len(command.thrust) == len(self._zero) and math.isfinite(sum(command.thrust))
        self._problem = "" if sound else f"a command is not {len(self._zero)} finite numbers"
        self._write(self._vehicle.limit(np.array(command.thrust)) if sound and self._status.armed else self._zero)
        self._rate.add()
        if not self._status.instance and not self._stopping:  # it can be armed only once commands are known to reach it
            self._status.instance = secrets.randbits(63) + 1
            self._announce()

    def _watch(self) -> None:
        now = self._time.now()
        if now - self._commanded_at > self.settings.command_timeout + 1e-6:
            self._problem = "no thruster_command"
            self._expire(now)
            if self._thrust.any() or now - self._written_at > 0.1:
                self._write(self._zero)

    def _expire(self, now: float) -> None:
        if self._status.armed and now - self._commanded_at > RESUME_WINDOW:
            self._status.armed, self._status.instance = False, 0
            self._announce()

    def _write(self, thrust: Array) -> None:
        number, now = self._number, self._time.now()
        for publisher, number.data in zip(self._thrust_out, thrust.tolist(), strict=True):
            publisher.publish(number)
        if self._curve:
            for publisher, width in zip(self._pwm_out, self._curve.pwm(thrust).tolist(), strict=True):
                self._pulse_width.data = round(width)
                publisher.publish(self._pulse_width)
            self._watt_hours += float(self._curve.watts(self._thrust) or 0.0) * min(now - self._written_at, 1.0) / 3600
        if self._rotors:
            for publisher, number.data in zip(self._rotor_out, self._rotors.rotor_speed(thrust).tolist(), strict=True):
                publisher.publish(number)
        self._thrust, self._written_at = thrust, now
