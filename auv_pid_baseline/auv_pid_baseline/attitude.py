"""The attitude loop: PD control that keeps the vehicle level and turns it to its heading.

    r  = w . up
    w' = level_kp (z x up) - level_kd (w - r up) + (heading_kp e_psi - heading_kd r) up

`up` is the world's vertical in the body frame, z is the body's own vertical, r is the rate of turn about `up`, and
e_psi is the heading error. No roll or pitch angle appears, so the loop works from any attitude.
V and T are the vehicle's speed and time scales.
"""

import math

from auv_core.frames import UP, Quat, Vec, add_scaled, clamp, cross, dot, limit_norm, scale, sub, wrap_angle, yaw_of
from auv_core.guidance.reference import HEADING, heading_error
from auv_core.kernel import Row, jitable
from auv_core.vehicle import dynamics
from auv_pid_baseline.gains import SiGains

_MAX_HEADING_ERROR = 1.0  # rad; a larger error turns the vehicle no faster, which leaves thrust for the track
_MIN_LEVEL_TANGENT = 0.1  # a leg within about 6 degrees of the vertical, or a hold, gives no heading to follow
_FULL_STEERING_DEMAND = 0.1  # V/T; the steering fades out below this, so that noise does not spin a vehicle at rest
_INVERTED_GAIN = 1e6  # stretches the tilt error to unit length, with no division by zero when exactly upside down


@jitable
def reference_heading_error(q: Quat, reference: Row, tangent: Vec) -> float:
    """e_psi (rad) to the reference's heading or, if it has none, to the leg's unit `tangent` (world frame)."""
    east, north, _ = tangent
    if not math.isnan(reference[HEADING]):
        error = heading_error(q, reference)
    elif math.hypot(east, north) > _MIN_LEVEL_TANGENT:
        error = wrap_angle(math.atan2(north, east) - yaw_of(q))
    else:
        error = 0.0
    return clamp(error, _MAX_HEADING_ERROR)


@jitable
def steering_heading_error(
    desired_velocity: Vec,
    v_dot: Vec,
    feed_forward: Vec,
    model: Row,
    gains: SiGains,
    speed_scale: float,
    time_scale: float,
) -> float:
    """e_psi (rad) for a vehicle with no sway thrust, which can go sideways only by turning that way.

    The desired velocity (m/s), the desired acceleration (m/s^2) and the feed-forward (N) are in the body frame.
    """
    surge_demand = gains.kd * desired_velocity[0]
    sway_demand = v_dot[1] + feed_forward[1] * model[dynamics.INVERSE_SWAY_MASS]
    fade = min(1.0, math.hypot(surge_demand, sway_demand) * time_scale / (_FULL_STEERING_DEMAND * speed_scale))
    return fade * clamp(math.atan2(sway_demand, surge_demand), _MAX_HEADING_ERROR)


@jitable
def angular_acceleration(e_psi: float, up: Vec, w: Vec, gains: SiGains) -> Vec:
    """The desired w' (rad/s^2), from the heading error (rad) and the rate (rad/s). Vectors are in the body frame."""
    r = dot(w, up)
    tilt_error = _tilt_error(up)
    tilt_rate_error = sub(scale(up, r), w)
    levelling = add_scaled(scale(tilt_error, gains.level_kp), tilt_rate_error, gains.level_kd)
    return add_scaled(levelling, up, gains.heading_kp * e_psi - gains.heading_kd * r)


@jitable
def _tilt_error(up: Vec) -> Vec:
    """z x up: the axis that rights the vehicle. Its length is the sine of the tilt, and stays at 1 past 90 degrees."""
    error = cross(UP, up)
    if up[2] > 0.0:
        return error
    return limit_norm(scale(error, _INVERTED_GAIN), 1.0)
