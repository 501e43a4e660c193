"""Where a vehicle may go: between two depths, and inside an optional fence."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from auv_core.errors import InputError
from auv_core.frames import Vec
from auv_core.guidance.route import Waypoint
from auv_core.vehicle.base import VehicleBase


class OutOfBounds(InputError):
    pass


class Geofence:
    """Depths of 0 mean the vehicle's own. `fence` is a polygon as x, y, x, y, ..."""

    def __init__(
        self, vehicle: VehicleBase, surface_z: float = 0.0, min_depth: float = 0.0, max_depth: float = 0.0,
        fence: Sequence[float] = (),
    ) -> None:  # fmt: skip
        if max_depth > vehicle.max_depth:
            raise InputError(f"max_depth: {vehicle.name} is rated to {vehicle.max_depth:g} m")
        self._surface_z, self._margin = surface_z, vehicle.waypoint_radius
        # Within a waypoint's radius of where it floats is still near enough to be reached.
        self._floating = max(0.0, vehicle.floating_depth - 0.5 * self._margin)
        self._min_depth, self._max_depth = min_depth, max_depth or vehicle.max_depth
        if self._max_depth <= max(min_depth, self._floating):
            raise InputError("max_depth: should be deeper than min_depth and than the vehicle floats")
        self._fence = None
        if fence:
            if len(fence) < 6 or len(fence) % 2:
                raise InputError("fence: should be x, y for each of three or more corners")
            self._fence = shapely.Polygon(np.reshape(fence, (-1, 2)))
            if not self._fence.is_valid or self._fence.buffer(-self._margin).is_empty:
                raise InputError("fence: its sides cross, or it leaves no room for the vehicle")
            shapely.prepare(self._fence)

    def check(self, waypoints: Sequence[Waypoint], start: Vec | None = None, first: int = 1) -> None:
        """Refuse the first waypoint, counting from `first`, that is outside or whose leg leaves."""
        points = np.array([waypoint.position for waypoint in waypoints])
        depth = self._surface_z - points[:, 2]
        rules = [
            (depth < 0, "is above the surface; z is up, so under water it is negative"),
            (depth < self._floating, f"is shallower than the vehicle floats ({self._floating:.2f} m)"),
            (depth < self._min_depth, f"is shallower than the limit of {self._min_depth:g} m"),
            (depth > self._max_depth, f"is deeper than the limit of {self._max_depth:g} m"),
        ]
        if self._fence is not None:
            ends = points[:, :2]
            inside = start is not None and shapely.intersects_xy(self._fence, *start[:2])
            starts = np.vstack([start[:2] if start and inside else ends[0], ends[:-1]])
            leaves = ~shapely.covers(self._fence, shapely.linestrings(np.stack([starts, ends], axis=1)))
            rules.append((~shapely.intersects_xy(self._fence, ends), "is outside the fence"))
            rules.append((leaves & (starts != ends).any(1), "has a leg that crosses the fence"))
        broken = [(int(wrong.argmax()), why) for wrong, why in rules if wrong.any()]
        if broken:
            index, why = min(broken, key=lambda each: each[0])
            x, y, z = points[index]
            raise OutOfBounds(f"waypoint {first + index} at ({x:.6g}, {y:.6g}, {z:.6g}) {why}")

    def way_back(self, position: Vec, slack: float = 1.0) -> Vec | None:
        """A point just inside, for a vehicle more than `slack` waypoint radii too deep or too far.

        Being too shallow is never corrected: a vehicle is armed and recovered at the surface.
        """
        x, y, z = position
        floor, allowed = self._surface_z - self._max_depth, slack * self._margin
        if z < floor - allowed:
            z = floor + min(self._margin, (self._max_depth - self._floating) / 2)
        if self._fence is not None and not shapely.intersects_xy(self._fence, x, y):
            point = shapely.Point(x, y)
            if self._fence.distance(point) > allowed:
                x, y = shapely.shortest_line(self._fence.buffer(-self._margin), point).coords[0]
        return (x, y, z) if math.dist((x, y, z), position) else None
