"""A mission as read from a file, and the step from latitude and longitude to local ENU."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pymap3d

from auv_core.errors import InputError
from auv_core.guidance.route import Waypoint, check_count

MAX_RANGE = 200e3  # m from the datum, within which a flat frame is a fair map


class Datum(NamedTuple):
    """Where the odometry frame's origin is, in degrees."""

    latitude: float
    longitude: float


class Mission(NamedTuple):
    waypoints: Sequence[Waypoint]
    format: str
    datum: Datum | None = None  # of a geographic mission
    ignored: Sequence[str] = ()  # what the file holds that will not be flown


def localise(waypoints: Sequence[Waypoint], datum: Datum | None) -> tuple[list[Waypoint], Datum]:
    """Turn positions of (latitude, longitude, z) into (east, north, z). Depth follows the surface."""
    check_count(len(waypoints))
    latitude, longitude, z = np.array([waypoint.position for waypoint in waypoints]).T
    if (wrong := ~((np.abs(latitude) <= 90) & (np.abs(longitude) <= 360))).any():
        at = wrong.argmax()
        raise InputError(f"waypoint {at + 1}: {latitude[at]:g}, {longitude[at]:g} is no latitude and longitude")
    datum = datum or Datum(float(latitude[0]), float(longitude[0]))
    if not (abs(datum.latitude) <= 90 and abs(datum.longitude) <= 360):
        raise InputError(f"the datum {datum.latitude:g}, {datum.longitude:g} is no latitude and longitude")
    east, north, up = pymap3d.geodetic2enu(latitude, longitude, np.zeros(len(z)), *datum, 0.0)
    if (far := (reach := np.linalg.norm([east, north, up], axis=0)) > MAX_RANGE).any():
        at = far.argmax()
        raise InputError(
            f"waypoint {at + 1} is {reach[at] / 1e3:.0f} km from the datum; the limit is {MAX_RANGE / 1e3:g} km"
        )
    points = zip(east.tolist(), north.tolist(), z.tolist(), strict=True)
    return [waypoint._replace(position=point) for waypoint, point in zip(waypoints, points, strict=True)], datum
