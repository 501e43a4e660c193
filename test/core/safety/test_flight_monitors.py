"""Each monitor on made-up states. The RexROV 2's scales are 2.6 m, 2 m/s and 1.3 s."""

import math

import numpy as np
import pytest

from auv_core import frames
from auv_core.faults import Fault
from auv_core.guidance.reference import Leg
from auv_core.safety.envelope_monitor import EnvelopeMonitor
from auv_core.safety.flight_monitors import FlightMonitors
from auv_core.safety.oscillation_monitor import OscillationMonitor
from auv_core.safety.progress_monitor import ProgressMonitor

DT = 0.1
LEG = Leg((0.0, 0.0, -20.0), (500.0, 0.0, -20.0), 1.0)
IDLE = np.zeros(6)


def estimate(x=0.0, y=0.0, roll_deg=0.0, surge=0.0, yaw_rate=0.0):
    return [x, y, -20.0, *frames.from_euler(math.radians(roll_deg), 0.0, 0.0), surge, 0.0, 0.0, 0.0, 0.0, yaw_rate]


def first_fault(monitor, state_at, thrust_at=lambda step: IDLE, leg=LEG, seconds=120):
    """The time and the code of the first fault, or None."""
    for step in range(1, round(seconds / DT)):
        if fault := monitor.check(state_at(step * DT), leg, thrust_at(step), DT):
            return step * DT, fault.code
    return None


@pytest.mark.parametrize(
    ("name", "inside", "outside", "text"),
    [("roll_deg", 64, 66, "tilted 66"), ("surge", 3.5, 3.7, "moving at 3.7"), ("yaw_rate", 3.0, 3.2, "turning at 3.2")],
)
def test_the_envelope_has_a_limit_on_tilt_speed_and_turn_rate(rexrov, name, inside, outside, text):
    monitor = EnvelopeMonitor(rexrov)
    assert monitor.check(estimate(**{name: inside})) is None
    fault = monitor.check(estimate(**{name: outside}))
    assert fault.code is Fault.OUTSIDE_ENVELOPE and text in fault.text


@pytest.mark.parametrize(
    ("newtons", "steps_between_reversals", "oscillates"), [(700, 2, True), (500, 2, False), (1500, 20, False)]
)
def test_only_strong_and_quick_reversals_are_oscillation(rexrov, newtons, steps_between_reversals, oscillates):
    def thrust(step):
        return np.eye(6)[3] * newtons * (-1) ** (step // steps_between_reversals)

    found = first_fault(OscillationMonitor(rexrov), lambda _: estimate(), thrust)
    if oscillates:
        assert found[0] < 4 and found[1] is Fault.OSCILLATION
    else:
        assert found is None


def test_spinning_on_is_oscillation_and_a_half_turn_is_not(rexrov):
    assert first_fault(OscillationMonitor(rexrov), lambda _: estimate(yaw_rate=1.0))[1] is Fault.OSCILLATION
    assert first_fault(OscillationMonitor(rexrov), lambda t: estimate(yaw_rate=1.0 if t < math.pi else 0.0)) is None


def test_standing_still_on_a_leg_is_no_progress_after_fifteen_time_scales(rexrov):
    time, code = first_fault(ProgressMonitor(rexrov), lambda _: estimate())
    assert code is Fault.NO_PROGRESS and time == pytest.approx(19.5, abs=0.15)


def test_a_crawl_along_the_leg_and_a_hold_are_no_fault(rexrov):
    assert first_fault(ProgressMonitor(rexrov), lambda t: estimate(x=0.05 * t)) is None
    hold = Leg.hold((0.5, 0.0, -20.0), 0.0, 1.0)
    assert first_fault(ProgressMonitor(rexrov), lambda _: estimate(), leg=hold) is None


def test_leaving_the_leg_counts_from_the_nearest_that_it_has_been(rexrov):
    time, code = first_fault(ProgressMonitor(rexrov), lambda t: estimate(x=t, y=abs(10 - t) + 2))
    assert code is Fault.OFF_TRACK and time == pytest.approx(10 + 2.5 * 2.6, abs=0.15)


def test_a_reset_or_a_new_goal_starts_the_wait_again_and_a_gap_counts_little(rexrov):
    monitors = FlightMonitors(rexrov)

    def stand(seconds, leg):
        return [monitors.check_behaviour(estimate(), leg, IDLE, DT) for _ in range(round(seconds / DT))][-1]

    assert stand(15, LEG) is None
    monitors.reset()
    assert stand(15, LEG) is None
    other = LEG._replace(end=(400.0, 0.0, -20.0))
    assert stand(15, other) is None
    assert monitors.check_behaviour(estimate(), other, IDLE, 60.0) is None
    assert stand(5, other).code is Fault.NO_PROGRESS
