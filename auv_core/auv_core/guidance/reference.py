"""The reference: what a controller follows, how it is packed into a row, and how far a vehicle is from it."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from auv_core.arrays import Array
from auv_core.frames import ZERO, Quat, Vec, add_scaled, dot, norm, scale, sub, vec_at, wrap_angle, yaw_of
from auv_core.kernel import Row, jitable

# Offsets in a reference row, in the order of `Leg`. Users' features read this row, so it grows only at its end.
START, END, SPEED, END_SPEED, HEADING, DEPTH_ONLY, LIFT_ONLY, NO_DEPTH = 0, 3, 6, 7, 8, 9, 10, 11
HEADING_MODE, LEG_VELOCITY, YAW_RATE = 12, 13, 16
REFERENCE_SIZE = 17

_SHORTEST_LEG = 1e-6  # m; a shorter one has no direction, and is a hold


class HeadingMode(IntEnum):
    """Why a leg has its heading. The numbers are those of auv_interfaces/msg/Reference."""

    KEPT = 0  # it is the one that the vehicle had
    ALONG_TRACK = 1  # a controller may give it up to keep the track
    ASKED = 2  # a user's, so a controller that cannot follow a heading must not fly the leg


class Leg(NamedTuple):
    """A straight line to follow, in the ENU world frame. With `start` equal to `end` it is a hold.

    A hold that moves is a position, a heading and their rates.
    """

    start: Vec
    end: Vec
    speed: float = 0.0  # m/s over the ground
    end_speed: float = 0.0
    heading: float = math.nan  # yaw in radians; NaN leaves it to the controller
    depth_only: bool = False  # the horizontal position is not to be trusted, or does not matter
    # These two come only with `depth_only`.
    lift_only: bool = False  # floating: never push down, leave the heading free, and level only a large tilt
    no_depth: bool = False  # the depth is not to be trusted either: rise at about `speed`, and never push down
    heading_mode: HeadingMode = HeadingMode.KEPT
    velocity: Vec = ZERO  # m/s at which the whole leg moves
    yaw_rate: float = 0.0  # rad/s at which its heading turns

    @classmethod
    def hold(cls, position: Vec, heading: float, speed: float) -> "Leg":
        """`speed` is the most at which to go back to `position`."""
        return cls(position, position, speed, 0.0, heading)

    def values(self) -> list[float]:
        """As a reference row."""
        flags = (float(self.depth_only), float(self.lift_only), float(self.no_depth), float(self.heading_mode))
        return [*self.start, *self.end, self.speed, self.end_speed, self.heading, *flags, *self.velocity, self.yaw_rate]

    @property
    def is_moving(self) -> bool:
        return any(self.velocity) or self.yaw_rate != 0

    def after(self, seconds: float) -> "Leg":
        """Where it will have moved to."""
        start, end = add_scaled(self.start, self.velocity, seconds), add_scaled(self.end, self.velocity, seconds)
        return self._replace(start=start, end=end, heading=self.heading + self.yaw_rate * seconds)

    def row(self) -> Array:
        """As a batch of one reference row."""
        return np.array([self.values()], dtype=float)

    def cross_track_error(self, position: Vec) -> Vec:
        """From `position` to the nearest point of the leg."""
        return project_on_leg(position, self.values())[0]

    def distance_from(self, position: Vec) -> float:
        return norm(self.cross_track_error(position))

    def heading_error(self, attitude: Quat) -> float:
        """As the function `heading_error`."""
        return heading_error(attitude, self.values())


def pack_references(
    start: Array, end: Array, speed: ArrayLike = 0.0, end_speed: ArrayLike = 0.0, heading: ArrayLike = math.nan
) -> Array:
    """A reference row for each row of `start` and `end`. The others are one number for all, or one for each."""
    references = np.zeros((len(start), REFERENCE_SIZE))
    references[:, START : START + 3] = start
    references[:, END : END + 3] = end
    references[:, SPEED] = speed
    references[:, END_SPEED] = end_speed
    references[:, HEADING] = heading
    return references


def face_along_track(references: Array) -> None:
    """Give each leg that has no heading the direction of its track."""
    east, north, _ = (ends_of(references) - starts_of(references)).T
    is_free = np.isnan(references[:, HEADING])
    references[is_free, HEADING] = np.arctan2(north, east)[is_free]
    references[is_free, HEADING_MODE] = HeadingMode.ALONG_TRACK


def starts_of(references: Array) -> Array:
    """A view of each row's start."""
    return references[:, START : START + 3]


def ends_of(references: Array) -> Array:
    """A view of each row's end."""
    return references[:, END : END + 3]


@jitable
def project_on_leg(position: Vec, reference: Row) -> tuple[Vec, Vec, float]:
    """The cross-track error, the leg's unit tangent, and the distance that is left along it.

    The error points from `position` to the nearest point of the leg, which may be one of its ends. A hold's tangent
    is zero.
    """
    to_end = sub(vec_at(reference, END), position)
    span = sub(vec_at(reference, END), vec_at(reference, START))
    length = norm(span)
    tangent = scale(span, 1.0 / length) if length > _SHORTEST_LEG else ZERO
    remaining = min(max(dot(to_end, tangent), 0.0), length)
    return add_scaled(to_end, tangent, -remaining), tangent, remaining


@jitable
def heading_error(attitude: Quat, reference: Row) -> float:
    """The turn to the reference's heading, in radians anticlockwise. NaN if it has none."""
    return wrap_angle(reference[HEADING] - yaw_of(attitude))
