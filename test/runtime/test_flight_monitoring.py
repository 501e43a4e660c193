"""The monitors and the last good tuning under the PID, through the real nodes."""

import math

import pytest
from geometry_msgs.msg import PoseStamped

from auv_core.faults import Fault
from auv_core.safety.flight.motion import Motion
from auv_interfaces.action import FollowWaypoints
from auv_pid_baseline.gains import Gains
from auv_runtime.ros import conversions
from support.files import HOVER, SMALL_AUV

Result = FollowWaypoints.Result
BAD_GAINS = {
    "rocking": {"kd": 20.0, "level_kp": 50.0, "heading_kp": 50.0, "level_kd": 0.2, "heading_kd": 0.2},
    "chattering": {"kd": 20.0},
}


def tilt_deg(rig):
    return math.degrees(Motion.of(rig.simulator.world.state[0].tolist()).tilt)


@pytest.mark.parametrize("gains", BAD_GAINS.values(), ids=BAD_GAINS)
def test_bad_gains_are_put_back_within_seconds_and_the_mission_goes_on(composed, gains):
    rig = composed("pid", "bluerov2-heavy", start=[0, 0, -5], delay=0.1)
    result = rig.send((5, 0, -5))
    rig.wait(2)
    rig.change("pid_controller", **gains)
    assert rig.wait(6, lambda: rig.supervision.last_fault.code is Fault.TUNING_RESTORED)
    in_force = rig.client.read_parameters("pid_controller")
    assert all(in_force[name] == getattr(Gains(), name) for name in gains)
    assert rig.outcome(result).error_code == Result.NONE and rig.supervision.fallbacks == 0 and tilt_deg(rig) < 10


@pytest.mark.parametrize(("vehicle", "delay"), [("bluerov2-heavy", 0.0), ("bluerov2-heavy", 0.1), ("rexrov2", 0.0)])
def test_gains_that_only_make_the_heading_wobble_are_put_back_too(composed, vehicle, delay):
    rig = composed("pid", vehicle, start=[0, 0, -5], delay=delay)
    result = rig.send((100, 0, -5))
    rig.wait(2)
    rig.change("pid_controller", heading_kp=50.0, heading_kd=0.2)
    assert rig.wait(30, lambda: rig.supervision.last_fault.code is Fault.TUNING_RESTORED)
    assert rig.client.read_parameters("pid_controller")["heading_kp"] == Gains().heading_kp
    assert not rig.wait(5, result.done) and rig.supervision.fault_count == 1


def test_a_vehicle_that_is_swept_away_gives_up_and_comes_up(composed):
    rig = composed("pid", HOVER, start=[0, 0, -4])
    result = rig.send((40, 0, -4))
    rig.wait(2)
    rig.change("simulator", current=[0.0, 1.5, 0.0])
    outcome = rig.outcome(result, 30)
    assert (outcome.error_code, outcome.fault_code) == (Result.GAVE_UP, Fault.OFF_TRACK) and abs(rig.position[1]) < 8
    assert rig.wait(25, lambda: rig.position[2] > -0.5)


def test_a_goal_that_creeps_does_not_hide_that_the_vehicle_is_getting_nowhere(composed):
    rig = composed("pid", SMALL_AUV, start=[0, 0, -4])

    def snag():
        rig.simulator.world.state[0, :3] = (0.0, 0.0, -4.0)
        rig.simulator.world.state[0, 7:10] = 0.0

    rig.simulator.on_step = snag
    publisher = rig.client.create_publisher(PoseStamped, "goal_pose", 1)
    for second in range(50):
        goal = PoseStamped()
        goal.pose.position = conversions.point_of((30.0, 1e-3 * second, -4.0))
        publisher.publish(goal)
        if rig.wait(1, lambda: rig.supervision.response):
            break
    assert rig.supervision.response_code in (Fault.NO_PROGRESS, Fault.SATURATION)
