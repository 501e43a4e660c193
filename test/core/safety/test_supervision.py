"""The supervisor's rules under any order of events. test/nodes has them through ROS."""

import contextlib
import math

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from auv_core.errors import InputError
from auv_core.safety.parameters import SupervisorParameters
from auv_core.safety.supervision import Supervision
from auv_core.vehicle.loading import load_vehicle

VEHICLE = load_vehicle("rexrov2")
NAMES = st.sampled_from(["sac", "pid"])


class Rig:
    def __init__(self, **rules):
        self.rules = Supervision(
            VEHICLE, SupervisorParameters(controller="sac", require_driver=False, **rules), lambda _: None
        )
        self.rules.arbiter.candidates["sac"].fallback, self.rules.arbiter.candidates["pid"].fallback = "pid", "sac"
        self.now = 0.0
        self.tick()
        self.rules.arm(self.now)

    def tick(self, sac=100.0, pid=-100.0, sigma=0.0):
        """One odometry period. Returns the answer, or else the safety zero."""
        self.now += 0.1
        self.rules.odometry(self.now, self.now, sigma, 0.0)
        for name, thrust in (("sac", sac), ("pid", pid)):
            if thrust is not None:
                self.rules.arbiter.command(name, self.now, [thrust] * 6, "")
        self.rules.watch(self.now + 0.05, "")
        return self.rules.answer() or self.rules.safety_zero()


def test_a_requested_switch_blends_over_one_second():
    rig = Rig()
    rig.rules.arbiter.select("pid", blend=True)
    np.testing.assert_allclose([rig.tick().thrust[0] for _ in range(12)], [*np.linspace(80, -100, 10), -100, -100])
    assert rig.rules.fallbacks == 0


@pytest.mark.parametrize(("wrong", "ticks"), [(math.nan, 1), (math.inf, 1), (None, 3)])
def test_a_takeover_is_immediate_unblended_and_lasting(wrong, ticks):
    rig = Rig()
    answers = [rig.tick(sac=wrong) for _ in range(ticks)]
    assert (answers[-1].source, answers[-1].thrust[0]) == ("pid", -100)
    assert rig.tick().source == "pid" and rig.rules.fallbacks == 1
    assert rig.rules.last_fault.endswith("pid took over")


def test_with_no_controller_it_sends_zero_and_then_disarms():
    rig = Rig()
    answers = [rig.tick(None, None) for _ in range(26)]
    assert answers[2].source == "no_controller" and not any(answers[2].thrust)
    assert not rig.rules.armed and rig.tick().source == "disarmed"


def test_a_response_only_gets_more_severe():
    rig = Rig(on_abort="surface", on_heartbeat_loss="hold", heartbeat_timeout=0.2)
    rig.rules.heartbeat(rig.now)
    rig.rules.abort(True)
    assert [rig.tick() and rig.rules.response for _ in range(5)] == ["surface"] * 5
    with pytest.raises(InputError, match="abort input"):
        rig.rules.arm(rig.now)
    rig.rules.abort(False)
    rig.rules.arm(rig.now)
    assert rig.tick().source == "sac" and rig.rules.response == ""


class AnyEvents(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.rig = Rig()
        self.rules, self.heard, self.stamp = self.rig.rules, self.rig.now, self.rig.now

    @rule(step=st.sampled_from([0.1, 0.005, 3.0, -50.0]), sigma=st.sampled_from([0.0, 9.0, math.inf]))
    def odometry(self, step, sigma):
        self.stamp, self.heard = self.stamp + step, self.rig.now
        self.rules.odometry(self.stamp, self.rig.now, sigma, 0.0)
        self.check()

    @rule(
        name=NAMES, thrust=st.lists(st.floats() | st.just(1e5), min_size=5, max_size=7), age=st.sampled_from([0, 0, 9])
    )
    def command(self, name, thrust, age):
        self.rules.arbiter.command(name, self.stamp - age, thrust, "")
        self.check()

    @rule(seconds=st.sampled_from([0.04, 0.3, 2.5]))
    def wait(self, seconds):
        self.rig.now += seconds
        self.rules.watch(self.rig.now, "")
        self.check()

    @rule(act=st.sampled_from(["arm", "arm", "disarm", "stop", "release", "select", "restart", "pulse"]), name=NAMES)
    def operate(self, act, name):
        rules, now = self.rules, self.rig.now
        with contextlib.suppress(InputError):
            {
                "arm": lambda: rules.arm(now),
                "disarm": rules.disarm,
                "stop": rules.stop,
                "release": lambda: setattr(rules, "emergency_stop", False),
                "select": lambda: rules.arbiter.select(name, blend=True),
                "restart": lambda: rules.controller_restarted(name),
                "pulse": lambda: rules.pulse(0, 0.25, 1.0, now),
            }[act]()
        self.check()

    @rule(limit=st.floats(0.1, 1), disabled=st.lists(st.integers(0, 5), max_size=3))
    def configure(self, limit, disabled):
        self.rules.configure(
            self.rules.rules.model_copy(update={"thrust_limit": limit, "disabled_thrusters": disabled})
        )

    def check(self):
        rules, output = self.rules, self.rules.answer()
        unsafe = rules.emergency_stop or not rules.driving or self.rig.now - self.heard > 0.4 + 1e-9
        if unsafe:
            assert not any(rules.safety_zero().thrust)
        if output:
            thrust = np.array(output.thrust)
            assert thrust.shape == (6,) and np.abs(thrust).max() <= 1540 * rules.rules.thrust_limit + 1e-9
            assert not thrust[rules.rules.disabled_thrusters].any()
            assert not (unsafe and thrust.any())
            assert abs(output.stamp - self.stamp) <= 0.4


TestAnyEvents = AnyEvents.TestCase
TestAnyEvents.settings = settings(max_examples=100, stateful_step_count=40)
