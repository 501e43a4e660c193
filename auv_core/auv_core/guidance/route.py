"""A list of waypoints, and the progress of one vehicle along it."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from auv_core import frames
from auv_core.errors import InputError
from auv_core.frames import Vec
from auv_core.guidance.line_of_sight import BRAKING
from auv_core.guidance.reference import Leg
from auv_core.state import MAX_COORDINATE
from auv_core.vehicle.base import VehicleBase

MAX_WAYPOINTS = 100_000
MAX_SPEED = 20.0
MAX_DWELL = 7 * 24 * 3600.0


class Waypoint(NamedTuple):
    position: Vec
    speed: float = 0.0  # on the way here; 0 for the cruise speed
    heading: float = math.nan  # on the way here and while here; NaN leaves it free
    radius: float = 0.0  # 0 for the default
    dwell: float = 0.0


def check_count(count: int) -> None:
    if count == 0:
        raise InputError("has no waypoints")
    if count > MAX_WAYPOINTS:
        raise InputError(f"has more than the limit of {MAX_WAYPOINTS} waypoints")


def check_waypoints(waypoints: Sequence[Waypoint]) -> None:
    check_count(len(waypoints))
    for number, (position, speed, heading, radius, dwell) in enumerate(waypoints, 1):
        if not math.hypot(*position) <= MAX_COORDINATE:
            raise InputError(f"waypoint {number}: the position should be finite and within {MAX_COORDINATE:g} m")
        if math.isinf(heading):
            raise InputError(f"waypoint {number}: the heading should be finite")
        for name, value, most in (("speed", speed, MAX_SPEED), ("radius", radius, 1e4), ("dwell", dwell, MAX_DWELL)):
            if not 0 <= value <= most:
                raise InputError(f"waypoint {number}: the {name} should be from 0 to {most:g}, not {value:g}")


class RouteSettings(NamedTuple):
    """The defaults and the limit that waypoints are flown under."""

    cruise_speed: float
    max_speed: float
    radius: float

    def speed(self, waypoint: Waypoint) -> float:
        return min(waypoint.speed or self.cruise_speed, self.max_speed)


class Route:
    def __init__(self, vehicle: VehicleBase, waypoints: Sequence[Waypoint], start: Vec) -> None:
        self.waypoints, self.reached = waypoints, 0
        self._vehicle = vehicle
        self._start = start
        self._last_distance = math.inf
        self._dwelling: tuple[float, float] | None = None  # the time spent, and the heading held
        legs = [math.dist(a.position, b.position) for a, b in pairwise(waypoints)]
        self._beyond = list(accumulate(reversed(legs), initial=0.0))[::-1]

    @property
    def finished(self) -> bool:
        return self.reached == len(self.waypoints)

    @property
    def target(self) -> Waypoint:
        return self.waypoints[min(self.reached, len(self.waypoints) - 1)]

    def remaining(self, position: Vec) -> float:
        return 0.0 if self.finished else math.dist(position, self.target.position) + self._beyond[self.reached]

    def rejoin(self, position: Vec) -> None:
        """Go on from `position`, after a pause."""
        self._start, self._last_distance = position, math.inf

    def advance(self, position: Vec, yaw: float, dt: float, pace: RouteSettings) -> None:
        while not self.finished:
            target = self.target
            distance, radius = math.dist(position, target.position), target.radius or pace.radius
            # The margins leave room for the estimate's error: the true position must pass within the radius.
            near = distance < 0.6 * radius or self._last_distance < min(distance, 0.75 * radius)
            self._last_distance = distance
            if self._dwelling:
                self._dwelling = (self._dwelling[0] + dt, self._dwelling[1])
            elif near:
                self._dwelling = (0.0, yaw if math.isnan(target.heading) else target.heading)
            if self._dwelling is None or self._dwelling[0] < target.dwell:
                return
            self.reached += 1
            if not self.finished:
                self._start, self._dwelling, self._last_distance = target.position, None, math.inf

    def leg(self, pace: RouteSettings) -> Leg:
        target = self.target
        speed = pace.speed(target)
        if self._dwelling:
            return Leg.hold(target.position, self._dwelling[1], speed)
        return Leg(self._start, target.position, speed, self._corner_speed(speed, pace), target.heading)

    def _corner_speed(self, speed: float, pace: RouteSettings) -> float:
        """Slower for a sharper corner, and slow enough to stop within what is left of the route."""
        target, vehicle = self.target, self._vehicle
        if target.dwell or self.reached + 1 == len(self.waypoints):
            return 0.0
        following = self.waypoints[self.reached + 1]
        before, after = frames.sub(target.position, self._start), frames.sub(following.position, target.position)
        cosine = frames.dot(before, after) / max(frames.norm(before) * frames.norm(after), 1e-9)
        turning = vehicle.speed_scale * (0.1 + 0.4 * ((1 + cosine) / 2) ** 3)
        braking = BRAKING * vehicle.speed_scale / vehicle.time_scale
        return min(speed, pace.speed(following), turning, math.sqrt(braking * self._beyond[self.reached]))
