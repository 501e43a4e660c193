"""Line-of-sight guidance: from a reference and a position to the velocity that the vehicle should have.

The vehicle aims at a point on the leg a look-ahead distance beyond its nearest point. Its speed is the leg's, or less
where it must brake for the leg's end. The velocity of a leg that moves is added. Stored policies were trained on this,
so its constants cannot change for them. L, V and T are the vehicle's length, speed and time scales.
"""

import math

from auv_core.frames import Vec, add_scaled, norm, sub, vec_at
from auv_core.guidance.reference import END, END_SPEED, LEG_VELOCITY, SPEED, project_on_leg
from auv_core.kernel import Row, jitable

FLAT_OUT = 1.5  # V; the highest speed ever asked for, which leaves room for a following current
BRAKING = 0.2  # V/T; the deceleration that stops are planned with, gentle enough to leave thrust for a current
_APPROACH_RATE = 0.8  # 1/T; at which a small distance from the leg, or from its end, decays
_MIN_LOOK_AHEAD = 0.2  # L; so that a slow vehicle does not turn square to the leg for a small error
_TINY = 1e-9  # m; keeps a vehicle that is exactly at its goal from dividing by zero


@jitable
def line_of_sight(position: Vec, reference: Row, scales: Row) -> tuple[Vec, Vec, Vec]:
    """The desired velocity, the cross-track error and the leg's unit tangent, all in the world frame."""
    length_scale, speed_scale, time_scale = vec_at(scales, 0)
    approach_rate = _APPROACH_RATE / time_scale
    deceleration = BRAKING * speed_scale / time_scale
    top_speed = FLAT_OUT * speed_scale
    cross_track_error, tangent, remaining = project_on_leg(position, reference)

    # v = sqrt((v_end + k)^2 + 2 a d) - k brakes at a far from the end, and tends to approach_rate * d near a stop.
    distance = norm(sub(vec_at(reference, END), position))
    knee = deceleration / approach_rate
    arrival = min(reference[END_SPEED], top_speed) + knee
    braking_speed = math.sqrt(arrival * arrival + 2.0 * deceleration * distance) - knee
    speed = min(braking_speed, reference[SPEED], top_speed)

    look_ahead = min(remaining, max(speed / approach_rate, _MIN_LOOK_AHEAD * length_scale))
    aim = add_scaled(cross_track_error, tangent, look_ahead)
    return add_scaled(vec_at(reference, LEG_VELOCITY), aim, speed / max(norm(aim), _TINY)), cross_track_error, tangent
