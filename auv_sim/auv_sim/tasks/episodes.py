"""A protocol's episodes: where each one goes, how it ends, and how well it is being flown."""

import math
from enum import IntEnum

import numpy as np

from auv_core.arrays import Array
from auv_core.frames import (
    UP,
    add_scaled,
    dot,
    norm,
    quat_at,
    set_vec,
    sub,
    to_body,
    to_world,
    vec_at,
    wrap_angle,
    yaw_of,
)
from auv_core.guidance.line_of_sight import line_of_sight
from auv_core.guidance.reference import END, HEADING, pack_references
from auv_core.kernel import Row, Rows, kernel
from auv_core.state import ATTITUDE, POSITION, RATE, VELOCITY
from auv_sim import rng
from auv_sim.protocol import Protocol

# A score row: the truth about one vehicle, as magnitudes and then as body-frame vectors.
DISTANCE, DEVIATION, CROSS_TRACK_ERROR, SPEED, WANTED_SPEED, HEADING_ERROR, TILT, SPIN = range(8)
CROSS_TRACK_VECTOR, VELOCITY_ERROR, CURRENT, UP_VECTOR = 8, 11, 14, 17
SCORE_SIZE = 20


class Ending(IntEnum):
    FLYING = 0
    SUCCESS = 1
    COLLISION = 2
    TIMEOUT = 3
    FALLBACK = 4  # through the ROS nodes, another controller took over


def rates(ending: Array) -> dict[str, float | None]:
    """How many episodes there were, and the share that ended in each way."""
    ways = [Ending.SUCCESS, Ending.COLLISION, Ending.TIMEOUT] + [Ending.FALLBACK] * int(Ending.FALLBACK in ending)
    return {"episodes": len(ending), **{f"{way.name.lower()}_rate": float((ending == way).mean()) for way in ways}}


def draw_goals(protocol: Protocol, keys: rng.Keys) -> Array:
    """Uniform over the grid points of the goal box."""
    shares = rng.uniforms(keys, rng.LEG, 4)
    low, high = np.array([protocol.goal_x, protocol.goal_y, protocol.goal_z]).T
    points = np.round((high - low) / protocol.goal_grid) + 1
    goals = low + np.floor(shares[:, :3] * points) * protocol.goal_grid
    goals[:, 1] *= np.where(shares[:, 3] < 0.5, -1, 1)
    return np.asarray(goals)


def headings(state: Array) -> Array:
    x, y, z, w = state[:, ATTITUDE : ATTITUDE + 4].T
    return np.asarray(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))


def draw_references(protocol: Protocol, keys: rng.Keys, state: Array, speed: float) -> Array:
    """The leg of each episode. It is flown through, as the episode ends at the goal's sphere."""
    start = state[:, :3]
    if protocol.station:
        return pack_references(start, start, speed, heading=headings(state))
    return pack_references(start, draw_goals(protocol, keys), speed, end_speed=speed)


def endings(protocol: Protocol, state: Array, scores: Array, time: Array) -> Array:
    """The `Ending` of each episode at this step."""
    out_of_time = time >= protocol.duration - 1e-9
    arrived = scores[:, DISTANCE] < protocol.goal_radius
    success = arrived & out_of_time if protocol.station else arrived
    collision = ~((state[:, 2] >= protocol.z_limits[0]) & (state[:, 2] <= protocol.z_limits[1]))
    timeout = out_of_time * Ending.TIMEOUT
    return np.where(collision, Ending.COLLISION, np.where(success, Ending.SUCCESS, timeout))


@kernel(outputs=1, on_board=False)
def score(scores: Rows, states: Rows, reference: Rows, current: Rows, scales: Row) -> None:
    """Fill `scores` from the true `states`."""
    for i in range(len(scores)):
        out, state, leg = scores[i], states[i], reference[i]
        p, q = vec_at(state, POSITION), quat_at(state, ATTITUDE)
        wanted, miss, tangent = line_of_sight(p, leg, scales)
        velocity, to_end, up = to_world(q, vec_at(state, VELOCITY)), sub(vec_at(leg, END), p), to_body(q, UP)
        out[DISTANCE] = norm(to_end)
        out[DEVIATION] = norm(add_scaled(to_end, tangent, -dot(to_end, tangent)))  # from the infinite line
        out[CROSS_TRACK_ERROR] = norm(miss)
        out[WANTED_SPEED] = norm(wanted)
        out[SPEED] = dot(velocity, wanted) / max(norm(wanted), 1e-9)
        out[HEADING_ERROR] = 0.0 if math.isnan(leg[HEADING]) else wrap_angle(leg[HEADING] - yaw_of(q))
        out[TILT] = math.acos(min(1.0, max(-1.0, up[2])))
        out[SPIN] = norm(vec_at(state, RATE))
        set_vec(out, CROSS_TRACK_VECTOR, to_body(q, miss))
        set_vec(out, VELOCITY_ERROR, to_body(q, sub(wanted, velocity)))
        set_vec(out, CURRENT, to_body(q, vec_at(current[i], 0)))
        set_vec(out, UP_VECTOR, up)
