"""A mission as read from a file, and the step from latitude and longitude to local ENU."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pymap3d
import shapely

from auv_core.arrays import Array
from auv_core.errors import InputError
from auv_core.guidance.route import Waypoint, check_count

MAX_RANGE = 200e3  # m from the datum, within which a flat frame is a fair map
_MAX_LATITUDE = 90  # degrees
_MAX_LONGITUDE = 360  # degrees; longitudes are written either from -180 to 180 or from 0 to 360


class Datum(NamedTuple):
    """Where the odometry frame's origin is, in degrees."""

    latitude: float
    longitude: float


class Mission(NamedTuple):
    waypoints: Sequence[Waypoint]
    format: str
    datum: Datum | None = None  # of a geographic mission
    ignored: Sequence[str] = ()  # what the file holds that will not be flown
    fence: shapely.Geometry | None = None  # the area to stay in, if the file has one
    depends_on_start: bool = False  # on where the vehicle is, so it must be read again with that before it is sent

    def with_free_heading(self) -> "Mission":
        return self._replace(waypoints=[waypoint._replace(free_heading=True) for waypoint in self.waypoints])


def to_local_frame(waypoints: Sequence[Waypoint], datum: Datum | None) -> tuple[list[Waypoint], Datum]:
    """Turn positions of (latitude, longitude, z) into (east, north, z), about `datum` or else the first waypoint.

    z is kept as it is, so that a depth follows the curve of the sea's surface.
    """
    check_count(len(waypoints))
    latitude, longitude, z = np.array([waypoint.position for waypoint in waypoints]).T
    datum = datum or Datum(float(latitude[0]), float(longitude[0]))
    east, north = east_and_north(latitude, longitude, datum, "waypoint")
    points = zip(east.tolist(), north.tolist(), z.tolist(), strict=True)
    return [waypoint._replace(position=point) for waypoint, point in zip(waypoints, points, strict=True)], datum


def east_and_north(latitude: Array, longitude: Array, datum: Datum, noun: str) -> tuple[Array, Array]:
    """In metres from the datum. An error calls each point `noun`, and counts them from 1."""
    valid = (np.abs(latitude) <= _MAX_LATITUDE) & (np.abs(longitude) <= _MAX_LONGITUDE)
    if not valid.all():
        index = valid.argmin()
        raise InputError(f"{noun} {index + 1}: {latitude[index]:g}, {longitude[index]:g} is no latitude and longitude")
    if not (abs(datum.latitude) <= _MAX_LATITUDE and abs(datum.longitude) <= _MAX_LONGITUDE):
        raise InputError(f"the datum {datum.latitude:g}, {datum.longitude:g} is no latitude and longitude")

    east, north, up = pymap3d.geodetic2enu(latitude, longitude, np.zeros(len(latitude)), *datum, 0.0)
    distance = np.linalg.norm([east, north, up], axis=0)
    too_far = distance > MAX_RANGE
    if too_far.any():
        index = too_far.argmax()
        raise InputError(
            f"{noun} {index + 1} is {distance[index] / 1e3:.0f} km from the datum; the limit is {MAX_RANGE / 1e3:g} km"
        )
    return east, north
