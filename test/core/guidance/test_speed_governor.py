import math

import numpy as np
import pytest

from auv_core import frames
from auv_core.estimation.water_filter import WaterFilter
from auv_core.guidance.reference import SPEED, Leg
from auv_core.guidance.speed_governor import SpeedGovernor
from auv_core.state import ATTITUDE, CURRENT, DELAY

LEG = Leg(frames.ZERO, (50.0, 0.0, 0.0), speed=2.0)


def speed(vehicle, governor=None, leg=LEG, delay=0.15, east_current=0.0, pitch_deg=0.0):
    estimate = WaterFilter(vehicle).output
    estimate[0, [DELAY, CURRENT]] = delay, east_current
    frames.set_quat(estimate[0], ATTITUDE, frames.from_euler(0, math.radians(pitch_deg), 0))
    return (governor or SpeedGovernor(vehicle)).govern(leg.row(), estimate, 0.1)[0, SPEED]


def test_a_longer_delay_and_a_head_current_lower_the_limit_and_a_following_current_does_not_raise_it(bluerov):
    calm = speed(bluerov, delay=0.2)
    assert speed(bluerov, delay=0.4) == pytest.approx(calm / 2)
    assert speed(bluerov, delay=0.2, east_current=-0.3) == pytest.approx(calm - 0.3)
    assert speed(bluerov, delay=0.2, east_current=0.3) == pytest.approx(calm)


def test_a_tilt_cuts_the_speed_at_once_and_it_comes_back_slowly(rexrov):
    governor = SpeedGovernor(rexrov)
    assert speed(rexrov, governor) == LEG.speed
    assert speed(rexrov, governor, pitch_deg=55) == pytest.approx(0.15 * rexrov.speed_scale)
    recovering = np.array([speed(rexrov, governor) for _ in range(60)])
    assert recovering[5] < 0.6 and recovering[-1] == LEG.speed


def test_the_way_up_is_never_slowed(rexrov):
    assert speed(rexrov, leg=LEG._replace(depth_only=True), pitch_deg=55) == LEG.speed
