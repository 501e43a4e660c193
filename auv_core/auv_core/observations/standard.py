"""The terms that a policy observes by default.

They are in the body frame, and in the vehicle's length, speed and time scales L, V and T. A policy therefore acts the
same at any place, depth and heading, and on a leg of any length. The gains and units bring each term's usual values to
about 1, which suits a neural network.

A term is a place in `LAYOUT` under the name that recipes and policy files use, its constants, a function, and a line
in `fill`. Stored policies depend on these definitions: a changed term needs a new name.
"""

import math

from auv_core.frames import UP, Quat, Vec, norm, quat_at, scale, set_vec, sub, to_body, vec_at
from auv_core.guidance.line_of_sight import line_of_sight
from auv_core.guidance.reference import HEADING, heading_error
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.observations.layout import Layout
from auv_core.state import ANGULAR_DISTURBANCE, ATTITUDE, LINEAR_DISTURBANCE, POSITION, RATE, VELOCITY

LAYOUT = Layout()

_SATURATION = 3.0  # the bound of a saturated term, so that a rare large error stays near what training has seen


@jitable
def _saturate(v: Vec, unit: float) -> Vec:
    """`v / unit` while that is small, and never longer than `_SATURATION`."""
    return scale(v, 1.0 / (unit + norm(v) / _SATURATION))


_DESIRED_VELOCITY = LAYOUT.add("wanted_velocity", width=3)
_DESIRED_VELOCITY_GAIN = 1.5  # 1/V


@jitable
def desired_velocity_term(desired_velocity: Vec, speed_scale: float) -> Vec:
    """The velocity that line-of-sight guidance asks for."""
    return scale(desired_velocity, _DESIRED_VELOCITY_GAIN / speed_scale)


_DESIRED_DIRECTION = LAYOUT.add("wanted_direction", width=3)
_DIRECTION_GAIN = 1.5
_DIRECTION_FADE_SPEED = 0.05  # V; below this the term fades out, as a vehicle at its goal has no direction to go in


@jitable
def desired_direction_term(desired_velocity: Vec, speed_scale: float) -> Vec:
    """The direction of the desired velocity, which is as clear on a slow leg as on a fast one."""
    return scale(desired_velocity, _DIRECTION_GAIN / (norm(desired_velocity) + _DIRECTION_FADE_SPEED * speed_scale))


_VELOCITY_ERROR = LAYOUT.add("velocity_error", width=3)
_VELOCITY_ERROR_UNIT = 0.08  # V


@jitable
def velocity_error_term(desired_velocity: Vec, velocity: Vec, speed_scale: float) -> Vec:
    return _saturate(sub(desired_velocity, velocity), _VELOCITY_ERROR_UNIT * speed_scale)


_TRACK_ERROR = LAYOUT.add("track_error", width=3)
_TRACK_ERROR_UNIT = 0.08  # L


@jitable
def track_error_term(cross_track_error: Vec, length_scale: float) -> Vec:
    """From the vehicle to the nearest point of the leg."""
    return _saturate(cross_track_error, _TRACK_ERROR_UNIT * length_scale)


_HEADING_ERROR = LAYOUT.add("heading_error", width=3)
_HEADING_ERROR_UNIT = 0.2  # rad


@jitable
def heading_error_term(attitude: Quat, reference: Row) -> Vec:
    """The saturated error, 1 - cos(error), and a flag: 1 if the reference has a heading, and -1 if it is free."""
    if math.isnan(reference[HEADING]):
        return (0.0, 0.0, -1.0)
    error = heading_error(attitude, reference)
    return (error / (_HEADING_ERROR_UNIT + abs(error) / _SATURATION), 1.0 - math.cos(error), 1.0)


_TILT = LAYOUT.add("tilt", width=2)
_TILT_GAIN = 4.0  # so a tilt of about 15 degrees gives 1


@jitable
def tilt_term(attitude: Quat) -> tuple[float, float]:
    """The forward and left components of the world's up direction."""
    forward, left, _ = to_body(attitude, UP)
    return (_TILT_GAIN * forward, _TILT_GAIN * left)


_VELOCITY = LAYOUT.add("velocity", width=3)
_VELOCITY_GAIN = 2.0  # 1/V


@jitable
def velocity_term(velocity: Vec, speed_scale: float) -> Vec:
    return scale(velocity, _VELOCITY_GAIN / speed_scale)


_RATE = LAYOUT.add("rate", width=3)
_RATE_UNIT = 0.3  # rad/T


@jitable
def rate_term(rate: Vec, time_scale: float) -> Vec:
    return _saturate(rate, _RATE_UNIT / time_scale)


_DISTURBANCE = LAYOUT.add("disturbance", width=6)
_LINEAR_DISTURBANCE_UNIT = 0.15  # V/T
_ANGULAR_DISTURBANCE_UNIT = 0.6  # rad/T^2


@jitable
def disturbance_term(estimate: Row, speed_scale: float, time_scale: float) -> tuple[Vec, Vec]:
    """The linear and the angular acceleration that the state filter's model does not explain."""
    linear = _saturate(vec_at(estimate, LINEAR_DISTURBANCE), _LINEAR_DISTURBANCE_UNIT * speed_scale / time_scale)
    angular = _saturate(vec_at(estimate, ANGULAR_DISTURBANCE), _ANGULAR_DISTURBANCE_UNIT / (time_scale * time_scale))
    return linear, angular


_LAST_THRUST = LAYOUT.add_last("last_thrust")  # one value for each thruster
_LAST_THRUST_GAIN = 2.0


@jitable
def last_thrust_term(thrust: float, forward_limit: float, reverse_limit: float) -> float:
    """One thruster's last thrust, as a signed fraction of its limit in that direction."""
    limit = reverse_limit if thrust < 0.0 else forward_limit
    return _LAST_THRUST_GAIN * thrust / limit


@kernel(outputs=1)
def fill(
    table: Rows, estimates: Rows, references: Rows, thrusts: Rows, forward_limits: Row, reverse_limits: Row, scales: Row
) -> None:
    """Write every term into each vehicle's row of `table`."""
    length_scale, speed_scale, time_scale = vec_at(scales, 0)
    for i in range(len(table)):
        row, estimate, reference, thrust = table[i], estimates[i], references[i], thrusts[i]
        attitude, velocity = quat_at(estimate, ATTITUDE), vec_at(estimate, VELOCITY)
        world_velocity, world_error, _ = line_of_sight(vec_at(estimate, POSITION), reference, scales)
        desired_velocity = to_body(attitude, world_velocity)

        set_vec(row, _DESIRED_VELOCITY, desired_velocity_term(desired_velocity, speed_scale))
        set_vec(row, _DESIRED_DIRECTION, desired_direction_term(desired_velocity, speed_scale))
        set_vec(row, _VELOCITY_ERROR, velocity_error_term(desired_velocity, velocity, speed_scale))
        set_vec(row, _TRACK_ERROR, track_error_term(to_body(attitude, world_error), length_scale))
        set_vec(row, _HEADING_ERROR, heading_error_term(attitude, reference))
        row[_TILT], row[_TILT + 1] = tilt_term(attitude)
        set_vec(row, _VELOCITY, velocity_term(velocity, speed_scale))
        set_vec(row, _RATE, rate_term(vec_at(estimate, RATE), time_scale))
        linear, angular = disturbance_term(estimate, speed_scale, time_scale)
        set_vec(row, _DISTURBANCE, linear)
        set_vec(row, _DISTURBANCE + len(linear), angular)
        for j in range(len(thrust)):
            row[_LAST_THRUST + j] = last_thrust_term(thrust[j], forward_limits[j], reverse_limits[j])
