"""What a simulated vehicle's true state row says of it. The simulated surface is at a z of 0."""

import math

from auv_core import frames
from auv_core.kernel import Row
from auv_core.state import ATTITUDE, POSITION
from auv_core.vehicle.base import VehicleBase


def depth_of(state: Row) -> float:
    return -float(state[POSITION + 2])


def tilt_of(state: Row) -> float:
    """The angle between the vehicle's up and the world's, in degrees."""
    return math.degrees(frames.tilt_of(frames.quat_at(state, ATTITUDE)))


def is_afloat(vehicle: VehicleBase, state: Row) -> bool:
    """Whether the top of the hull is at the surface, to within the vehicle's own waypoint radius."""
    return depth_of(state) <= vehicle.floating_depth + vehicle.waypoint_radius
