"""Each node a process, over DDS, in real time. The odometry is best-effort here, reliable elsewhere."""

import copy
import math
import random
import signal
import time

import numpy as np
import pytest

from auv_core.errors import InputError
from auv_core.faults import Fault
from auv_interfaces.action import FollowWaypoints
from auv_interfaces.msg import ControllerCommand
from auv_runtime.ros import conversions
from support.composed import transition

pytestmark = pytest.mark.realtime
Result = FollowWaypoints.Result
KILL_OR_FREEZE = pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP], ids=["kill", "stop"])


def revive(rig, name, how):
    rig.start(name) if how == signal.SIGKILL else rig.signal(name, signal.SIGCONT)


def sources(rig):
    return {command.source for command in rig.commands}


def test_lifecycle_action_and_live_parameter_across_processes(apart):
    feedback = []
    result = apart.full_thrust(feedback.append)
    apart.change("pid_controller", kd=2)
    assert apart.client.read_parameters("pid_controller")["kd"] == 2
    assert not transition(apart.client, "sac_controller", "configure")
    assert transition(apart.client, "sac_controller", "deactivate")
    assert apart.wait(1, lambda: "pid" in sources(apart))
    assert transition(apart.client, "sac_controller", "activate")
    assert apart.wait(3, lambda: len(feedback) > 4) and feedback[-1].distance < feedback[0].distance
    apart.handle.cancel_goal_async()
    assert apart.wait(2, result.done) and result.result().result.error_code == Result.CANCELED
    assert apart.status.controller == "pid"


@KILL_OR_FREEZE
@pytest.mark.parametrize(("victim", "heir"), [("sac", "pid"), ("pid", "sac")])
def test_a_lost_controller_is_replaced_and_rejoins_in_shadow(apart, how, victim, heir):
    apart.change("supervisor", controller=victim)
    result = apart.full_thrust()
    lost = apart.signal(f"{victim}_controller", how)
    assert apart.wait(1, lambda: heir in sources(apart))
    assert time.monotonic() - lost < 0.1 + 0.2 + 0.3  # the next odometry, the deadline, three periods
    assert apart.wait(1, lambda: "late or dead" in apart.status.last_fault)
    revive(apart, f"{victim}_controller", how)
    apart.commands.clear()
    answers = []
    listener = apart.client.create_subscription(ControllerCommand, f"{victim}_controller/command", answers.append, 1)
    assert apart.wait(20, lambda: len(answers) > 10)
    apart.client.destroy_subscription(listener)
    assert sources(apart) == {heir} and not result.done() and apart.status.fallbacks == apart.fallbacks + 1
    apart.change("supervisor", controller=victim)
    assert apart.wait(1, lambda: victim in sources(apart))


@KILL_OR_FREEZE
def test_with_both_controllers_lost_thrust_is_zero_and_it_surfaces_once_one_is_back(apart, how):
    result = apart.full_thrust()
    lost = min(apart.signal(name, how) for name in ("sac_controller", "pid_controller"))
    assert apart.zero_after(lost) < 0.5
    assert apart.wait(3, result.done) and apart.status.response_code == Fault.NO_CONTROLLER_TIMEOUT
    for name in ("sac_controller", "pid_controller"):
        revive(apart, name, how)
    assert apart.wait(20, lambda: apart.status.controller == "pid" and apart.world.state[0, 9] > 0.3)
    assert apart.status.response == "surface" and abs(apart.world.state[0, 7]) < 1


@KILL_OR_FREEZE
def test_with_the_supervisor_lost_the_driver_zeroes_and_it_comes_back_disarmed(apart, how):
    result = apart.full_thrust()
    assert apart.zero_after(apart.signal("supervisor", how)) < 0.5
    apart.wait(2)
    revive(apart, "supervisor", how)
    assert not apart.wait(3, apart.thrust.any)
    assert apart.wait(20, lambda: result.done() and not apart.status.armed)


