"""Plays the operator during a soak: sends random missions, and after each fault waits for the vehicle and arms it."""

import contextlib
import math
import random
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from auv_bringup.simulation.truth import depth_of
from auv_bringup.simulation.way_up import wait_until_afloat
from auv_core.errors import InputError
from auv_core.faults import Response
from auv_core.guidance.route import Waypoint
from auv_core.vehicle.base import VehicleBase
from auv_interfaces.msg import Status
from auv_runtime.client import Client

_FAULT_CLEARING_TIME = 1.0  # s for the stack to see that a fault has passed, so that it will arm
_ARMING_ATTEMPTS = 30  # that far apart
_SETTLING_TIME = 10.0  # s after arming, and again after selecting the controller, before the flight is fault-free
_DIVING_TIME = 300.0  # s at most, which is enough for a slow first leg
_WELL_UNDER = 0.25  # of the deepest waypoint, and so above the shallowest

# The random missions. Ranges are in the vehicle's length and speed scales.
_WAYPOINTS = 6
_HORIZONTAL_RANGE = (-10, 10)
_DEPTH_RANGE = (6, 20)
_DEEPEST_OF_RATING = 0.6  # a vehicle that is rated for little gets shallower missions
_SPEED_RANGE = (0.2, 0.6)  # about the cruise speed
_FIXED_HEADING_PROBABILITY = 0.3
_HEADING_RANGE = (-3, 3)  # rad
_DWELL_RANGE = (-30, 15)  # s; a negative one is none, so a third of the waypoints have a dwell


class Pilot:
    """Its times are simulated seconds. What it expects and does not get is counted in `violations`."""

    def __init__(
        self, client: Client, simulator: Any, vehicle: VehicleBase, violations: Counter[str], rng: random.Random
    ) -> None:
        self.controller = client.read_parameters("supervisor")["controller"]  # the one that is meant to fly
        self.deepest = min(_DEPTH_RANGE[1] * vehicle.length_scale, _DEEPEST_OF_RATING * vehicle.max_depth)  # m
        self._client = client
        self._simulator = simulator
        self._vehicle = vehicle
        self._violations = violations
        self._rng = rng
        self._mission_result: Any = None  # a future

    @property
    def status(self) -> Status:
        return self._client.status

    @property
    def is_in_command(self) -> bool:
        """Whether the vehicle would take a mission."""
        return bool(self.status.armed and not self.status.response)

    @contextmanager
    def changed(self, node: str, **changes: Any) -> Iterator[None]:
        before = self._client.read_parameters(node)
        self._client.write_parameters(node, **changes)
        try:
            yield
        finally:
            self._client.write_parameters(node, **{name: before[name] for name in changes})

    def expect(self, condition: bool, violation: str) -> None:
        if not condition:
            self._violations[violation] += 1

    def expect_ascent(self) -> bool:
        """Wait for the vehicle to come up. Returns whether it did."""
        is_up = wait_until_afloat(self._client.session, self._simulator, self._vehicle)
        if self._client.session.interrupted:
            raise KeyboardInterrupt
        self.expect(is_up, "did not come up")
        return is_up

    def wait(self, seconds: float) -> None:
        """A mission that is under way goes on, but no other is sent."""
        end = self._simulator.time + seconds
        self._spin(lambda: self._simulator.time >= end)

    def fly(self, seconds: float, stop_early: bool = True) -> None:
        """Send a new mission whenever there is none. With `stop_early`, return as soon as the stack gives up."""
        end = self._simulator.time + seconds
        while self._simulator.time < end and self.is_in_command:
            if self._mission_result is None or self._mission_result.done():
                _, self._mission_result = self._client.follow_waypoints(self._random_mission())
            self._spin(lambda: self._simulator.time >= end or self._mission_result.done())
        if not stop_early:
            self.wait(end - self._simulator.time)

    def dive(self) -> None:
        """Fly on until the vehicle is well under, so that coming up after the next fault is no matter of course."""
        end = self._simulator.time + _DIVING_TIME
        while self.is_in_command and self._simulator.time < end:
            if depth_of(self._simulator.world.state[0]) > _WELL_UNDER * self.deepest:
                return
            self.fly(self._vehicle.time_scale)

    def recover(self) -> None:
        """Do what an operator would once a fault has passed."""
        self.wait(_FAULT_CLEARING_TIME)
        if self.status.response == Response.SURFACE.value:
            self.expect_ascent()
        if self.status.failed_thrusters:  # a new dive gives them another chance
            self._client.disarm()
        self.expect(any(self._try_to_arm() for _ in range(_ARMING_ATTEMPTS)), "could not be armed again")
        self.wait(_SETTLING_TIME)
        with contextlib.suppress(InputError):
            self._client.write_parameters("supervisor", controller=self.controller)
        self.fly(_SETTLING_TIME)

    def _try_to_arm(self) -> bool:
        try:
            self._client.arm()
        except InputError:
            self.wait(_FAULT_CLEARING_TIME)
            return False
        return True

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
            positions.append((x, y, -self.deepest * uniform(*_DEPTH_RANGE) / _DEPTH_RANGE[1]))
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
