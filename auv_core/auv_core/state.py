"""The layout of a state row and of an estimate row, as the offset of each quantity. Users' features read these rows."""

import numpy as np

from auv_core.arrays import Array

# A state row is Fossen's eta (position and attitude), then nu (velocity and rate).
POSITION = 0  # m, in the ENU world frame
ATTITUDE = 3  # the quaternion x, y, z, w from the body frame to the world frame
VELOCITY = 7  # m/s over the ground, in the body frame
RATE = 10  # rad/s, in the body frame
STATE_SIZE = 13

SURGE_SPEED = VELOCITY
YAW_RATE = RATE + 2

# An estimate row is a state row, then the disturbance: the acceleration that the vehicle's model does not explain.
DISTURBANCE = STATE_SIZE
LINEAR_DISTURBANCE = DISTURBANCE  # m/s^2, in the body frame
ANGULAR_DISTURBANCE = DISTURBANCE + 3  # rad/s^2, in the body frame
ESTIMATE_SIZE = DISTURBANCE + 6

# The water filter's row is an estimate row, then what that filter knows besides.
CURRENT = ESTIMATE_SIZE  # m/s, in the world frame
TORQUE_GAIN = CURRENT + 3  # the angular acceleration that thrust really gives, over the model's, about each axis
DRAG_FACTOR = TORQUE_GAIN + 3  # the real drag over the model's
DELAY = DRAG_FACTOR + 1  # s from a command to its thrust, with the thrusters' lag and half an odometry period
STUCK_WRENCH = DELAY + 1  # N and N m in the body frame, from the thrusters that are off but still run
WATER_ESTIMATE_SIZE = STUCK_WRENCH + 6

MAX_COORDINATE = 2e7  # m; UTM northings stay under it


def estimates_at_rest(count: int) -> Array:
    """Estimate rows of vehicles that lie level and still at the origin, facing east."""
    estimates = np.zeros((count, ESTIMATE_SIZE))
    estimates[:, ATTITUDE:VELOCITY] = (0.0, 0.0, 0.0, 1.0)
    return estimates
