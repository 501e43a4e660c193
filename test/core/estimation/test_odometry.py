import math

import numpy as np
import pytest

from auv_core import frames
from auv_core.estimation.odometry import OdometryGate, OdometrySample
from auv_core.safety.latency_monitor import LatencyMonitor
from auv_core.safety.twist_frame_monitor import TwistFrameMonitor

NORTH = frames.from_euler(0, 0, math.pi / 2)
STATE = [1.0, 2.0, -3.0, *NORTH, 0.5, 0.0, 0.0, 0.0, 0.0, 0.1]


def steps(stamps):
    gate = OdometryGate()
    return [fix and round(fix.dt, 6) for fix in (gate.accept(each, "odom", "base_link", STATE) for each in stamps)]


@pytest.mark.parametrize(
    ("frame", "child", "state", "why"),
    [
        ("map", "base_link", STATE, "frame is 'map'"),
        ("odom", "base_link_frd", STATE, "child frame"),
        ("odom", "", [math.nan, *STATE[1:]], "NaN"),
        ("odom", "", [*STATE[:12], math.inf], "NaN or infinity"),
        ("odom", "", [*STATE[:3], 0, 0, 0, 0, *STATE[7:]], "quaternion"),
        ("odom", "", [*STATE[:7], -1250.0, *STATE[8:]], "impossibly large"),
    ],
)
def test_unusable_odometry_is_refused_with_the_reason(frame, child, state, why):
    gate = OdometryGate()
    assert gate.accept(1.0, frame, child, state) is None
    assert why in gate.problem


def test_duplicates_and_stragglers_are_dropped():
    assert steps([10.0, 10.1, 10.1, 10.3, 10.2, 10.4]) == [0, 0.1, None, 0.2, None, 0.1]
    assert steps([10.0] * 6) == [0, *[None] * 5]


def test_a_clock_that_goes_back_starts_afresh_and_never_gives_a_negative_step():
    assert steps([100.0, 100.1, 0.1, 0.2]) == [0, 0.1, 0, 0.1]
    assert steps([100.0, 99.0, 99.1, 99.2, 99.3]) == [0, None, None, 0, 0.1]


def test_the_twist_is_taken_in_the_frame_that_is_set():
    def velocity(twist, state=STATE):
        return OdometryGate(twist=twist).accept(1.0, "odom", "", state).state[7:10]

    assert velocity("body") == [0.5, 0, 0]
    np.testing.assert_allclose(velocity("world"), [0, -0.5, 0], atol=1e-12)
    assert np.isnan(velocity("none")).all() and np.isnan(velocity("body", [*STATE[:7], *[0.0] * 6])).all()


@pytest.mark.parametrize(("twist", "mismatch"), [((0.5, 0.0, 0.0), False), ((0.0, 0.5, 0.0), True)])
def test_a_twist_in_the_other_frame_is_diagnosed(twist, mismatch):
    watch = TwistFrameMonitor(2.6)
    for step in range(100):
        watch.update(OdometrySample(0.1 * step, 0.1, [0.0, 0.05 * step, -3.0, *NORTH, *twist, 0.0, 0.0, 0.0]))
    assert watch.mismatch is mismatch


def test_lag_ignores_an_offset_between_clocks_but_not_a_growing_one():
    watch = LatencyMonitor()
    assert [
        round(watch.lag(OdometrySample(t, 0.1, []), 500 + t + late), 2) for t, late in ((0, 0), (0.1, 0), (0.2, 1))
    ] == [
        0,
        0,
        1,
    ]
