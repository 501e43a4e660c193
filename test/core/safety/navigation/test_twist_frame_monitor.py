import math

import pytest

from auv_core import frames
from auv_core.estimation.odometry import OdometrySample
from auv_core.safety.navigation.twist_frame_monitor import TwistFrameMonitor

NORTH = frames.from_euler(0, 0, math.pi / 2)


@pytest.mark.parametrize(("twist", "mismatch"), [((0.5, 0.0, 0.0), False), ((0.0, 0.5, 0.0), True)])
def test_a_twist_in_the_other_frame_is_diagnosed(twist, mismatch):
    monitor = TwistFrameMonitor(2.6)
    for step in range(100):
        monitor.update(OdometrySample(0.1 * step, 0.1, [0.0, 0.05 * step, -3.0, *NORTH, *twist, 0.0, 0.0, 0.0]))
    assert monitor.mismatch is mismatch
