"""The terms that Sola et al. 2022 observe: raw values in the world frame, in metres and radians.

The goal is the end of the leg. `paper_goal_ahead` is not theirs: it is their yaw error and goal error, turned with
the vehicle and scaled. Stored policies depend on these definitions: a changed term needs a new name.
"""

import math

from auv_core.frames import Quat, Vec, norm, quat_at, set_vec, sub, to_euler, to_world, vec_at, wrap_angle
from auv_core.guidance.reference import END
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.observations.layout import Layout
from auv_core.state import ATTITUDE, POSITION, RATE, VELOCITY

LAYOUT = Layout()

_POSITION = LAYOUT.add("paper_position", width=3)


@jitable
def position_term(state: Row) -> Vec:
    return vec_at(state, POSITION)


_ANGLES = LAYOUT.add("paper_angles", width=3)


@jitable
def angles_term(attitude: Quat) -> Vec:
    """Roll, pitch and yaw."""
    return to_euler(attitude)


_VELOCITY = LAYOUT.add("paper_velocity", width=3)


@jitable
def velocity_term(state: Row, attitude: Quat) -> Vec:
    return to_world(attitude, vec_at(state, VELOCITY))


_RATE = LAYOUT.add("paper_rate", width=3)


@jitable
def rate_term(state: Row, attitude: Quat) -> Vec:
    return to_world(attitude, vec_at(state, RATE))


_PITCH_ERROR = LAYOUT.add("paper_pitch_error", width=1)


@jitable
def pitch_error_term(goal_error: Vec, pitch: float) -> float:
    """The pitch towards the goal, less the vehicle's. As in their code, it uses the slant distance, not the level."""
    _, _, up = goal_error
    return wrap_angle(-math.atan2(up, norm(goal_error)) - pitch)


_YAW_ERROR = LAYOUT.add("paper_yaw_error", width=1)


@jitable
def yaw_error_term(goal_error: Vec, yaw: float) -> float:
    """The goal's bearing, anticlockwise from the bow."""
    east, north, _ = goal_error
    return wrap_angle(math.atan2(north, east) - yaw)


_GOAL_ERROR = LAYOUT.add("paper_goal_error", width=3)


@jitable
def goal_error_term(position: Vec, reference: Row) -> Vec:
    """From the vehicle to the goal."""
    return sub(vec_at(reference, END), position)


# These constants bring the term's values to about 1. L is the vehicle's length scale.
_GOAL_AHEAD = LAYOUT.add("paper_goal_ahead", width=4)
_DIRECTION_GAIN = 2.0
_DIRECTION_FADE_DISTANCE = 0.3  # L; nearer than this the direction fades out, as it has no meaning at the goal
_DISTANCE_SPAN = 3.0  # the width of the distance's range, which is centred on 0
_MID_DISTANCE = 2.0  # L; the distance that gives 0


@jitable
def goal_ahead_term(goal_error: Vec, bearing: float, length_scale: float) -> tuple[Vec, float]:
    """The goal's direction in a level frame that turns with the vehicle, and its distance on a bounded scale."""
    east, north, up = goal_error
    distance = norm(goal_error)
    level_distance = math.hypot(east, north)
    gain = _DIRECTION_GAIN / (distance + _DIRECTION_FADE_DISTANCE * length_scale)
    direction = (gain * level_distance * math.cos(bearing), gain * level_distance * math.sin(bearing), gain * up)
    bounded_distance = _DISTANCE_SPAN * distance / (distance + _MID_DISTANCE * length_scale) - _DISTANCE_SPAN / 2
    return direction, bounded_distance


_LAST_ACTION = LAYOUT.add_last("paper_last_action")  # one value for each thruster


@jitable
def last_action_term(thrust: float, forward_limit: float, reverse_limit: float) -> float:
    """One thruster's last rotor speed, from 0 at full astern to 1 at full ahead. Thrust goes as its square."""
    limit = reverse_limit if thrust < 0.0 else forward_limit
    fraction = thrust / limit
    return 0.5 + 0.5 * math.copysign(math.sqrt(abs(fraction)), fraction)


@kernel(outputs=1)
def fill(
    table: Rows, states: Rows, references: Rows, thrusts: Rows, forward_limits: Row, reverse_limits: Row, scales: Row
) -> None:
    """Write every term into each vehicle's row of `table`."""
    length_scale, _, _ = vec_at(scales, 0)
    for i in range(len(table)):
        row, state, thrust = table[i], states[i], thrusts[i]
        position, attitude = position_term(state), quat_at(state, ATTITUDE)
        roll, pitch, yaw = angles_term(attitude)
        goal_error = goal_error_term(position, references[i])
        bearing = yaw_error_term(goal_error, yaw)

        set_vec(row, _POSITION, position)
        set_vec(row, _ANGLES, (roll, pitch, yaw))
        set_vec(row, _VELOCITY, velocity_term(state, attitude))
        set_vec(row, _RATE, rate_term(state, attitude))
        row[_PITCH_ERROR] = pitch_error_term(goal_error, pitch)
        row[_YAW_ERROR] = bearing
        set_vec(row, _GOAL_ERROR, goal_error)
        direction, bounded_distance = goal_ahead_term(goal_error, bearing, length_scale)
        set_vec(row, _GOAL_AHEAD, direction)
        row[_GOAL_AHEAD + len(direction)] = bounded_distance
        for j in range(len(thrust)):
            row[_LAST_ACTION + j] = last_action_term(thrust[j], forward_limits[j], reverse_limits[j])
