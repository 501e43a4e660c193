"""The escalation: the other controller, then the way up."""

import pytest

from auv_core.errors import InputError
from auv_core.faults import BEHAVIOUR_FAULTS, Fault, Response
from auv_core.safety.supervision.failed_thrusters import failures_of
from support.supervision import Rig


@pytest.mark.parametrize("code", sorted(BEHAVIOUR_FAULTS - {Fault.SINKING}))
@pytest.mark.parametrize(("first", "second"), [("sac", "pid"), ("pid", "sac")])
def test_each_controller_has_one_try_and_then_the_pid_flies_up(code, first, second):
    rig = Rig(controller=first)
    supervision = rig.supervision
    rig.reports = {first: code}
    assert rig.tick().source == second and supervision.response is None
    rig.reports = {second: code}  # the first, now in shadow, has nothing to report
    output = rig.run(5)
    assert (supervision.response, supervision.response_code, supervision.fallbacks) == (Response.SURFACE, code, 1)
    assert (output.source, output.thrust[0]) == ("pid", -100) and rig.codes == [code, code]


@pytest.mark.parametrize("controller", ["sac", "pid"])
def test_a_vehicle_that_is_sinking_goes_up_at_once(controller):
    rig = Rig(controller=controller)
    rig.reports = {controller: Fault.SINKING}
    assert rig.tick().source == "pid" and rig.supervision.fallbacks == 0
    assert (rig.supervision.response, rig.supervision.response_code) == (Response.SURFACE, Fault.SINKING)


@pytest.mark.parametrize("parameters", [{"controllers": ["pid"]}, {}], ids=["alone", "sac outside its envelope"])
def test_with_no_fit_fallback_it_gives_up_and_the_thrust_goes_on(parameters):
    rig = Rig(controller="pid", **parameters)
    rig.reports = {"pid": Fault.SATURATION, "sac": Fault.OUTSIDE_ENVELOPE}
    assert {rig.tick().source for _ in range(30)} == {"pid"}
    assert (rig.supervision.response_code, rig.supervision.fallbacks) == (Fault.SATURATION, 0)


def test_a_controller_that_has_flown_badly_is_still_good_for_the_way_up():
    rig = Rig(controller="pid")
    rig.reports = {"pid": Fault.OSCILLATION}
    rig.tick()
    assert rig.run(0.5, sac=None).source == "pid"
    assert (rig.supervision.response, rig.supervision.response_code) == (Response.SURFACE, Fault.CONTROLLER_LATE)


def test_thrust_that_is_not_finite_is_refused_even_with_a_behaviour_fault():
    rig = Rig(controller="pid", controllers=["pid"])
    rig.reports = {"pid": Fault.OFF_TRACK}
    assert rig.tick(pid=float("nan")).source == "no_controller"


def test_surfacing_is_no_fallback_and_any_healthy_controller_is_its_last_resort():
    rig = Rig()
    rig.supervision.surface()
    assert (rig.tick().source, rig.supervision.fallbacks) == ("pid", 0)
    assert rig.supervision.response_code is Fault.SURFACE_REQUESTED
    rig.supervision.select("sac")
    assert rig.tick().source == "pid"
    assert rig.run(0.5, pid=None).source == "sac"
    assert rig.tick().source == "pid"
    rig.supervision.arm(rig.now)
    assert (rig.tick().source, rig.supervision.response_code) == ("sac", Fault.NONE)
    rig.supervision.disarm()
    with pytest.raises(InputError, match="not armed"):
        rig.supervision.surface()


def test_arming_again_is_not_undone_by_a_report_that_was_already_on_its_way():
    rig = Rig(controller="pid", controllers=["pid"])
    rig.reports = {"pid": Fault.NO_PROGRESS}
    rig.tick()
    rig.supervision.arm(rig.now)
    rig.run(0.2)
    assert rig.supervision.response is None
    rig.run(0.2)
    assert rig.supervision.response is Response.SURFACE


def test_only_a_controller_that_can_surface_is_armed_outside_its_envelope():
    for controller, blocked in (("sac", True), ("pid", False)):
        rig = Rig(controller=controller, arm=False)
        rig.reports = {controller: Fault.OUTSIDE_ENVELOPE}
        rig.tick()
        assert bool(rig.supervision.arming_blocker(rig.now)) is blocked


def test_a_controller_that_comes_back_late_flies_up_and_not_the_mission():
    rig = Rig()
    assert not any(rig.run(30, sac=None, pid=None).thrust)
    assert rig.supervision.response_code is Fault.NO_CONTROLLER_TIMEOUT
    assert rig.tick().source == "pid" and rig.supervision.surfacing


def test_the_only_controller_flies_up_after_its_restart():
    rig = Rig(controller="pid", controllers=["pid"])
    rig.supervision.on_controller_restart("pid")
    assert not any(rig.supervision.safety_output().thrust)
    assert rig.tick().source == "pid" and rig.supervision.response_code is Fault.RESTART_WITHOUT_FALLBACK


def test_failed_thrusters_are_named_once_and_outlive_a_hand_over_but_not_the_dive():
    rig = Rig()
    supervision = rig.supervision
    supervision.on_failed_thrusters("pid", failures_of([0], []))  # in shadow
    supervision.on_failed_thrusters("sac", failures_of([1, 4], [Fault.THRUSTER_REVERSED]))
    assert [(fault.code, fault.text[:10]) for fault in rig.log] == [
        (Fault.THRUSTER_REVERSED, "thruster 1"),
        (Fault.THRUSTER_DEAD, "thruster 4"),
    ]
    assert rig.run(0.5, sac=None).thrust[4] == -100 and list(supervision.failed_thrusters) == [1, 4]
    supervision.on_failed_thrusters("pid", failures_of([1, 4], []))
    assert rig.codes[2:] == [Fault.CONTROLLER_LATE] and supervision.response is None
    supervision.on_failed_thrusters("pid", failures_of([4], [Fault.THRUSTER_STUCK]))
    assert supervision.response_code is Fault.THRUSTER_STUCK
    supervision.arm(rig.now)
    assert list(supervision.failed_thrusters) == [4]
    supervision.disarm()
    rig.tick()
    supervision.arm(rig.now)
    assert not supervision.failed_thrusters


def test_a_failed_commissioning_refuses_arming_but_not_a_pulse():
    rig = Rig(arm=False)
    rig.supervision.report_commissioning(False)
    assert rig.supervision.arming_blocker(rig.now).code is Fault.COMMISSIONING_FAILED
    rig.supervision.pulse(0, 0.2, 1.0, rig.now)
    assert rig.tick().source == "pulse"
    rig.supervision.report_commissioning(True)
    assert rig.supervision.arming_blocker(rig.now) is None


def test_the_drivers_stop_is_adopted_unless_it_is_older_than_the_release():
    supervision = Rig(arm=False).supervision
    supervision.on_driver_status(1, emergency_stop=True, release=0)
    assert supervision.emergency_stop
    supervision.release_emergency_stop()
    supervision.on_driver_status(1, emergency_stop=True, release=0)
    assert not supervision.emergency_stop


def test_the_time_in_hand_runs_to_the_nearest_deadline():
    rig = Rig()
    supervision = rig.supervision
    rig.tick()
    assert supervision.time_in_hand(rig.now) == pytest.approx(0.2)  # an odometry may come now, and go unanswered
    assert supervision.time_in_hand(rig.now + 0.35) == pytest.approx(0.05)
    rig.tick(pid=None)
    assert supervision.time_in_hand(rig.now + 0.15) == pytest.approx(0.05)
    supervision.disarm()
    assert supervision.time_in_hand(rig.now) == 0
