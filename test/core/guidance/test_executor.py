"""The mission logic with no ROS. test/runtime has it through the nodes."""

import math

import pytest

from auv_core.errors import InputError
from auv_core.estimation.pose_tracker import TrackedPose
from auv_core.faults import Fault, Response
from auv_core.guidance.executor import MissionExecutor
from auv_core.guidance.mission_parameters import MissionParameters
from auv_core.guidance.outcomes import GapCause, MissionOutcome, MissionRefused
from auv_core.guidance.route import Waypoint
from auv_core.guidance.supervisor_state import SupervisorState

ARMED = SupervisorState(armed=True, arming=1)
GOAL = (20.0, 0.0, -20.0)
FENCE = [-10, -3, 30, -3, 30, 3, -10, 3]


class Rig:
    """An armed executor on its way to GOAL, and its listener."""

    def __init__(self, vehicle, final_heading=math.nan, **parameters):
        self.results, self.problems, self.reached = [], [], []
        self.on_mission_end, self.on_problem = self.results.append, self.problems.append
        self.executor = MissionExecutor(vehicle, MissionParameters(**parameters), self)
        self.executor.on_supervisor_state(ARMED, "")
        self.move(0.0)
        self.executor.start([Waypoint(GOAL)], final_heading)

    def on_waypoint_reached(self, reached, total):
        self.reached.append((reached, total))

    def move(self, x, y=0.0, dt=0.1):
        return self.executor.on_pose(TrackedPose((x, y, -20.0), 0.0, dt))

    @property
    def outcomes(self):
        return [result.outcome for result in self.results]


def test_a_completed_mission_holds_its_last_waypoint_with_the_final_heading(rexrov):
    rig = Rig(rexrov, final_heading=1.0)
    assert rig.move(5.0).end == GOAL and rig.executor.progress().remaining == 15
    rig.move(19.9)
    assert rig.results == [(MissionOutcome.NONE, "", 1, Fault.NONE)] and rig.reached == [(1, 1)] and not rig.problems
    hold = rig.move(21.0)
    assert (hold.start, hold.end, hold.heading) == (GOAL, GOAL, 1.0) and rig.executor.progress() is None


def test_a_pause_holds_and_resuming_starts_a_leg_from_where_the_vehicle_is(rexrov):
    rig = Rig(rexrov)
    rig.executor.set_paused(True)
    assert rig.move(5.0).end == rig.move(6.0).end == (5.0, 0.0, -20.0) and rig.executor.progress().paused
    rig.executor.set_paused(False)
    assert rig.move(6.0, 1.0)[:2] == ((6.0, 1.0, -20.0), GOAL)
    rig.executor.end(MissionOutcome.CANCELED, "canceled")
    with pytest.raises(InputError, match="no mission is running"):
        rig.executor.set_paused(True)


@pytest.mark.parametrize(
    ("state", "outcome"),
    [
        (ARMED._replace(armed=False), MissionOutcome.DISARMED),
        (ARMED._replace(response=Response.SURFACE), MissionOutcome.ABORTED),
        (ARMED._replace(response=Response.SURFACE, cause=Fault.SURFACE_REQUESTED), MissionOutcome.ABORTED),
        (ARMED._replace(response=Response.SURFACE, cause=Fault.OFF_TRACK), MissionOutcome.GAVE_UP),
        (ARMED._replace(response=Response.HOLD, cause=Fault.NAVIGATION_TIMEOUT), MissionOutcome.GAVE_UP),
        (ARMED._replace(arming=2), MissionOutcome.ABORTED),
        (ARMED._replace(surface_z=-30.0), MissionOutcome.OUT_OF_BOUNDS),
    ],
)
def test_the_supervisor_ends_a_mission_for_good(rexrov, state, outcome):
    rig = Rig(rexrov)
    rig.executor.on_supervisor_state(state, "why")
    rig.executor.on_supervisor_state(ARMED, "")
    assert rig.outcomes == [outcome] and rig.move(3.0).end == (3.0, 0.0, -20.0)
    assert rig.results[0].fault is state.cause


