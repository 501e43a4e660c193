"""Headings, velocities and moving goals through the nodes. `pytest -s` prints the figures of docs/results.md."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped

from auv_bringup.simulation.judge import Judge
from auv_core.guidance.route import Waypoint
from support.piloted import START, degrees_off, in_a_pool, pose_message, rms, true_states

# The PID is held to the figures that piloting needs. The shipped policy was trained on fixed legs only, and falls short
# of some, so of those it is only asked to fly the reference safely.
both_controllers = pytest.mark.parametrize("controller", ["pid", "sac"])


def publisher_of(rig, kind, topic):
    publisher = rig.client.create_publisher(kind, topic, 1)
    assert rig.wait(5, publisher.get_subscription_count)
    return publisher


def flew_alone(rig, controller):
    return rig.supervision.fault_count == 0 and {command.source for command in rig.commands[-20:]} == {controller}


@both_controllers
@pytest.mark.slow
def test_a_survey_line_is_flown_facing_along_it_and_a_dive_keeps_that_heading(composed, bluerov, controller):
    rig = in_a_pool(composed, controller)
    route = [Waypoint((0.0, -5.0, -5.0)), Waypoint((0.0, -5.0, -6.5))]
    judge = Judge(bluerov, route, rig.simulator.world, rig.nodes["mission"])
    task = rig.client.follow(route)
    rig.simulator.on_step = judge.step
    assert task.wait().succeeded and flew_alone(rig, controller)
    print(f"{controller}: {judge.mean_heading_error:.1f} degrees off the track, tilt {judge.max_tilt:.1f}")
    assert judge.mean_heading_error < 10
    if controller == "pid":
        assert judge.mean_heading_error < 3 and judge.max_tilt < 10 and degrees_off(rig.yaw, -math.pi / 2) < 10


@both_controllers
def test_a_velocity_is_flown_and_silence_stops_it(composed, controller):
    rig, command = in_a_pool(composed, controller), TwistStamped()
    publisher = publisher_of(rig, TwistStamped, "cmd_vel")
    command.header.frame_id = "teleop_twist_joy"
    command.twist.linear.x, command.twist.linear.y, command.twist.angular.z = 0.35, 0.1, 0.2
    errors = []

    def drive(t):
        publisher.publish(command)
        if t > 2:
            errors.append(rig.simulator.world.state[0, 7:10] - (0.35, 0.1, 0.0))

    driven = true_states(rig, 10, drive)
    stopping = true_states(rig, 5)
    travel = np.linalg.norm(stopping[:, 1:4] - driven[-1, 1:4], axis=1).max()
    print(f"{controller}: velocity {rms(errors):.3f} m/s RMS, stopped within {travel:.2f} m")
    assert travel < 0.6 and flew_alone(rig, controller)
    if controller == "pid":
        assert rms(errors) < 0.04 and driven[-1, 4] == pytest.approx(2.0, abs=0.2)
    assert np.abs(driven[:, 3] - START[2]).max() < 0.15
    assert np.ptp(stopping[-40:, 1:4], axis=0).max() < 0.1


@both_controllers
def test_a_moving_target_is_tracked_with_its_heading(composed, controller):
    rig = in_a_pool(composed, controller)
    publisher = publisher_of(rig, PoseStamped, "goal_pose")

    def target(t):  # 0.3 m/s round a circle of 2 m
        return np.array([2 * np.sin(0.15 * t), 2 - 2 * np.cos(0.15 * t), START[2] + 0 * t]), 0.15 * t

    def send(t):
        if round(t / 0.05) % 2:
            publisher.publish(pose_message(*target(t), stamp=rig.simulator.time))

    states = true_states(rig, 14, send)[80:]
    positions, yaws = target(states[:, 0])
    off, turned = rms(states[:, 1:4] - positions.T), rms(degrees_off(states[:, 4], yaws))
    print(f"{controller}: target {off:.3f} m and {turned:.1f} degrees RMS")
    assert off < 0.08 and flew_alone(rig, controller)
    if controller == "pid":
        assert turned < 4
    assert rig.holds_near(target(14)[0], within=0.15, seconds=3)


def test_a_plain_twist_pauses_a_mission_and_a_bad_one_is_refused_by_name(composed):
    rig, feedback = composed("pid", stamped_cmd_vel=False), []
    result = rig.send((200, 0, -20), feedback=feedback.append)
    rig.client.set_velocity(up=0.3, duration=3)
    assert feedback[-1].paused and rig.position[2] > -19.6
    publisher, bad = publisher_of(rig, Twist, "cmd_vel"), Twist()
    bad.linear.x = math.nan
    held = true_states(rig, 6, lambda t: publisher.publish(bad))
    assert "cmd_vel refused: the speed should be finite" in rig.health("mission").values["last_problem"]
    assert np.ptp(held[-20:, 1:4], axis=0).max() < 0.3
    rig.client.resume()
    rig.wait(5)
    assert rig.position[0] > held[-1, 1] + 2 and not result.done()


def test_a_velocity_in_another_frame_is_refused_and_a_goal_in_the_bodys_is_relative(composed):
    rig, command = composed("pid"), TwistStamped()
    command.header.frame_id, command.twist.linear.x = "map", 0.5
    publisher = publisher_of(rig, TwistStamped, "cmd_vel")
    assert np.abs(true_states(rig, 3, lambda t: publisher.publish(command))[:, 1]).max() < 0.3
    assert "its frame is 'map'" in rig.health("mission").values["last_problem"]
    assert rig.client.move_by(turn=math.pi / 2).wait().succeeded and degrees_off(rig.yaw, math.pi / 2) < 10
    publisher_of(rig, PoseStamped, "goal_pose").publish(pose_message((3, 0, 1), frame="base_link"))
    assert rig.holds_near((0, 3, -19), within=0.5, seconds=9) and degrees_off(rig.yaw, math.pi / 2) < 12


def test_the_pid_turns_for_a_policy_that_cannot_and_gives_the_vehicle_back(composed):
    rig = composed("sac-four-values")
    assert rig.client.move_by(turn=1.5).wait().succeeded and rig.commands[-1].source == "pid"
    rig.send((30, 0, -20))
    rig.wait(4)
    assert flew_alone(rig, "sac")
