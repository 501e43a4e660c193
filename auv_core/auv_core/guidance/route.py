"""A list of waypoints, and the progress of one vehicle along it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from auv_core import frames
from auv_core.errors import InputError
from auv_core.frames import Vec
from auv_core.guidance.heading import HeadingSettler, course_of
from auv_core.guidance.line_of_sight import BRAKING
from auv_core.guidance.reference import HeadingMode, Leg
from auv_core.guidance.surfacing.ceiling import lowered
from auv_core.guidance.surfacing.stall import APPROACH_SPEED, StallDetector, is_near_surface
from auv_core.state import MAX_COORDINATE
from auv_core.vehicle.base import VehicleBase

# Limits that are far above real use, so that anything past them is a mistake.
MAX_WAYPOINTS = 100_000
MAX_SPEED = 20.0  # m/s
MAX_RADIUS = 1e4  # m
MAX_DWELL = 7 * 24 * 3600.0  # s

SURFACE_TOLERANCE = 1e-3  # m; a waypoint this near a depth of 0 means the surface

# The true position must pass within a waypoint's radius, so the estimate must come nearer, to leave room for its error.
ARRIVAL_FRACTION = 0.6  # of the radius
_PASSING_FRACTION = 0.75  # of the radius; enough for a vehicle that is already moving away again

# The speed through a corner, in speed scales: a crawl for a reversal, rising to half the top speed for no turn at all.
_REVERSAL_SPEED = 0.1
_STRAIGHT_SPEED_GAIN = 0.4
_CORNER_EXPONENT = 3  # a right angle gets an eighth of that gain


class Waypoint(NamedTuple):
    position: Vec
    speed: float = 0.0  # on the way here; 0 for the cruise speed
    heading: float = math.nan  # on the way here and while here; NaN faces along the track
    radius: float = 0.0  # 0 for the default
    dwell: float = 0.0
    free_heading: bool = False  # with no `heading`, the controller faces whichever way suits it


def check_count(count: int) -> None:
    if count == 0:
        raise InputError("has no waypoints")
    if count > MAX_WAYPOINTS:
        raise InputError(f"has more than the limit of {MAX_WAYPOINTS} waypoints")


def check_waypoints(waypoints: Sequence[Waypoint]) -> None:
    check_count(len(waypoints))
    for number, waypoint in enumerate(waypoints, 1):
        if not math.hypot(*waypoint.position) <= MAX_COORDINATE:
            raise InputError(f"waypoint {number}: the position should be finite and within {MAX_COORDINATE:g} m")
        if math.isinf(waypoint.heading):
            raise InputError(f"waypoint {number}: the heading should be finite")
        for name, value, limit in (
            ("speed", waypoint.speed, MAX_SPEED),
            ("radius", waypoint.radius, MAX_RADIUS),
            ("dwell", waypoint.dwell, MAX_DWELL),
        ):
            if not 0 <= value <= limit:
                raise InputError(f"waypoint {number}: the {name} should be from 0 to {limit:g}, not {value:g}")


class RouteSettings(NamedTuple):
    """The defaults and the speed limit that waypoints are flown under."""

    cruise_speed: float
    max_speed: float
    radius: float
    surface_z: float | None = None  # None for a vessel, which never leaves it
    free_heading: bool = False  # for every waypoint that has no heading
    waits_for_heading: bool = True  # False for a vehicle that cannot turn on the spot

    def is_surface(self, waypoint: Waypoint) -> bool:
        return self.surface_z is not None and abs(waypoint.position[2] - self.surface_z) < SURFACE_TOLERANCE

    def speed_to(self, waypoint: Waypoint) -> float:
        return min(waypoint.speed or self.cruise_speed, self.max_speed)


@dataclass
class _Dwell:
    heading: float
    turn: HeadingSettler | None  # until the vehicle faces that way, if it must
    elapsed: float = 0.0


class Route:
    """A waypoint at the surface is flown to at floating depth or below, and then risen to by the way up."""

    def __init__(self, vehicle: VehicleBase, waypoints: Sequence[Waypoint], start: Vec) -> None:
        self.waypoints = waypoints
        self.reached = 0
        self._vehicle = vehicle
        self._leg_start = start
        self._kept_heading = math.nan  # for a vertical leg; it is taken from the next pose
        self._last_distance = math.inf
        self._last_range = math.inf  # the horizontal distance
        self._dwell: _Dwell | None = None  # while it is at the target
        self._ascent: StallDetector | None = None  # once it has come under a target at or near the surface
        leg_lengths = [math.dist(first.position, second.position) for first, second in pairwise(waypoints)]
        self._length_after = list(accumulate(reversed(leg_lengths), initial=0.0))[::-1]  # for each waypoint

    @property
    def finished(self) -> bool:
        return self.reached == len(self.waypoints)

    @property
    def target(self) -> Waypoint:
        """The waypoint being flown to, or the last one once finished."""
        return self.waypoints[min(self.reached, len(self.waypoints) - 1)]

    def remaining_length(self, position: Vec) -> float:
        if self.finished:
            return 0.0
        return math.dist(position, self.target.position) + self._length_after[self.reached]

    def restart_leg(self, position: Vec) -> None:
        """Go on to the target from `position`."""
        self._leg_start = position
        self._kept_heading = math.nan
        self._last_distance = math.inf
        self._last_range = math.inf
        self._ascent = None

    def is_surfacing(self, settings: RouteSettings) -> bool:
        """Whether the vehicle is rising to its target or floating there, and no longer steers for it."""
        return self._ascent is not None and settings.is_surface(self.target)

    @property
    def stalled_for(self) -> float:
        """Seconds for which it has been under its target and not rising."""
        return self._ascent.still_for if self._ascent else 0.0

    @property
    def cannot_turn(self) -> bool:
        """Whether it has been at its target for long, and still does not face the way that was asked."""
        return bool(self._dwell and self._dwell.turn and self._dwell.turn.has_timed_out)

    def advance(self, position: Vec, yaw: float, dt: float, settings: RouteSettings) -> None:
        """Count every waypoint that has now been reached and dwelt at."""
        while not self.finished:
            target = self.target
            if math.isnan(self._kept_heading):
                self._kept_heading = yaw
            if self._dwell is None:
                if not self._has_arrived(position, dt, settings):
                    return
                self._dwell = self._begin_dwell(yaw, settings)
            elif self._dwell.turn is None:
                self._dwell.elapsed += dt
            elif self._dwell.turn.update(yaw, dt) or not settings.waits_for_heading:
                self._dwell.turn = None
            if self._dwell.turn or self._dwell.elapsed < target.dwell:
                return
            self.reached += 1
            if not self.finished:
                self._dwell = None
                self.restart_leg(position if settings.is_surface(target) else target.position)  # it has drifted
                self._kept_heading = target.heading

    def leg(self, settings: RouteSettings) -> Leg:
        target = self.target
        speed = settings.speed_to(target)
        if self.is_surfacing(settings):
            return Leg(self._leg_start, target.position, speed, depth_only=True)
        if self._dwell:
            mode = HeadingMode.KEPT if math.isnan(target.heading) else HeadingMode.ASKED
            return Leg.hold(target.position, self._dwell.heading, speed)._replace(heading_mode=mode)
        heading, mode = self._heading_on_leg(settings)
        leg = Leg(self._leg_start, target.position, speed, heading=heading, heading_mode=mode)
        if settings.is_surface(target):
            return lowered(leg, target.position[2] - self._vehicle.floating_depth)
        return leg if self._ascent else leg._replace(end_speed=self._corner_speed(speed, settings))

    @property
    def _stops_at_target(self) -> bool:
        return self.target.dwell > 0 or self.reached + 1 == len(self.waypoints)

    def _heading_on_leg(self, settings: RouteSettings) -> tuple[float, HeadingMode]:
        target = self.target
        if not math.isnan(target.heading):
            return target.heading, HeadingMode.ASKED
        if target.free_heading or settings.free_heading:
            return math.nan, HeadingMode.KEPT
        course = course_of(self._leg_start, target.position, least_range=settings.radius)
        return self._kept_heading if math.isnan(course) else course, HeadingMode.ALONG_TRACK

    def _begin_dwell(self, yaw: float, settings: RouteSettings) -> _Dwell:
        heading = self.target.heading
        if math.isnan(heading):
            return _Dwell(yaw, turn=None)
        must_turn = self._stops_at_target and settings.waits_for_heading and not settings.is_surface(self.target)
        return _Dwell(heading, HeadingSettler(self._vehicle, heading) if must_turn else None)

    def _has_arrived(self, position: Vec, dt: float, settings: RouteSettings) -> bool:
        radius = self.target.radius or settings.radius
        distance, last_distance = math.dist(position, self.target.position), self._last_distance
        self._last_distance = distance
        if not settings.is_surface(self.target) and _is_within(radius, distance, last_distance):
            return True
        return self._has_met_surface(position, radius, dt, settings)

    def _has_met_surface(self, position: Vec, radius: float, dt: float, settings: RouteSettings) -> bool:
        """Whether it is up, under a target that is the surface or that an error in the depth puts above it."""
        if settings.surface_z is None:
            return False
        target, z = self.target, position[2]
        is_near = is_near_surface(self._vehicle, z, settings.surface_z)
        horizontal_range, last_range = math.dist(position[:2], target.position[:2]), self._last_range
        self._last_range = horizontal_range
        is_under = _is_within(radius, horizontal_range, last_range)
        speed = APPROACH_SPEED
        if settings.is_surface(target):
            is_under |= self._leg_start[:2] == target.position[:2]  # a vertical leg
        elif is_near and z < target.position[2] and horizontal_range < radius:
            speed = min(speed, settings.speed_to(target))
        else:
            self._ascent = None
            return False
        if is_under and self._ascent is None:
            self._ascent = StallDetector(self._vehicle)
        return self._ascent is not None and self._ascent.update(z, speed, dt) and is_near

    def _corner_speed(self, speed: float, settings: RouteSettings) -> float:
        """Slower for a sharper corner, and slow enough to stop within what is left of the route."""
        target, vehicle = self.target, self._vehicle
        if self._stops_at_target:
            return 0.0
        following = self.waypoints[self.reached + 1]
        incoming = frames.sub(target.position, self._leg_start)
        outgoing = frames.sub(following.position, target.position)
        cosine = frames.dot(incoming, outgoing) / max(frames.norm(incoming) * frames.norm(outgoing), 1e-9)
        straightness = ((1 + cosine) / 2) ** _CORNER_EXPONENT
        turning_speed = vehicle.speed_scale * (_REVERSAL_SPEED + _STRAIGHT_SPEED_GAIN * straightness)
        # From this speed, half the usual deceleration stops the vehicle at the route's end.
        deceleration = BRAKING * vehicle.speed_scale / vehicle.time_scale
        stopping_speed = math.sqrt(deceleration * self._length_after[self.reached])
        return min(speed, settings.speed_to(following), turning_speed, stopping_speed)


def _is_within(radius: float, distance: float, last_distance: float) -> bool:
    has_passed = last_distance < distance and last_distance < _PASSING_FRACTION * radius
    return has_passed or distance < ARRIVAL_FRACTION * radius
