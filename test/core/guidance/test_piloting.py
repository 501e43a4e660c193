"""Headings, velocities and streams of goals in the mission executor, with a vehicle that follows perfectly."""

import math

import numpy as np
import pytest

from auv_core import frames
from auv_core.errors import InputError
from auv_core.estimation.pose_tracker import TrackedPose
from auv_core.faults import Fault
from auv_core.guidance.executor import MissionExecutor
from auv_core.guidance.mission_parameters import MissionParameters
from auv_core.guidance.outcomes import MissionOutcome, MissionRefused
from auv_core.guidance.piloting.goal_stream import PoseGoal
from auv_core.guidance.piloting.relative import PoseHistory, placed
from auv_core.guidance.piloting.velocity import VelocityCommand
from auv_core.guidance.reference import HeadingMode
from auv_core.guidance.route import Waypoint
from auv_core.guidance.supervisor_state import SupervisorState

ARMED = SupervisorState(armed=True, arming=1)
DT = 0.05
HOME = (0.0, 0.0, -5.0)


class Rig:
    def __init__(self, vehicle, yaw=0.0, **parameters):
        self.results, self.problems = [], []
        self.on_mission_end, self.on_problem = self.results.append, self.problems.append
        self.on_waypoint_reached = lambda reached, total: None
        self.executor = MissionExecutor(vehicle, MissionParameters(**parameters), self)
        self.executor.on_supervisor_state(ARMED, "")
        self.position, self.yaw, self.time = HOME, yaw, 100.0
        self.run(DT)

    def run(self, seconds, each_step=lambda: None, follows=False):
        for _ in range(round(seconds / DT)):
            self.time += DT
            each_step()
            self.leg = self.executor.on_pose(TrackedPose(self.position, self.yaw, DT, self.time))
            if follows:
                self.position, self.yaw = self.leg.end, self.leg.heading
        return self.leg

    def drive(self, seconds, follows=True, **command):
        return self.run(seconds, lambda: self.executor.command_velocity(VelocityCommand(**command)), follows)

    def stream(self, seconds, target, every=2):
        def send():
            if round(self.time / DT) % every == 0:
                self.executor.go_to_pose(PoseGoal(*target(self.time - 100.0), self.time))

        return self.run(seconds, send)


@pytest.mark.parametrize(
    ("waypoint", "parameters", "heading", "mode"),
    [
        (Waypoint((0.0, 4.0, -5.0)), {}, math.pi / 2, HeadingMode.ALONG_TRACK),
        (Waypoint((0.1, 0.0, -9.0)), {}, -2.0, HeadingMode.ALONG_TRACK),
        (Waypoint((0.0, 4.0, -5.0), heading=1.0), {"heading": "free"}, 1.0, HeadingMode.ASKED),
        (Waypoint((0.0, 4.0, -5.0), free_heading=True), {}, math.nan, HeadingMode.KEPT),
        (Waypoint((0.0, 4.0, -5.0)), {"heading": "free"}, math.nan, HeadingMode.KEPT),
    ],
    ids=["along the track", "kept on a vertical leg", "asked", "a free waypoint", "a free mission"],
)
def test_a_legs_heading(bluerov, waypoint, parameters, heading, mode):
    rig = Rig(bluerov, yaw=-2.0, **parameters)
    rig.executor.start([waypoint])
    rig.run(DT)
    rig.yaw = 0.5
    assert rig.run(DT).heading == pytest.approx(heading, nan_ok=True) and rig.leg.heading_mode is mode


def test_a_stop_is_reached_when_its_heading_has_settled_and_not_as_it_swings_through(bluerov):
    rig = Rig(bluerov)
    rig.executor.start([Waypoint(HOME, heading=1.5)])
    for rig.yaw, seconds in ((0.0, 3.0), (1.5, 0.2), (1.8, 1.0)):
        assert rig.run(seconds).heading == 1.5 and not rig.results
    rig.yaw = 1.45
    rig.run(0.6)
    assert rig.results[0].succeeded


def test_a_heading_that_is_never_reached_ends_the_mission_unless_an_axis_is_lost(rexrov):
    healthy, damaged = Rig(rexrov), Rig(rexrov)
    damaged.executor.on_supervisor_state(ARMED._replace(lacks_thrusters=True), "")
    for rig in (healthy, damaged):
        rig.executor.start([Waypoint(HOME, heading=1.5)])
        rig.run(45)
    assert (healthy.results[0].outcome, healthy.results[0].fault) == (MissionOutcome.GAVE_UP, Fault.NO_PROGRESS)
    assert damaged.results[0].succeeded


def test_a_velocity_is_in_the_vehicles_frame_and_an_axis_at_zero_is_held(bluerov):
    rig = Rig(bluerov, yaw=math.pi / 2)
    assert rig.drive(2, forward=0.3).velocity == pytest.approx((0, 0.3, 0))
    rig.position = frames.add(rig.position, (0.4, 0.0, -0.3))  # the water pushes it
    x, _, z = rig.drive(0.2, follows=False, forward=0.3).end
    assert (x, z) == pytest.approx((0, -5))


def test_silence_stops_it_and_a_vehicle_that_was_held_back_has_nothing_to_make_up(bluerov):
    rig = Rig(bluerov)
    rig.drive(10, follows=False, forward=0.5, yaw_rate=0.5)
    assert rig.run(0.4).is_moving
    hold = rig.run(1.5)
    assert not hold.is_moving and not rig.executor.is_piloted
    assert math.dist(hold.end, HOME) < 0.25 and abs(hold.heading) < math.radians(21)


