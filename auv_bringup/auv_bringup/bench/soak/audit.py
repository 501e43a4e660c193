"""Checks every command of a soak, and the thrust that reaches the plant."""

from collections import Counter
from typing import Any

import numpy as np

from auv_core.vehicle.base import VehicleBase
from auv_interfaces.msg import ThrusterCommand
from auv_runtime.client import Client
from auv_runtime.ros.qos import RELIABLE

_ZERO_THRUST_DEADLINE = 0.5  # s after the last odometry, as docs/safety.md promises
_DELIVERY_STEPS = 1.5  # simulator steps that are allowed on top, for the zero to reach the plant


class SafetyAudit:
    def __init__(self, client: Client, simulator: Any, vehicle: VehicleBase, violations: Counter[str]) -> None:
        self.commands = 0
        self.violations = violations
        self.must_be_zero: dict[int, str] = {}  # for each thruster that may not run, the violation if it does
        self._simulator = simulator
        self._vehicle = vehicle
        self._odometry_age = 0.0  # s that the last odometry will have at the next step
        client.create_subscription(ThrusterCommand, "thruster_command", self._check_command, RELIABLE)

    def step(self) -> None:
        """Call this after each step of the simulator."""
        simulator = self._simulator
        deadline = _ZERO_THRUST_DEADLINE + _DELIVERY_STEPS * simulator.world.dt
        if self._odometry_age > deadline and simulator.thrust.any():
            self.violations["thrust without odometry"] += 1
        self._odometry_age = simulator.time - simulator.odometry_time + simulator.world.dt
        for thruster, violation in self.must_be_zero.items():
            if simulator.thrust[0, thruster]:
                self.violations[violation] += 1

    def _check_command(self, command: ThrusterCommand) -> None:
        self.commands += 1
        thrust = np.array(command.thrust)
        if len(thrust) != self._vehicle.actuator_count or not (self._vehicle.limit(thrust) == thrust).all():
            self.violations["not finite or past a limit"] += 1
