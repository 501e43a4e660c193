"""The supervisor's logic on a clock that the tests turn. test/runtime has them through ROS."""

import contextlib
import math

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from auv_core.errors import InputError
from auv_core.faults import Fault, Response
from auv_core.safety.navigation.covariance_monitor import Variances
from support.supervision import Rig

NAMES = st.sampled_from(["sac", "pid"])


def test_a_requested_switch_blends_over_one_second():
    rig = Rig()
    rig.supervision.arbiter.select("pid", blend=True)
    assert [rig.tick().thrust[0] for _ in range(12)] == pytest.approx([*np.linspace(80, -100, 10), -100, -100])
    assert rig.supervision.fallbacks == 0


@pytest.mark.parametrize(("wrong", "ticks"), [(math.nan, 1), (math.inf, 1), (None, 3)])
def test_a_takeover_is_immediate_unblended_and_lasting(wrong, ticks):
    rig = Rig()
    answers = [rig.tick(sac=wrong) for _ in range(ticks)]
    assert (answers[-1].source, answers[-1].thrust[0]) == ("pid", -100)
    assert rig.tick().source == "pid" and rig.supervision.fallbacks == 1
    assert rig.supervision.last_fault.text.endswith("pid took over")


def test_with_no_controller_it_sends_zero_and_then_disarms_if_that_is_chosen():
    rig = Rig(on_controller_loss="disarm")
    answers = [rig.tick(None, None) for _ in range(26)]
    assert answers[2].source == "no_controller" and not any(answers[2].thrust)
    assert not rig.supervision.armed and rig.tick().source == "disarmed"


def test_a_response_only_gets_more_severe():
    rig = Rig(on_abort="surface", on_heartbeat_loss="hold", heartbeat_timeout=0.2)
    rig.supervision.on_heartbeat(rig.now)
    rig.supervision.on_abort(True)
    assert [rig.tick() and rig.supervision.response for _ in range(5)] == [Response.SURFACE] * 5
    with pytest.raises(InputError, match="abort input"):
        rig.supervision.arm(rig.now)
    rig.supervision.on_abort(False)
    rig.supervision.arm(rig.now)
    assert rig.tick().source == "sac" and rig.supervision.response is None


def test_odometry_may_be_silent_for_its_timeout_and_no_longer():
    rig = Rig()
    rig.tick()
    rig.supervision.check_deadlines(rig.now + 0.4)
    assert rig.supervision.safety_output() is None
    rig.supervision.odometry.on_refused("it holds NaN")
    rig.supervision.check_deadlines(rig.now + 0.41)
    assert rig.supervision.safety_output().source == "no_odometry"
    assert rig.supervision.last_fault == (Fault.ODOMETRY_LOST, "no usable odometry: it holds NaN")
    assert rig.tick().source == "sac" and rig.supervision.fallbacks == 0


def test_a_controller_may_take_its_timeout_and_no_longer():
    rig = Rig()
    rig.tick(sac=None)
    rig.supervision.check_deadlines(rig.now + 0.19)
    assert rig.supervision.fallbacks == 0
    rig.supervision.check_deadlines(rig.now + 0.21)
    assert rig.supervision.arbiter.active == "pid" and rig.supervision.last_fault.code is Fault.CONTROLLER_LATE


def test_time_for_which_the_supervisor_was_held_up_is_not_counted_against_a_controller():
    rig = Rig()
    rig.tick(sac=None)
    rig.supervision.arbiter.extend_deadlines(0.18, rig.now + 0.25)
    for later in (0.25, 0.251, 0.37):
        rig.supervision.check_deadlines(rig.now + later)
    assert rig.supervision.fallbacks == 0
    rig.supervision.check_deadlines(rig.now + 0.39)
    assert rig.supervision.fallbacks == 1


def test_each_of_three_outages_is_one_fault():
    rig = Rig()
    for _ in range(3):
        assert [rig.tick(math.nan, math.nan).source for _ in range(5)] == ["no_controller"] * 5
        assert rig.tick().source == "sac"
    assert (rig.supervision.fault_count, rig.supervision.last_fault.code) == (3, Fault.NO_CONTROLLER)


