"""The heading error e_psi, in radians anticlockwise. V and T are the vehicle's speed and time scales."""

import math

from auv_core.frames import Quat, Vec, clamp, scale, wrap_angle, yaw_of
from auv_core.guidance.reference import HEADING, HEADING_MODE, HeadingMode, heading_error
from auv_core.kernel import Row, jitable
from auv_core.vehicle import dynamics
from auv_pid_baseline.gains import SiGains

_ALONG_TRACK = float(HeadingMode.ALONG_TRACK)
_MAX_HEADING_ERROR = 1.0  # rad; a larger error turns the vehicle no faster, which leaves thrust for the track
_MIN_LEVEL_TANGENT = 0.1  # a leg within about 6 degrees of the vertical, or a hold, gives no heading to follow
_MAX_SIDESLIP = 0.6  # of the top speed sideways; drag then takes a third of the sway thrust
# A vehicle that must turn into the flow does so stern first only if both its bow and its leg point well away from it.
_LEG_PREFERENCE, _ASTERN_BELOW = 1.5, -0.5
_FULL_STEERING_DEMAND = 0.1  # V/T; the steering fades out below this, so that noise does not spin a vehicle at rest


@jitable
def reference_error(
    q: Quat, reference: Row, tangent: Vec, leading_end: float, water_velocity: Vec, sway_speed: float
) -> float:
    """e_psi to the reference's heading. One along the track, or the `tangent` if there is none, yields to sway thrust.

    `leading_end` is 1 to fly bow first, and -1 for stern first.
    `water_velocity` is the desired velocity through the water, and `sway_speed` the vehicle's top speed sideways, both
    in m/s. The vectors are in the world frame.
    """
    is_free = math.isnan(reference[HEADING])
    if not is_free and reference[HEADING_MODE] != _ALONG_TRACK:
        return clamp(heading_error(q, reference), _MAX_HEADING_ERROR)
    yaw = yaw_of(q)
    east, north, _ = scale(tangent, leading_end)
    if (is_free or leading_end < 0.0) and math.hypot(east, north) > _MIN_LEVEL_TANGENT:
        error = wrap_angle(math.atan2(north, east) - yaw)
    else:
        error = 0.0 if is_free else heading_error(q, reference)

    east, north, _ = water_velocity
    water_speed, max_sideslip = math.hypot(east, north), _MAX_SIDESLIP * sway_speed
    if water_speed > max_sideslip:
        to_flow = wrap_angle(math.atan2(north, east) - yaw)
        if math.cos(to_flow) + _LEG_PREFERENCE * math.cos(to_flow - error) < _ASTERN_BELOW:
            to_flow = wrap_angle(to_flow + math.pi)
        error = to_flow + clamp(wrap_angle(error - to_flow), math.asin(max_sideslip / water_speed))
    return clamp(error, _MAX_HEADING_ERROR)


@jitable
def steering_error(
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
