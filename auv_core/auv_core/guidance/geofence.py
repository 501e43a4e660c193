"""Where a vehicle may go: between two depths, and inside an optional polygon."""

import copy
import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import shapely

from auv_core.arrays import Array, Mask
from auv_core.errors import InputError
from auv_core.frames import Vec, limit_norm
from auv_core.guidance.route import SURFACE_TOLERANCE, Waypoint
from auv_core.vehicle.base import VehicleBase

_FLOATING_ALLOWANCE = 0.5  # waypoint radii; a waypoint this far above where the vehicle floats can still be reached


class OutOfBounds(InputError):
    pass


class Geofence:
    """Depths of 0 mean the vehicle's own limits. `fence` is a polygon as x, y, x, y, ..."""

    def __init__(
        self,
        vehicle: VehicleBase,
        surface_z: float = 0.0,
        min_depth: float = 0.0,
        max_depth: float = 0.0,
        fence: Sequence[float] = (),
    ) -> None:
        if max_depth > vehicle.max_depth:
            raise InputError(f"max_depth: {vehicle.name} is rated to {vehicle.max_depth:g} m")
        self._surface_z = surface_z
        self._margin = vehicle.waypoint_radius  # how far inside a vehicle is brought back to
        self._floating_depth = max(0.0, vehicle.floating_depth - _FLOATING_ALLOWANCE * vehicle.waypoint_radius)
        self._min_depth = min_depth
        self._shallowest = max(min_depth, vehicle.floating_depth)
        self._max_depth = max_depth or vehicle.max_depth
        if self._max_depth <= max(min_depth, self._floating_depth):
            raise InputError("max_depth: should be deeper than min_depth and than the vehicle floats")
        self._polygon: shapely.Geometry | None = _polygon_of(fence, self._margin) if fence else None

    def within(self, area: shapely.Geometry | None) -> "Geofence":
        """These limits, and that area too, which may have holes and several parts."""
        if area is None:
            return self
        narrowed = copy.copy(self)
        narrowed._polygon = area if self._polygon is None else area.intersection(self._polygon).buffer(0)
        if narrowed._polygon.buffer(-self._margin).is_empty:
            raise OutOfBounds("the mission's fence leaves no room for the vehicle within the limits")
        shapely.prepare(narrowed._polygon)
        return narrowed

    def is_outside_fence(self, position: Vec) -> bool:
        """By more than a waypoint's radius."""
        return self._polygon is not None and self._polygon.distance(shapely.Point(position[:2])) > self._margin

    def check(self, waypoints: Sequence[Waypoint], start: Vec | None = None, first_number: int = 1) -> None:
        """Refuse the first waypoint that is outside or whose leg leaves. They are numbered from `first_number`."""
        points = np.array([waypoint.position for waypoint in waypoints])
        violations = self._depth_violations(points)
        if self._polygon is not None:
            violations += _polygon_violations(self._polygon, points, start)
        _refuse_first(violations, points, first_number)

    def nearest_inside(self, position: Vec, tolerance: float = 0.0) -> Vec | None:
        """A point just inside, for a position more than `tolerance` metres too deep or outside the polygon.

        Being too shallow is never corrected: a vehicle is armed and recovered at the surface.
        """
        x, y, z = position
        floor_z = self._surface_z - self._max_depth
        if z < floor_z - tolerance:
            z = floor_z + min(self._margin, (self._max_depth - self._floating_depth) / 2)
        if self._polygon is not None and not shapely.intersects_xy(self._polygon, x, y):
            point = shapely.Point(x, y)
            if self._polygon.distance(point) > tolerance:
                x, y = shapely.shortest_line(_inset(self._polygon, self._margin), point).coords[0]
        return (x, y, z) if math.dist((x, y, z), position) > 0 else None

    def slowed(self, position: Vec, velocity: Vec, horizon: float) -> Vec:
        """`velocity` without what would take a point at `position` near a limit within `horizon` seconds."""
        x, y, z = position
        east, north, up = velocity
        highest, lowest = self._surface_z - self._shallowest, self._surface_z - self._max_depth + self._margin
        up = min(max(up, min(0.0, (lowest - z) / horizon)), max(0.0, (highest - z) / horizon))
        speed = math.hypot(east, north)
        if self._polygon is None or speed == 0:
            return (east, north, up)
        # It slides along the fence, in steps too short to jump an exclusion.
        inset = _inset(self._polygon, self._margin)
        steps = math.ceil(speed * horizon / self._margin)
        end_x, end_y = x, y
        for _ in range(steps):
            end_x, end_y = end_x + east * horizon / steps, end_y + north * horizon / steps
            if not shapely.intersects_xy(inset, end_x, end_y):
                end_x, end_y = shapely.shortest_line(inset, shapely.Point(end_x, end_y)).coords[0]
        east, north, _ = limit_norm(((end_x - x) / horizon, (end_y - y) / horizon, 0.0), speed)
        return (east, north, up)

    def _depth_violations(self, points: Array) -> list[tuple[Mask, str]]:
        depth = self._surface_z - points[:, 2]
        submerged = depth >= SURFACE_TOLERANCE  # the surface itself is always allowed
        floats = f"is shallower than the vehicle floats ({self._floating_depth:.2f} m); a depth of 0 is the surface"
        return [
            (depth <= -SURFACE_TOLERANCE, "is above the surface; z is up, so under water it is negative"),
            (submerged & (depth < self._floating_depth), floats),
            (submerged & (depth < self._min_depth), f"is shallower than the limit of {self._min_depth:g} m"),
            (depth > self._max_depth, f"is deeper than the limit of {self._max_depth:g} m"),
        ]


