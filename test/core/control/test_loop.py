"""When the control loop filters, when it lets a law decide, and what it gives that law."""

import math
from typing import NamedTuple

import numpy as np
import pytest

from auv_core.control.loop import ControlLoop
from auv_core.guidance.reference import REFERENCE_SIZE
from auv_core.state import ESTIMATE_SIZE, VELOCITY

REFERENCE = np.zeros((1, REFERENCE_SIZE))
IDLE = np.zeros((1, 6))


class Call(NamedTuple):
    state: np.ndarray
    dt: float


class RecordingLaw:
    """It has only what a user's law must have. Its thrust is the number of its decisions, unless one is given."""

    def __init__(self, period=0.0, filtered=True, thrust=None):
        self.period = period
        self.filtered = filtered
        self.calls = []
        self.resets = 0
        self._thrust = thrust

    def reset(self):
        self.resets += 1

    def act(self, state, reference, applied, dt):
        self.calls.append(Call(state.copy(), dt))
        return np.full(applied.shape, float(len(self.calls))) if self._thrust is None else np.array([self._thrust])


def raw_law(period):
    law = RecordingLaw(period, filtered=False)
    law.estimator_kind = "raw"
    return law


def pose_at(x):
    """Level odometry with no twist."""
    return np.array([[x, 0, -20, 0, 0, 0, 1, *[math.nan] * 6]])


def run(loop, intervals, speed=0.0):
    """The first thruster's command after each odometry, which come at those intervals."""
    commands = []
    for time, dt in zip(np.cumsum(intervals), intervals, strict=True):
        loop.observe(pose_at(speed * time), IDLE, dt)
        commands.append(loop.act(REFERENCE, IDLE)[0, 0])
        loop.detect_faults()
    return commands


def test_the_thrust_is_held_between_decisions_and_the_law_is_told_the_time_since_the_last(rexrov):
    law = RecordingLaw(period=0.3)
    assert run(ControlLoop(rexrov, law), [0.0] + [0.1] * 6) == [1, 1, 1, 2, 2, 2, 3]
    assert [call.dt for call in law.calls] == pytest.approx([0, 0.3, 0.3])


def test_a_long_gap_is_not_made_up_for_by_a_burst_of_decisions(rexrov):
    assert run(ControlLoop(rexrov, RecordingLaw(period=0.4)), [0.0, 5.0, 0.1, 0.1, 0.1]) == [1, 2, 2, 3, 3]


def test_a_fresh_start_decides_at_once(rexrov):
    assert run(ControlLoop(rexrov, RecordingLaw(period=1.0)), [0.0, 0.1, 0.0]) == [1, 1, 2]


def test_thrust_is_clipped_but_an_infinite_one_is_passed_on_as_a_fault(rexrov):
    loop = ControlLoop(rexrov, RecordingLaw(thrust=[1e6, -1e6, math.inf, -math.inf, math.nan, 5.0]))
    run(loop, [0.0])
    np.testing.assert_array_equal(loop.thrust[0], [1540, -1540, math.nan, math.nan, math.nan, 5])


def test_a_filtered_law_gets_the_estimate_and_any_other_the_measurement(rexrov):
    filtered, unfiltered = RecordingLaw(), RecordingLaw(filtered=False)
    for law in (filtered, unfiltered):
        run(ControlLoop(rexrov, law), [0.0, 0.1], speed=1.0)
    assert filtered.calls[-1].state.shape == (1, ESTIMATE_SIZE) and np.isfinite(filtered.calls[-1].state).all()
    np.testing.assert_array_equal(unfiltered.calls[-1].state, pose_at(0.1))


def test_a_laws_own_estimator_sees_only_the_odometry_at_its_decisions(rexrov):
    law = raw_law(period=0.2)
    loop = ControlLoop(rexrov, law)
    for x, dt in ((0.0, 0.0), (50.0, 0.1), (0.4, 0.1)):
        loop.observe(pose_at(x), IDLE, dt)
        loop.act(REFERENCE, IDLE)
    assert law.calls[-1].state[0, VELOCITY] == pytest.approx(2.0)


def test_a_new_law_keeps_the_estimator_unless_it_reads_another_kind(rexrov):
    loop = ControlLoop(rexrov, raw_law(period=0.0))
    run(loop, [0.0, 0.1], speed=3.0)
    loop.law = raw_law(period=0.0)
    assert loop.law_input[0, VELOCITY] == pytest.approx(3.0)
    loop.law = RecordingLaw()
    assert loop.law_input[0, VELOCITY] == 0


def test_the_monitors_get_an_estimate_whatever_the_law_reads(rexrov):
    estimate = ControlLoop(rexrov, RecordingLaw(filtered=False)).observe(pose_at(0.0), IDLE, 0.0)
    assert estimate.shape == (1, ESTIMATE_SIZE) and np.isfinite(estimate).all() and estimate[0, 2] == -20


def test_restart_moves_only_those_vehicles_estimates_and_the_next_act_decides(rexrov):
    loop, idle = ControlLoop(rexrov, RecordingLaw(period=1.0), 2), np.zeros((2, 6))
    references = REFERENCE.repeat(2, axis=0)
    for dt in (0.0, 0.1):
        loop.observe(np.repeat(pose_at(0.0), 2, axis=0), idle, dt)
        loop.act(references, idle)
    loop.restart(np.array([False, True]), np.repeat(pose_at(90.0), 2, axis=0))
    assert loop.law_input[:, 0] == pytest.approx([0, 90], abs=0.01)
    assert (loop.act(references, idle) == 2).all()


def test_idle_resets_the_law(rexrov):
    law = RecordingLaw()
    ControlLoop(rexrov, law).idle()
    assert law.resets == 1
