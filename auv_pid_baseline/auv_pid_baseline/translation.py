"""The translation loop: from the errors of position and velocity to a linear acceleration.

    e_v  = v_d - v
    I'   = ki R(q) e_v
    v_r' = R(q)^T (I + kp e_p) + kd e_v - w x v_r

e_p is the cross-track error and v_d is the desired velocity, both from guidance. The integral I is kept in the world
frame, so that it holds through a turn. The last term keeps the velocity fixed in the world while the body rotates.
L, V and T are the vehicle's length, speed and time scales.
"""

import math

from auv_core.frames import (
    Quat,
    Vec,
    add,
    add_scaled,
    dot,
    limit_norm,
    norm,
    ramp,
    scale,
    set_vec,
    sub,
    to_body,
    to_world,
    vec_at,
)
from auv_core.kernel import Row, jitable
from auv_pid_baseline.gains import SiGains

# The errors are limited, so that a large one does not ask for far more thrust than there is.
_MAX_CROSS_TRACK_ERROR = 0.25  # L; from farther away, the desired velocity brings the vehicle back
_MAX_VELOCITY_ERROR = 0.6  # V

# Anti-windup.
_MAX_INTEGRAL = 0.05  # V/T; it can be this small because the feed-forward carries the steady load
_NEAR_TOP_SPEED = 0.8  # V; a faster demand may be out of reach, so the error along the track is not integrated

# Between these tilts the track is given up for the current's drift, in which the water has nothing to capsize it with.
_DRIFT_FROM, _DRIFT_TO = math.radians(15), math.radians(35)


@jitable
def give_way(
    desired_velocity: Vec, cross_track_error: Vec, current: Vec, tilt: float, holding: float
) -> tuple[Vec, Vec]:
    """The first two, as far as the `tilt` allows, and `holding` a stuck thruster. The track goes before the depth.

    All the vectors are in the world frame.
    """
    level = max(ramp(tilt, _DRIFT_FROM, _DRIFT_TO), holding)
    vertical = level * level
    east, north, up = sub(current, desired_velocity)
    error_east, error_north, error_up = cross_track_error
    velocity = add(desired_velocity, (level * east, level * north, vertical * up))
    return velocity, ((1.0 - level) * error_east, (1.0 - level) * error_north, (1.0 - vertical) * error_up)


@jitable
def velocity_error(desired_velocity: Vec, v: Vec, speed_scale: float) -> Vec:
    """e_v. All three velocities are in m/s in the body frame."""
    return limit_norm(sub(desired_velocity, v), _MAX_VELOCITY_ERROR * speed_scale)


@jitable
def update_integral(
    memory: Row,
    e_v: Vec,
    q: Quat,
    desired_velocity: Vec,
    tangent: Vec,
    dt: float,
    gains: SiGains,
    speed_scale: float,
    time_scale: float,
) -> Vec:
    """Advance the I in `memory` (m/s^2) by `dt` seconds, and return it. The leg's `tangent` is in the world frame."""
    error = to_world(q, e_v)
    if norm(desired_velocity) > _NEAR_TOP_SPEED * speed_scale:
        error = add_scaled(error, tangent, -dot(error, tangent))
    integral = add_scaled(vec_at(memory, 0), error, gains.ki * dt)
    integral = limit_norm(integral, _MAX_INTEGRAL * speed_scale / time_scale)
    set_vec(memory, 0, integral)
    return integral


@jitable
def feedback(
    cross_track_error: Vec, e_v: Vec, integral: Vec, q: Quat, gains: SiGains, length_scale: float
) -> tuple[Vec, Vec, Vec]:
    """The P, I and D terms of v_r' (m/s^2, body frame). `cross_track_error` and `integral` are in the world frame."""
    e_p = limit_norm(cross_track_error, _MAX_CROSS_TRACK_ERROR * length_scale)
    return to_body(q, scale(e_p, gains.kp)), to_body(q, integral), scale(e_v, gains.kd)
