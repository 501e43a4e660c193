"""Plays the operator during a soak: sends random missions, and arms again after each fault."""

import contextlib
import math
import random
from collections.abc import Callable
from typing import Any

from auv_core.controller_table import SAC
from auv_core.errors import InputError
from auv_core.guidance.route import Waypoint
from auv_core.vehicle.base import VehicleBase
from auv_runtime.client import Client

_FAULT_CLEARING_TIME = 1.0  # s for the stack to see that a fault has passed, so that it will arm
_SETTLING_TIME = 10.0  # s after arming, and again after selecting SAC, before the flight counts as fault-free

# The random missions. Ranges are in the vehicle's length and speed scales.
_WAYPOINTS = 6
_HORIZONTAL_RANGE = (-10, 10)
_DEPTH_RANGE = (6, 20)
_SPEED_RANGE = (0.2, 0.6)  # about the cruise speed
_FIXED_HEADING_PROBABILITY = 0.3
_HEADING_RANGE = (-3, 3)  # rad
_DWELL_RANGE = (-30, 15)  # s; a negative one is none, so a third of the waypoints have a dwell


class Pilot:
    """Its times are simulated seconds."""

    def __init__(self, client: Client, simulator: Any, vehicle: VehicleBase, rng: random.Random) -> None:
        self._client = client
        self._simulator = simulator
        self._vehicle = vehicle
        self._rng = rng
        self._mission_result: Any = None  # a future

    def wait(self, seconds: float) -> None:
        """A mission that is under way goes on, but no other is sent."""
        end = self._simulator.time + seconds
        self._spin(lambda: self._simulator.time >= end)

    def fly(self, seconds: float) -> None:
        """Send a new mission whenever there is none."""
        end = self._simulator.time + seconds
        while self._simulator.time < end:
            if self._mission_result is None or self._mission_result.done():
                _, self._mission_result = self._client.follow_waypoints(self._random_mission())
            self._spin(lambda: self._simulator.time >= end or self._mission_result.done())

    def recover(self) -> None:
        """Do what an operator would once a fault has passed."""
        self.wait(_FAULT_CLEARING_TIME)
        self._client.arm()
        self.wait(_SETTLING_TIME)
        with contextlib.suppress(InputError):
            self._client.write_parameters("supervisor", controller=SAC.role)
        self.fly(_SETTLING_TIME)

    def _spin(self, until: Callable[[], bool]) -> None:
        if not self._client.session.spin(until):
            raise KeyboardInterrupt

    def _random_mission(self) -> list[Waypoint]:
        uniform = self._rng.uniform
        length = self._vehicle.length_scale
        positions = []
        for _ in range(_WAYPOINTS):
            x = length * uniform(*_HORIZONTAL_RANGE)
            y = length * uniform(*_HORIZONTAL_RANGE)
            positions.append((x, y, -length * uniform(*_DEPTH_RANGE)))
        heading = uniform(*_HEADING_RANGE) if self._rng.random() < _FIXED_HEADING_PROBABILITY else math.nan
        return [
            Waypoint(
                position,
                speed=self._vehicle.speed_scale * uniform(*_SPEED_RANGE),
                heading=heading,
                dwell=max(0.0, uniform(*_DWELL_RANGE)),
            )
            for position in positions
        ]