@pytest.mark.parametrize(
    ("parameters", "fault", "ticks"),
    [({"dive_timeout": 3}, Fault.DIVE_TIMEOUT, 30), ({"heartbeat_timeout": 2}, Fault.HEARTBEAT_LOST, 20)],
)
def test_the_dive_and_the_heartbeat_time_out_on_time(parameters, fault, ticks):
    rig = Rig(**parameters)
    rig.supervision.on_heartbeat(rig.now)
    responses = [rig.tick() and rig.supervision.response for _ in range(ticks)]
    assert responses == [None] * (ticks - 1) + [Response.SURFACE] and rig.supervision.last_fault.code is fault


def test_a_pulse_ends_by_itself():
    rig = Rig()
    rig.supervision.disarm()
    rig.supervision.pulse(2, -0.25, 0.3, rig.now)
    assert [rig.tick().thrust[2] for _ in range(4)] == [-385, -385, 0, 0]


def test_navigation_is_trusted_again_only_well_under_its_limit():
    rig = Rig()
    lost = [
        rig.tick(variances=Variances(velocity=sigma**2)) and rig.supervision.depth_only
        for sigma in (0.48, 0.52, 0.48, 0.38)
    ]
    assert lost == [False, True, True, False] and rig.supervision.fault_count == 1


class AnyEvents(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.rig = Rig()
        self.supervision, self.heard, self.stamp = self.rig.supervision, self.rig.now, self.rig.now

    @rule(step=st.sampled_from([0.1, 0.005, 3.0, -50.0]), sigma=st.sampled_from([0.0, 9.0, math.inf]))
    def odometry(self, step, sigma):
        stamp = self.rig.stamp = self.rig.stamp + step
        self.rig.odometry(max(step, 0.0), Variances(position=sigma**2))
        if not self.supervision.odometry.refusal:
            self.stamp, self.heard = stamp, self.rig.now
        self.check()

    @rule(
        name=NAMES, thrust=st.lists(st.floats() | st.just(1e5), min_size=5, max_size=7), age=st.sampled_from([0, 0, 9])
    )
    def command(self, name, thrust, age):
        self.supervision.arbiter.on_command(name, self.stamp - age, thrust, None)
        self.check()

    @rule(seconds=st.sampled_from([0.04, 0.3, 2.5]))
    def wait(self, seconds):
        self.rig.now += seconds
        self.supervision.check_deadlines(self.rig.now)
        self.check()

    @rule(
        act=st.sampled_from(["arm", "arm", "disarm", "stop", "release", "select", "restart", "pulse", "up"]), name=NAMES
    )
    def operate(self, act, name):
        supervision, now = self.supervision, self.rig.now
        with contextlib.suppress(InputError):
            {
                "arm": lambda: supervision.arm(now),
                "disarm": supervision.disarm,
                "stop": supervision.latch_emergency_stop,
                "release": supervision.release_emergency_stop,
                "up": supervision.surface,
                "select": lambda: supervision.select(name),
                "restart": lambda: supervision.on_controller_restart(name),
                "pulse": lambda: supervision.pulse(0, 0.25, 1.0, now),
            }[act]()
        self.check()

    @rule(limit=st.floats(0.1, 1), disabled=st.lists(st.integers(0, 5), max_size=3))
    def configure(self, limit, disabled):
        self.supervision.configure(
            self.supervision.parameters.model_copy(update={"thrust_limit": limit, "disabled_thrusters": disabled})
        )

    def check(self):
        supervision, output = self.supervision, self.supervision.answer()
        unsafe = supervision.emergency_stop or not supervision.driving or self.rig.now - self.heard > 0.4 + 1e-9
        if unsafe:
            assert not any(supervision.safety_output().thrust)
        if output:
            thrust = np.array(output.thrust)
            assert thrust.shape == (6,) and np.abs(thrust).max() <= 1540 * supervision.parameters.thrust_limit + 1e-9
            assert not thrust[supervision.parameters.disabled_thrusters].any()
            assert not (unsafe and thrust.any())
            assert abs(output.stamp - self.stamp) <= 0.4


TestAnyEvents = AnyEvents.TestCase
TestAnyEvents.settings = settings(max_examples=100, stateful_step_count=40)
