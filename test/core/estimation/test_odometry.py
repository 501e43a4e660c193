import math

import numpy as np
import pytest

from auv_core import frames
from auv_core.estimation.odometry import OdometryGate

NORTH = frames.from_euler(0, 0, math.pi / 2)
STATE = [1.0, 2.0, -3.0, *NORTH, 0.5, 0.0, 0.0, 0.0, 0.0, 0.1]


def steps(stamps):
    gate = OdometryGate()
    return [
        sample and round(sample.dt, 6) for sample in (gate.accept(each, "odom", "base_link", STATE) for each in stamps)
    ]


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
    assert why in gate.refusal


def test_duplicates_and_stragglers_are_dropped():
    assert steps([10.0, 10.1, 10.1, 10.3, 10.2, 10.4]) == [0, 0.1, None, 0.2, None, 0.1]
    assert steps([10.0] * 6) == [0, *[None] * 5]


def test_a_clock_that_goes_back_starts_afresh_and_never_gives_a_negative_step():
    assert steps([100.0, 100.1, 0.1, 0.2]) == [0, 0.1, 0, 0.1]
    assert steps([100.0, 99.0, 99.1, 99.2, 99.3]) == [0, None, None, 0, 0.1]


def test_the_twist_is_taken_in_the_frame_that_is_set():
    def velocity(twist, state=STATE):
        return OdometryGate(twist_frame=twist).accept(1.0, "odom", "", state).state[7:10]

    assert velocity("body") == [0.5, 0, 0]
    np.testing.assert_allclose(velocity("world"), [0, -0.5, 0], atol=1e-12)
    assert np.isnan(velocity("none")).all() and np.isnan(velocity("body", [*STATE[:7], *[0.0] * 6])).all()
