import math

import pytest

from auv_core import frames
from auv_core.estimation.odometry import OdometrySample
from auv_core.safety.latency_monitor import LatencyMonitor
from auv_core.safety.twist_frame_monitor import TwistFrameMonitor

NORTH = frames.from_euler(0, 0, math.pi / 2)


@pytest.mark.parametrize(("twist", "mismatch"), [((0.5, 0.0, 0.0), False), ((0.0, 0.5, 0.0), True)])
def test_a_twist_in_the_other_frame_is_diagnosed(twist, mismatch):
    monitor = TwistFrameMonitor(2.6)
    for step in range(100):
        monitor.update(OdometrySample(0.1 * step, 0.1, [0.0, 0.05 * step, -3.0, *NORTH, *twist, 0.0, 0.0, 0.0]))
    assert monitor.mismatch is mismatch


def test_latency_ignores_an_offset_between_clocks_but_not_a_growing_one():
    monitor = LatencyMonitor()
    arrivals = [(0.0, 500.0), (0.1, 500.1), (0.2, 501.2)]
    added = [monitor.added_latency(OdometrySample(stamp, 0.1, []), received) for stamp, received in arrivals]
    assert added == pytest.approx([0, 0, 1], abs=0.005)


def test_latency_starts_afresh_when_the_clock_goes_back():
    monitor = LatencyMonitor()
    monitor.added_latency(OdometrySample(100.0, 0.1, []), 500.0)
    assert monitor.added_latency(OdometrySample(1.0, 0.0, []), 500.1) == 0
