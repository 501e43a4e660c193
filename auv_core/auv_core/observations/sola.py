"""The state of Sola et al. 2022: raw values in the world frame, in metres and radians."""

import math

from auv_core.frames import norm, quat_at, set_vec, sub, to_euler, to_world, vec_at, wrap_angle
from auv_core.guidance.reference import END
from auv_core.kernel import Row, Rows, kernel
from auv_core.state import ATTITUDE, POSITION, RATE, VELOCITY

# In the order in which `fill` writes them, before `paper_last_action`.
WIDTHS = {
    "paper_position": 3,
    "paper_angles": 3,
    "paper_velocity": 3,
    "paper_rate": 3,
    "paper_pitch_error": 1,
    "paper_yaw_error": 1,
    "paper_goal_error": 3,
    "paper_goal_ahead": 4,  # the last two alone, turned into the frame of the heading and scaled
}
_FIXED = sum(WIDTHS.values())


@kernel(outputs=1)
def fill(features: Rows, states: Rows, reference: Rows, thrust: Rows, limits: Rows, scales: Row) -> None:
    for i in range(len(features)):
        out, state, last = features[i], states[i], thrust[i]
        p, q = vec_at(state, POSITION), quat_at(state, ATTITUDE)
        angles, error = to_euler(q), sub(vec_at(reference[i], END), p)
        distance, level = norm(error), math.hypot(error[0], error[1])
        bearing = wrap_angle(math.atan2(error[1], error[0]) - angles[2])
        set_vec(out, 0, p)
        set_vec(out, 3, angles)
        set_vec(out, 6, to_world(q, vec_at(state, VELOCITY)))
        set_vec(out, 9, to_world(q, vec_at(state, RATE)))
        out[12] = wrap_angle(-math.atan2(error[2], distance) - angles[1])  # over the slant distance, as they coded it
        out[13] = bearing
        set_vec(out, 14, error)
        unit = 2.0 / (distance + 0.3 * scales[0])
        set_vec(out, 17, (unit * level * math.cos(bearing), unit * level * math.sin(bearing), unit * error[2]))
        out[20] = 3.0 * distance / (distance + 2.0 * scales[0]) - 1.5
        for j in range(len(last)):
            share = last[j] / (limits[1][j] if last[j] < 0.0 else limits[0][j])
            out[_FIXED + j] = 0.5 + 0.5 * math.copysign(math.sqrt(abs(share)), share)