def check_inside(area: shapely.Geometry, waypoints: Sequence[Waypoint]) -> None:
    """As `Geofence.check`, for an area alone, which needs no vehicle."""
    points = np.array([waypoint.position for waypoint in waypoints])
    shapely.prepare(area)
    _refuse_first(_polygon_violations(area, points, start=None), points, first_number=1)


@lru_cache(maxsize=2)
def _inset(polygon: shapely.Geometry, margin: float) -> shapely.Geometry:
    inset = polygon.buffer(-margin)
    shapely.prepare(inset)
    return inset


def _refuse_first(violations: list[tuple[Mask, str]], points: Array, first_number: int) -> None:
    firsts = [(int(violated.argmax()), reason) for violated, reason in violations if violated.any()]
    if firsts:
        index, reason = min(firsts, key=lambda first: first[0])
        x, y, z = points[index]
        raise OutOfBounds(f"waypoint {first_number + index} at ({x:.6g}, {y:.6g}, {z:.6g}) {reason}")


def _polygon_violations(polygon: shapely.Geometry, points: Array, start: Vec | None) -> list[tuple[Mask, str]]:
    ends = points[:, :2]
    first_start = ends[0]  # a vehicle that starts outside may cross the fence on its way in
    if start is not None and shapely.intersects_xy(polygon, *start[:2]):
        first_start = start[:2]
    starts = np.vstack([first_start, ends[:-1]])
    covered = shapely.covers(polygon, shapely.linestrings(np.stack([starts, ends], axis=1)))
    moves_horizontally = (starts != ends).any(axis=1)
    return [
        (~shapely.intersects_xy(polygon, ends), "is outside the fence"),
        (~covered & moves_horizontally, "has a leg that crosses the fence"),
    ]


def area_of(text: str) -> shapely.Geometry | None:
    """The polygon or polygons in well-known text (WKT); None if that is empty."""
    if not text:
        return None
    area = shapely.from_wkt(text, on_invalid="ignore")
    if not (isinstance(area, shapely.Polygon | shapely.MultiPolygon) and area.is_valid):
        raise InputError("next_goal_fence: should be a POLYGON or MULTIPOLYGON in well-known text")
    return area


def _polygon_of(fence: Sequence[float], margin: float) -> shapely.Polygon:
    corners, odd = divmod(len(fence), 2)
    if corners < 3 or odd:
        raise InputError("fence: should be x, y for each of three or more corners")
    polygon = shapely.Polygon(np.reshape(fence, (corners, 2)))
    if not polygon.is_valid or polygon.buffer(-margin).is_empty:
        raise InputError("fence: its sides cross, or it leaves no room for the vehicle")
    shapely.prepare(polygon)
    return polygon
