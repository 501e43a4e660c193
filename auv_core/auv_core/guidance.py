"""Line-of-sight guidance: from a leg and a position to the velocity that the vehicle should have."""

import math
from typing import NamedTuple

import numpy as np

from auv_core.frames import ZERO, Vec, add, dot, norm, scale, sub, vec
from auv_core.kernel import Array, Row, helper

# A reference row, in the order of `Leg`.
START, END, SPEED, END_SPEED, HEADING, DEPTH_ONLY = 0, 3, 6, 7, 8, 9
REFERENCE_SIZE = 10

FLAT_OUT = 1.5  # the highest speed ever asked for, in the vehicle's speed scale
BRAKING = 0.2  # the deceleration that stops are planned with, in speed scales for each time scale


class Leg(NamedTuple):
    """What a controller follows. With `start` equal to `end` it is a hold."""

    start: Vec
    end: Vec
    speed: float
    end_speed: float = 0.0
    heading: float = math.nan  # NaN leaves it to the controller
    depth_only: bool = False  # the horizontal position is not to be trusted

    @classmethod
    def hold(cls, position: Vec, heading: float, speed: float) -> "Leg":
        return cls(position, position, speed, 0.0, heading)

    def row(self) -> Array:
        """As a batch of one."""
        return np.array([[*self.start, *self.end, *self[2:]]], dtype=float)


@helper
def guide(position: Vec, leg: Row, scales: Row) -> tuple[Vec, Vec, Vec]:
    """The velocity wanted, the way to the leg's nearest point, and the leg's direction, in ENU."""
    length, top, time = vec(scales, 0)
    rate, braking = 0.8 / time, BRAKING * top / time
    to_end = sub(vec(leg, END), position)
    span = sub(vec(leg, END), vec(leg, START))
    extent = norm(span)
    tangent = scale(span, 1.0 / extent) if extent > 1e-6 else ZERO
    ahead = min(max(dot(to_end, tangent), 0.0), extent)
    miss = add(to_end, tangent, -ahead)

    # Constant braking far from the end, blending into a linear approach near it.
    knee = braking / rate
    arrival = min(leg[END_SPEED], FLAT_OUT * top) + knee
    speed = math.sqrt(arrival * arrival + 2.0 * braking * norm(to_end)) - knee
    speed = min(speed, leg[SPEED], FLAT_OUT * top)

    sight = add(miss, tangent, min(ahead, max(speed / rate, 0.2 * length)))
    return scale(sight, speed / max(norm(sight), 1e-9)), miss, tangent
