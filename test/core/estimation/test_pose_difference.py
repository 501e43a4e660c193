import math

import numpy as np
import pytest

from auv_core.estimation.pose_difference import PoseDifference
from auv_core.frames import from_euler

UNKNOWN = (math.nan,) * 6


def odometry(north, yaw, twist=UNKNOWN):
    return np.array([[0.0, north, -5.0, *from_euler(0.0, 0.0, yaw), *twist]])


def test_the_twist_is_the_mean_since_the_last_pose_in_the_body_frame():
    difference = PoseDifference(1)
    assert np.isnan(difference.twist(odometry(0.0, math.pi / 2 - 0.04), 0.1)).all()
    assert np.isnan(difference.twist(np.full((1, 13), np.nan), 0.1)).all()  # lost
    assert difference.twist(odometry(0.1, math.pi / 2), 0.1)[0] == pytest.approx([0.5, 0, 0, 0, 0, 0.2])
    assert difference.in_use.all()


def test_what_was_measured_is_kept():
    difference, rate_only = PoseDifference(1), (math.nan,) * 3 + (0.1, 0.2, 0.3)
    difference.twist(odometry(0.0, 0.0, rate_only), 0.1)
    assert difference.twist(odometry(0.1, 0.0, rate_only), 0.1)[0] == pytest.approx([0, 1, 0, 0.1, 0.2, 0.3])
    assert difference.in_use[0].tolist() == [True] * 3 + [False] * 3
