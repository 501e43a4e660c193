"""The geofence of a .plan file, as the area in which ArduPilot lets a vehicle be."""

import math
from typing import Annotated

import numpy as np
import shapely
from pydantic import BaseModel, Field, FiniteFloat

from auv_core.errors import InputError, error_context
from auv_core.missions.mission import MAX_RANGE, Datum, east_and_north

# Both are above what an ArduPilot board can store.
_MAX_SHAPES = 100  # of each kind
_MAX_CORNERS = 1000  # of a polygon
_QUARTER_CIRCLE_SIDES = 32  # a circle becomes a polygon, which differs from it by 0.03% of the radius

_Point = tuple[FiniteFloat, FiniteFloat]  # latitude and longitude
_Corners = Annotated[list[_Point], Field(max_length=_MAX_CORNERS)]


class _Polygon(BaseModel):
    inclusion: bool
    polygon: _Corners


class _Disc(BaseModel):
    center: _Point
    radius: float = Field(gt=0, le=MAX_RANGE)  # m


class _Circle(BaseModel):
    inclusion: bool
    circle: _Disc


class PlanFence(BaseModel):
    polygons: list[_Polygon] = Field(default_factory=list, max_length=_MAX_SHAPES)
    circles: list[_Circle] = Field(default_factory=list, max_length=_MAX_SHAPES)
    polygon: _Corners = Field(default_factory=list)  # version 1 of the format has only this one, to stay in


def fence_area(fence: PlanFence, datum: Datum | None) -> shapely.Geometry | None:
    """Inside every inclusion zone and outside every exclusion zone, in local ENU. None if there is no zone."""
    polygons = [*fence.polygons, *([_Polygon(inclusion=True, polygon=fence.polygon)] if fence.polygon else [])]
    if not (polygons or fence.circles):
        return None
    if datum is None:
        raise InputError("cannot be placed, as no waypoint has a latitude and longitude")
    zones = []
    for number, polygon in enumerate(polygons, 1):
        with error_context(f"polygon {number}"):
            zones.append((polygon.inclusion, _polygon_zone(polygon, datum)))
    for number, circle in enumerate(fence.circles, 1):
        with error_context(f"circle {number}"):
            zones.append((circle.inclusion, _circle_zone(circle, datum)))
    everywhere = shapely.box(-MAX_RANGE, -MAX_RANGE, MAX_RANGE, MAX_RANGE)
    area = shapely.intersection_all([everywhere, *(zone for is_inclusion, zone in zones if is_inclusion)])
    for zone in (zone for is_inclusion, zone in zones if not is_inclusion):
        area = area.difference(zone)
    area = area.buffer(0)  # zones that only touch leave lines and points, which this drops
    if area.is_empty:
        raise InputError("leaves nowhere to be; the vehicle must be inside every inclusion zone at once")
    return area


def _polygon_zone(polygon: _Polygon, datum: Datum) -> shapely.Polygon:
    if len(polygon.polygon) < 3:
        raise InputError("should have three or more corners")
    latitude, longitude = np.array(polygon.polygon).T
    zone = shapely.Polygon(np.column_stack(east_and_north(latitude, longitude, datum, "corner")))
    if not zone.is_valid:
        raise InputError("its sides cross")
    return zone


def _circle_zone(circle: _Circle, datum: Datum) -> shapely.Polygon:
    """The polygon errs on the safe side: inside a circle to stay in, and around one to keep out of."""
    latitude, longitude = np.array([circle.circle.center]).T
    (east,), (north,) = east_and_north(latitude, longitude, datum, "centre")
    radius = circle.circle.radius
    if not circle.inclusion:
        radius /= math.cos(math.pi / (4 * _QUARTER_CIRCLE_SIDES))
    return shapely.Point(east, north).buffer(radius, _QUARTER_CIRCLE_SIDES)