@KILL_OR_FREEZE
def test_a_lost_driver_comes_back_disarmed(apart, how):
    apart.full_thrust()
    apart.signal("thruster_driver", how)
    assert apart.wait(2.5, lambda: not apart.status.armed) and apart.status.missing_nodes == ["thruster_driver"]
    apart.wait(0.8)
    apart.thrust[:] = 0  # as the hardware's own timeout has done
    revive(apart, "thruster_driver", how)
    assert not apart.wait(3, apart.thrust.any)
    assert apart.wait(20, lambda: not apart.status.missing_nodes) and not apart.status.armed
    assert apart.status.response_code == Fault.DRIVER_NOT_RUNNING


@KILL_OR_FREEZE
def test_with_the_mission_server_lost_it_stops_and_nothing_resumes(apart, how):
    apart.full_thrust()
    apart.signal("mission", how)
    apart.wait(3.5)
    revive(apart, "mission", how)
    apart.wait(5)
    assert np.linalg.norm(apart.world.state[0, 7:10]) < 0.35 and apart.world.state[0, 0] < 4
    assert apart.status.armed and sources(apart) == {"sac"} and apart.status.fallbacks == apart.fallbacks


@pytest.mark.parametrize(
    "names", [["supervisor"], ["thruster_driver"], ["supervisor", "thruster_driver"]], ids="+".join
)
def test_an_emergency_stop_outlives_a_restart(apart, names):
    apart.client.emergency_stop()
    apart.client.wait_for_stored_stop()
    for name in names:
        apart.signal(name, signal.SIGKILL)
        apart.start(name)
    apart.wait(0.6)
    apart.client.status = None
    assert apart.wait(15, lambda: apart.status) and not apart.wait(1.5) and apart.status.emergency_stop
    with pytest.raises(InputError, match="emergency stop is latched"):
        apart.client.arm()


@pytest.mark.parametrize("name", ["supervisor", "thruster_driver"])
def test_a_shutdown_ends_on_zero_thrust(apart, name):
    apart.full_thrust()
    assert apart.zero_after(apart.signal(name, signal.SIGTERM)) < 0.3
    assert apart.wait(5, lambda: apart.processes[name].poll() == 0) and not apart.thrust.any()


def test_a_release_just_after_a_restart_holds(apart):
    apart.client.emergency_stop()
    apart.client.wait_for_stored_stop()
    apart.signal("thruster_driver", signal.SIGSTOP)  # so that its latched status is heard only after the release
    old = apart.status.instance
    apart.signal("supervisor", signal.SIGKILL)
    apart.start("supervisor")
    assert apart.wait(30, lambda: apart.status.instance != old) and apart.status.emergency_stop
    apart.client.reset_emergency_stop()
    apart.signal("thruster_driver", signal.SIGCONT)
    assert apart.wait(20, lambda: not apart.status.not_ready) and not apart.wait(1, lambda: apart.status.emergency_stop)


@pytest.mark.parametrize("name", ["thruster_driver", "mission", "pid_controller"])
def test_auv_status_fails_while_a_node_is_missing(apart, name):
    assert apart.wait(10, lambda: not apart.status.missing_nodes)
    apart.signal(name, signal.SIGKILL)
    code, output = apart.auv("status")
    assert code == 1 and f"Missing nodes: {name}" in output and f"missing nodes: {name}" in output


def test_overruling_surfacing_and_stopping_from_the_command_line(apart):
    apart.client.report_commissioning(False)
    code, output = apart.auv("arm")
    assert code != 0 and "commissioning failed" in output
    assert apart.auv("arm", "--overrule-commissioning")[0] == 0
    assert apart.auv("surface")[0] == 0 and apart.wait(10, lambda: apart.world.state[0, 2] > -19)
    assert apart.auv("stop")[0] == 0 and apart.status.emergency_stop_stored


def test_a_live_change_survives_a_respawn(apart):
    apart.change("pid_controller", heading_kp=3.5)
    assert apart.wait(5, lambda: any("3.5" in path.read_text() for path in apart.folder.rglob("pid_*.json")))
    apart.signal("pid_controller", signal.SIGKILL)
    apart.wait(0.5)
    assert apart.ready().client.read_parameters("pid_controller")["heading_kp"] == 3.5


def spoil(change):
    def tamper(odometry):
        change(odometry)
        return [(0.0, odometry)]

    return tamper