def test_lost_navigation_only_suspends_it_and_a_long_gap_ends_it(rexrov):
    rig = Rig(rexrov)
    rig.executor.on_supervisor_state(ARMED._replace(navigation_lost=True), "")
    rig.move(19.9)
    assert not rig.results and rig.executor.progress().paused
    rig.executor.on_supervisor_state(ARMED, "")
    assert rig.move(4.0, dt=1.9).end == GOAL
    assert rig.move(5.0, dt=2.1).end == (5.0, 0.0, -20.0) and rig.outcomes == [MissionOutcome.ODOMETRY_LOST]


def test_a_server_that_was_busy_with_a_goal_goes_on_and_one_that_was_frozen_says_so(rexrov):
    rig, late = Rig(rexrov), TrackedPose((5.0, 0.0, -20.0), 0.0, dt=9.0)
    assert rig.executor.on_pose(late, GapCause.BUSY).end == GOAL and not rig.results
    assert rig.executor.on_pose(late, GapCause.FROZEN).end == late.position
    assert (rig.results[0].outcome, rig.results[0].fault) == (MissionOutcome.ABORTED, Fault.NODE_MISSING)


@pytest.mark.parametrize(
    ("position", "outcome"),
    [
        ((5.0, 9.0, -20.0), MissionOutcome.OUT_OF_BOUNDS),
        ((math.nan, 0.0, -20.0), MissionOutcome.INVALID),
        ((29.0, 0.0, -20.0), MissionOutcome.INVALID),
    ],
    ids=["outside the fence", "not a number", "past max_first_leg"],
)
def test_a_refused_goal_leaves_the_mission_running(rexrov, position, outcome):
    rig = Rig(rexrov, fence=FENCE, max_first_leg=25)
    with pytest.raises(MissionRefused) as refusal:
        rig.executor.start([Waypoint(position)])
    assert refusal.value.outcome is outcome and not rig.results and rig.move(1.0).end == GOAL


def test_more_than_a_waypoint_radius_outside_the_fence_it_is_brought_back(rexrov):
    rig = Rig(rexrov, fence=FENCE)
    assert rig.move(5.0, 3.4).end == GOAL
    leg = rig.move(5.0, 3.6)
    assert rig.outcomes == [MissionOutcome.LEFT_BOUNDS] and leg.end == pytest.approx((5.0, 2.5, -20.0))


def test_a_new_depth_limit_ends_the_mission_and_lifts_the_hold(rexrov):
    rig = Rig(rexrov)
    rig.executor.configure(MissionParameters(max_depth=15))
    assert rig.outcomes == [MissionOutcome.OUT_OF_BOUNDS] and rig.move(1.0).end == (1.0, 0.0, -14.5)
    rig.executor.configure(MissionParameters(max_depth=10))
    assert rig.move(1.0).end == (1.0, 0.0, -9.5)


GOAL_FENCE = "POLYGON ((-5 -2, 25 -2, 25 9, -5 9, -5 -2))"


def test_a_goals_own_fence_binds_with_the_operators_until_the_next_goal(rexrov):
    rig = Rig(rexrov, fence=FENCE, next_goal_fence=GOAL_FENCE)
    for outside_one in ((20.0, -2.5, -20.0), (20.0, 5.0, -20.0)):
        with pytest.raises(MissionRefused, match="outside the fence"):
            rig.executor.start([Waypoint(outside_one)])
    rig.executor.configure(MissionParameters(fence=FENCE))  # as the server does once a goal has taken it
    assert rig.move(5.0, -2.8).end == pytest.approx((5, -1.5, -20)) and rig.outcomes == [MissionOutcome.LEFT_BOUNDS]
    rig.executor.start([Waypoint((20.0, -2.5, -20.0))])
    assert rig.move(5.0, -2.8).end == (20, -2.5, -20)


def test_a_goals_fence_never_fetches_a_vehicle_from_elsewhere(rexrov):
    rig = Rig(rexrov, next_goal_fence=GOAL_FENCE)
    rig.executor.on_supervisor_state(ARMED._replace(arming=2), "")
    assert rig.move(100.0).end == (100, 0, -20)
    with pytest.raises(MissionRefused, match="the vehicle is outside the mission's fence"):
        rig.executor.start([Waypoint(GOAL)])
