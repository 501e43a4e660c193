import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry

from auv_core import frames
from auv_core.errors import InputError
from auv_core.guidance.route import Waypoint
from auv_interfaces.action import FollowWaypoints
from auv_runtime.ros import conversions
from auv_runtime.ros.qos import SENSOR

Result = FollowWaypoints.Result
FAR = (200.0, 0.0, -20.0)


def goal_pose(rig, position, yaw=0.0, frame="odom"):
    goal = PoseStamped()
    goal.header.frame_id, goal.pose.position = frame, conversions.point_of(position)
    goal.pose.orientation.z, goal.pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    publisher = rig.client.create_publisher(PoseStamped, "goal_pose", 1)
    rig.wait(5, publisher.get_subscription_count)
    publisher.publish(goal)


@pytest.mark.parametrize("controller", ["sac", "pid"])
def test_repeated_nearly_equal_and_vertical_waypoints_fly_and_the_last_is_held(composed, controller):
    rig, points = (
        composed(controller),
        [(6, 0, -20), (6, 0, -20), (6, 1e-9, -20), (6, 0, -26), (6, 0, -25), (0, 4, -25)],
    )
    result = rig.outcome(rig.send(*points))
    assert (result.error_code, result.reached, rig.supervision.fallbacks) == (Result.NONE, 6, 0)
    assert max(np.linalg.norm(np.array(rig.track) - point, axis=1).min() for point in points) < 0.5
    assert rig.holds_near(points[-1], 0.3)


def test_each_odometry_gets_one_answer_with_its_stamp(composed):
    rig = composed(use_events_executor=False)
    rig.wait(5)
    stamps = [conversions.seconds(command.header.stamp) for command in rig.commands[2:]]
    np.testing.assert_allclose(np.diff(stamps), 0.1, atol=1e-6)
    assert len(stamps) > 40 and {command.source for command in rig.commands[2:]} == {"sac"}


def test_corners_are_taken_without_stopping(composed):
    rig = composed()
    rig.outcome(rig.send((12, 0, -20), (12, 12, -20), (24, 20, -20)))
    speed = np.linalg.norm(np.diff(rig.track, axis=0), axis=1)[40:-40] / 0.1
    assert speed.min() > 0.2


def test_a_waypoints_heading_and_dwell_are_kept(composed):
    rig = composed()
    result = rig.send(Waypoint((4, 0, -20), heading=2.0, dwell=15), (-4, 0, -20))
    rig.wait(18)
    assert math.dist(rig.position, (4, 0, -20)) < 0.3 and abs(rig.yaw - 2.0) < 0.15
    assert rig.outcome(result).reached == 2


def test_goal_pose_goes_straight_there_and_holds_its_heading(composed):
    rig = composed()
    goal_pose(rig, (8, 8, -20), yaw=-2.5)
    assert rig.holds_near((8, 8, -20), 0.3, seconds=30) and abs(frames.wrap_angle(rig.yaw + 2.5)) < 0.15
    assert np.abs(np.array(rig.track) @ [1, -1, 0]).max() < 0.8


def test_a_goal_pose_in_another_frame_is_refused(composed):
    rig = composed()
    goal_pose(rig, (8, 8, -20), frame="map")
    assert rig.holds_near((0, 0, -20), 0.4, seconds=5)
    assert "frame is 'map'" in rig.health("mission").values["last_problem"]


def test_pause_resume_replace_and_cancel(composed):
    rig, feedback = composed(), []
    first = rig.send(FAR, feedback=feedback.append)
    rig.wait(6)
    rig.client.pause()
    assert rig.holds_near(paused := rig.position, 0.4) and feedback[-1].paused
    rig.client.resume()
    rig.wait(6)
    assert rig.position[0] > paused[0] + 3 and feedback[-1].remaining < 195
    second = rig.send((0, 100, -20))
    assert rig.outcome(first, 2).error_code == Result.REPLACED
    rig.wait(6)
    rig.handle.cancel_goal_async()
    assert rig.outcome(second, 2).error_code == Result.CANCELED
    assert rig.holds_near(rig.position, 0.4) and rig.supervision.fallbacks == 0
    with pytest.raises(InputError, match="no mission is running"):
        rig.client.resume()


@pytest.mark.parametrize(
    ("waypoints", "code", "why"),
    [
        ([(5, 0, -20), (5, 0, 3)], Result.OUT_OF_BOUNDS, "waypoint 2 at (5, 0, 3) is above the surface"),
        ([(5, 0, -1001)], Result.OUT_OF_BOUNDS, "waypoint 1 at (5, 0, -1001) is deeper than the limit of 1000 m"),
        ([(math.nan, 0, -5)], Result.INVALID, "waypoint 1: the position should be finite"),
        ([(5e5, 6e6, -5)], Result.INVALID, "past max_first_leg"),
        ([], Result.INVALID, "no waypoints"),
    ],
)
def test_a_bad_goal_is_refused_and_the_running_mission_goes_on(composed, waypoints, code, why):
    rig = composed("pid")
    running = rig.send((6, 0, -20))
    refused = rig.outcome(rig.send(*waypoints), 2)
    assert refused.error_code == code and why in refused.error_msg
    assert rig.outcome(running).error_code == Result.NONE


def test_a_vehicle_swept_out_of_the_fence_is_brought_back(composed):
    rig = composed("pid", fence=[-10, -3, 30, -3, 30, 3, -10, 3], current=[0, 0, 0])
    result = rig.send((25, 0, -20))
    rig.change("simulator", current=[0, 3, 0])
    assert rig.outcome(result).error_code == Result.LEFT_BOUNDS
    rig.change("simulator", current=[0, 0, 0])
    rig.wait(25)
    assert abs(rig.position[1]) < 3


def test_a_new_depth_limit_ends_the_mission_and_lifts_the_vehicle(composed):
    rig = composed()
    result = rig.send(FAR)
    rig.wait(1)
    rig.change("mission", max_depth=15)
    assert rig.outcome(result, 2).error_code == Result.OUT_OF_BOUNDS
    rig.wait(20)
    assert -15 < rig.position[2] < -14


def test_the_compass_policy_flies_a_mission_on_odometry_that_has_no_twist(composed, tmp_path):
    (tmp_path / "no-twist.yaml").write_text("twist: false\ncurrent_speed: 0.3")
    run = composed("sac-compass", protocol=str(tmp_path / "no-twist.yaml"))
    heard = []
    run.client.create_subscription(
        Odometry, "odom", lambda odometry: heard.append(conversions.state_of(odometry)[7:]), SENSOR
    )
    assert run.outcome(run.send((10.0, 0.0, -22.0), (10.0, 8.0, -25.0))).reached == 2
    assert run.holds_near((10, 8, -25), 0.4) and run.supervision.fallbacks == 0 and heard and not np.any(heard)