@pytest.mark.parametrize(
    ("tamper", "why"),
    [
        (lambda odometry: [], "has stopped"),
        (lambda odometry: [(0.7, odometry)], "has stopped"),
        (spoil(lambda odometry: setattr(odometry.header, "stamp", conversions.stamp_of(5.0))), "does not advance"),
        (spoil(lambda odometry: setattr(odometry.pose.pose.position, "z", math.nan)), "NaN"),
        (spoil(lambda odometry: setattr(odometry.pose.pose.orientation, "w", 0.0)), "quaternion"),
        (spoil(lambda odometry: setattr(odometry.header, "frame_id", "odom_ned")), "frame is 'odom_ned'"),
    ],
    ids=["dropped", "delayed", "frozen stamp", "nan", "zero quaternion", "wrong frame"],
)
def test_unusable_odometry_zeroes_thrust_in_half_a_second(apart, tamper, why):
    result, clean = apart.full_thrust(), apart.tamper
    faults_before = apart.status.fault_count
    apart.commands.clear()
    apart.wait(1, lambda: apart.commands)
    apart.tamper, since = tamper, time.monotonic()
    assert apart.zero_after(since) < (0.6 if "advance" in why else 0.5)  # a frozen stamp's first is new
    assert not apart.wait(0.7, apart.thrust.any)
    apart.tamper = clean
    assert apart.wait(1, apart.thrust.any)
    if "advance" not in why:
        assert not apart.wait(0.5, result.done)
    assert apart.status.last_fault_code == Fault.ODOMETRY_LOST and why in apart.status.last_fault
    assert (apart.status.fault_count, apart.status.fallbacks) == (faults_before + 1, apart.fallbacks)


def test_odometry_that_falls_further_and_further_behind_zeroes_thrust(apart):
    apart.full_thrust()
    since = time.monotonic()
    apart.tamper = lambda odometry: [(time.monotonic() - since, odometry)]  # it never stops, but runs at half speed
    assert 0.8 < apart.zero_after(since) < 0.8 + 0.5  # the lag is 0.4 s after 0.8 s
    assert apart.wait(1, lambda: "later than it did" in apart.status.last_fault)
    assert not apart.wait(0.5, apart.thrust.any)


def test_lost_duplicated_and_reordered_odometry_gets_one_answer_each_in_order(apart):
    draw, result = random.Random(1), apart.full_thrust()
    apart.period = 0.05
    fates = [[], [0.0, 0.0], [0.0, 0.12], [0.08], [0.0], [0.0]]
    apart.tamper = lambda odometry: [(delay, copy.deepcopy(odometry)) for delay in draw.choice(fates)]
    apart.wait(4)
    stamps = [conversions.seconds(command.header.stamp) for command in apart.commands]
    assert len(stamps) > 40 and np.diff(stamps).min() > 0
    assert sources(apart) == {"sac"} and not result.done() and apart.world.state[0, 0] > 3


def test_two_hertz_is_refused_by_name_and_three_is_flown(apart):
    apart.period = 1 / 2
    assert apart.wait(8, lambda: "rate is 2" in apart.status.not_ready or "rate is 1.9" in apart.status.not_ready)
    apart.period, apart.jitter = 1 / 3, 0.1
    assert apart.wait(8, lambda: not apart.status.not_ready)
    apart.full_thrust()
    assert not apart.wait(5, lambda: not apart.thrust.any())
    assert sources(apart) == {"sac"} and apart.world.state[0, 0] > 3.5


@pytest.mark.parametrize("rate", [5, 10, 50, 200])
def test_it_flies_the_same_at_any_odometry_rate_with_jitter(apart, rate):
    answered = min(rate, apart.client.read_parameters("supervisor")["max_odometry_rate"])
    apart.period, apart.jitter = 1 / rate, 0.3
    apart.full_thrust()
    apart.wait(4)
    x, y, z = apart.world.state[0, :3]
    assert sources(apart) == {"sac"} and len(apart.commands) > 0.6 * 4 * answered
    assert 3.5 < x < 8 and math.hypot(y, z + 20) < 0.8
