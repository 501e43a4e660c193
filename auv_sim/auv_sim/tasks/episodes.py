"""A protocol's episodes: where each one goes, how it ends, and how well it is being flown."""

import math
from enum import IntEnum

import numpy as np

from auv_core.arrays import Array
from auv_core.frames import UP, add_scaled, dot, norm, quat_at, set_vec, sub, to_body, to_world, vec_at
from auv_core.guidance.line_of_sight import line_of_sight
from auv_core.guidance.reference import END, HEADING, heading_error, pack_references
from auv_core.kernel import Row, Rows, kernel
from auv_core.state import ATTITUDE, POSITION, RATE, VELOCITY
from auv_sim import rng
from auv_sim.protocol import Protocol

# A score row is the truth about one vehicle. Users' costs read it, so it grows only at its end.
DISTANCE = 0  # m to the leg's end
DEVIATION = 1  # m from the infinite line through the leg, as Sola et al. measure it
CROSS_TRACK_ERROR = 2  # m from the leg itself
SPEED = 3  # m/s made good in the direction that guidance asks for
DESIRED_SPEED = 4  # m/s that guidance asks for
HEADING_ERROR = 5  # rad, signed; 0 if the leg has no heading
TILT = 6  # rad from upright
ANGULAR_RATE = 7  # rad/s, the magnitude
# The rest are vectors in the body frame.
CROSS_TRACK_VECTOR = 8  # m, to the nearest point of the leg
VELOCITY_ERROR = 11  # m/s, the desired velocity minus the true one
CURRENT = 14  # m/s
UP_VECTOR = 17
SCORE_SIZE = 20

_TIME_ROUNDING = 1e-9  # s; keeps rounding from making an episode one step too long
_TINY_SPEED = 1e-9  # m/s; keeps a desired speed of 0 from being divided by


class Ending(IntEnum):
    RUNNING = 0  # it has not ended
    SUCCESS = 1
    COLLISION = 2
    TIMEOUT = 3
    FALLBACK = 4  # through the ROS nodes, another controller took over


def ending_rates(ending: Array) -> dict[str, float | None]:
    """How many episodes there were, and the fraction that ended in each way."""
    reported = [Ending.SUCCESS, Ending.COLLISION, Ending.TIMEOUT]
    if Ending.FALLBACK in ending:
        reported.append(Ending.FALLBACK)
    rates: dict[str, float | None] = {"episodes": len(ending)}
    for way in reported:
        rates[f"{way.name.lower()}_rate"] = float((ending == way).mean())
    return rates


def draw_goals(protocol: Protocol, keys: rng.Keys) -> Array:
    """Uniform over the grid points of the goal box and of its mirror image in y."""
    sampler = rng.Sampler(keys, rng.LEG)
    low, high = np.array([protocol.goal_x, protocol.goal_y, protocol.goal_z]).T
    grid_points = np.round((high - low) / protocol.goal_grid) + 1
    goals = low + np.floor(sampler.units(3) * grid_points) * protocol.goal_grid
    mirrored = sampler.chance(0.5)
    goals[mirrored, 1] *= -1
    return np.asarray(goals)


def headings(state: Array) -> Array:
    """The yaw of each state row, in radians."""
    x, y, z, w = state[:, ATTITUDE : ATTITUDE + 4].T
    return np.asarray(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))


def draw_references(protocol: Protocol, keys: rng.Keys, state: Array, speed: float) -> Array:
    """The leg of each episode. It does not brake for its goal, as the episode ends at the goal's sphere."""
    start = state[:, POSITION : POSITION + 3]
    if protocol.station:
        return pack_references(start, start, speed, heading=headings(state))
    return pack_references(start, draw_goals(protocol, keys), speed, end_speed=speed)


def endings(protocol: Protocol, state: Array, scores: Array, time: Array) -> Array:
    """The `Ending` of each episode at this step. A collision overrides a success, and a success a timeout."""
    out_of_time = time >= protocol.duration - _TIME_ROUNDING
    arrived = scores[:, DISTANCE] < protocol.goal_radius
    lowest, highest = protocol.z_limits
    z = state[:, POSITION + 2]
    within_limits = (z >= lowest) & (z <= highest)  # a NaN is not

    ending = np.full(len(state), int(Ending.RUNNING))
    ending[out_of_time] = Ending.TIMEOUT
    ending[arrived & out_of_time if protocol.station else arrived] = Ending.SUCCESS
    ending[~within_limits] = Ending.COLLISION
    return ending


@kernel(outputs=1, on_board=False)
def score(scores: Rows, states: Rows, references: Rows, currents: Rows, scales: Row) -> None:
    """Fill `scores` from the true `states`."""
    for i in range(len(scores)):
        out, state, reference = scores[i], states[i], references[i]
        position = vec_at(state, POSITION)
        attitude = quat_at(state, ATTITUDE)
        desired_velocity, cross_track_error, tangent = line_of_sight(position, reference, scales)
        velocity = to_world(attitude, vec_at(state, VELOCITY))
        to_end = sub(vec_at(reference, END), position)
        up = to_body(attitude, UP)

        out[DISTANCE] = norm(to_end)
        out[DEVIATION] = norm(add_scaled(to_end, tangent, -dot(to_end, tangent)))
        out[CROSS_TRACK_ERROR] = norm(cross_track_error)
        out[DESIRED_SPEED] = norm(desired_velocity)
        out[SPEED] = dot(velocity, desired_velocity) / max(norm(desired_velocity), _TINY_SPEED)
        out[HEADING_ERROR] = 0.0 if math.isnan(reference[HEADING]) else heading_error(attitude, reference)
        out[TILT] = math.acos(min(1.0, max(-1.0, up[2])))
        out[ANGULAR_RATE] = norm(vec_at(state, RATE))
        set_vec(out, CROSS_TRACK_VECTOR, to_body(attitude, cross_track_error))
        set_vec(out, VELOCITY_ERROR, to_body(attitude, sub(desired_velocity, velocity)))
        set_vec(out, CURRENT, to_body(attitude, vec_at(currents[i], 0)))
        set_vec(out, UP_VECTOR, up)