def test_a_command_is_cut_to_the_speed_limit_and_an_absurd_one_is_refused(bluerov):
    rig = Rig(bluerov, max_speed=0.2)
    leg = rig.drive(3, forward=3.0, yaw_rate=6.0)
    assert frames.norm(leg.velocity) == pytest.approx(0.2) and leg.speed < 0.03 and leg.yaw_rate < 1
    for command in ({"left": 6.0}, {"up": math.nan}, {"yaw_rate": 90.0}):
        with pytest.raises(InputError, match="should be finite and at most"):
            rig.drive(DT, **command)


def test_the_depth_limits_and_the_fence_bind_a_velocity_and_it_slides_along_them(bluerov):
    rig = Rig(bluerov, min_depth=4, max_depth=6, fence=[-2, -2, 2, -2, 2, 20, -2, 20])
    x, y, z = rig.drive(20, forward=0.6, left=0.3, up=-0.3).end
    assert 1.5 < x < 2 and 4 < y < 7 and -6 < z < -5.5 and abs(rig.leg.velocity[0]) < 0.01
    assert rig.drive(20, up=0.9).end[2] == pytest.approx(-4, abs=0.01)


def test_a_velocity_does_not_cross_a_thin_exclusion(bluerov):
    fence = "POLYGON ((-9 -9, 9 -9, 9 9, -9 9, -9 -9), (3 -5, 3.05 -5, 3.05 5, 3 5, 3 -5))"
    rig = Rig(bluerov, next_goal_fence=fence)
    rig.executor.start([Waypoint(HOME)])
    assert 2.5 < rig.drive(20, forward=0.9).end[0] < 3


def test_a_velocity_pauses_a_mission_but_an_idle_stick_does_not(bluerov):
    rig = Rig(bluerov)
    rig.executor.start([Waypoint((9.0, 0.0, -5.0))])
    assert rig.drive(1, follows=False).end == (9, 0, -5)
    rig.drive(3, left=0.3)
    assert rig.run(3, follows=True).end[1] > 0.7 and rig.executor.progress().paused
    rig.executor.set_paused(False)
    assert rig.run(DT)[:2] == (rig.position, (9, 0, -5))


@pytest.mark.parametrize("state", [SupervisorState(), ARMED._replace(navigation_lost=True), ARMED._replace(arming=2)])
def test_a_velocity_does_not_outlive_arming_or_navigation(bluerov, state):
    rig = Rig(bluerov)
    rig.drive(1, forward=0.3)
    rig.executor.on_supervisor_state(state, "")
    rig.executor.on_supervisor_state(ARMED._replace(arming=2), "")
    assert not rig.run(DT).is_moving


@pytest.mark.parametrize("every", [1, 2, 20], ids=["20 Hz", "10 Hz", "1 Hz"])
def test_a_streams_velocity_is_fed_forward_and_its_last_goal_is_held(bluerov, every):
    rig = Rig(bluerov)
    leg = rig.stream(4.95, lambda t: ((0.3 * t, 0.0, -5.0), 3.0 + 0.1 * t), every)
    assert leg.velocity == pytest.approx((0.3, 0, 0), abs=0.01) and leg.yaw_rate == pytest.approx(0.1, abs=0.01)
    assert leg.end == pytest.approx((1.5, 0, -5), abs=0.01)
    last = rig.run(3)
    assert not last.is_moving and last.end == pytest.approx((1.5, 0, -5)) and last.heading == pytest.approx(3.5)


def test_a_goal_that_is_corrected_a_second_later_is_not_overshot(bluerov):
    rig = Rig(bluerov)
    for x in (1.0, 2.0):
        rig.executor.go_to_pose(PoseGoal((x, 0.0, -5.0), 0.0, rig.time))
        assert rig.run(1).end == (x, 0, -5)


def test_a_new_target_is_no_motion_and_a_goal_outside_the_fence_is_refused(bluerov):
    rig = Rig(bluerov, fence=[-9, -9, 9, -9, 9, 9, -9, 9])
    leg = rig.stream(2.1, lambda t: ((1.0 if t < 2 else 5.0, 0.0, -5.0), 0.0))
    assert leg[:2] == (HOME, (5, 0, -5)) and not leg.is_moving
    with pytest.raises(MissionRefused, match="outside the fence"):
        rig.stream(1, lambda t: ((10.0, 0.0, -5.0), 0.0))


def test_a_pilot_takes_the_vehicle_from_a_stream_until_it_is_resumed(bluerov):
    rig, target = Rig(bluerov), lambda t: ((3.0, 0.0, -5.0), 0.0)
    rig.stream(1, target)
    rig.executor.command_velocity(VelocityCommand(left=0.3))
    assert rig.stream(4, target).end[0] == 0
    rig.executor.set_paused(False)
    assert rig.stream(0.2, target).end == (3, 0, -5)


def test_a_short_move_keeps_its_heading_on_the_way_and_a_long_one_faces_along_the_track(bluerov):
    for distance, heading in ((1.0, 2.0), (9.0, 0.0)):
        rig = Rig(bluerov)
        rig.executor.go_to_pose(PoseGoal((distance, 0.0, -5.0), 2.0, rig.time))
        assert rig.run(DT).heading == heading


def test_a_relative_goal_is_placed_where_the_vehicle_was_at_its_stamp():
    history, bow_down = PoseHistory(), frames.from_euler(0.0, math.radians(30), math.pi / 2)
    for step in range(20):
        history.add(TrackedPose((float(step), 0.0, -5.0), math.pi / 2, DT, 100 + step * DT, bow_down))
    ahead = Waypoint((2.0, 0.0, 0.0), heading=0.5)
    goal = placed(ahead, history.at(100.5), is_level=False)
    assert np.allclose(goal.position, (10, math.sqrt(3), -6)) and goal.heading == math.pi / 2 + 0.5
    assert np.allclose(placed(ahead, history.at(1.7e9), is_level=True).position, (19, 2, -5))
