"""Waypoints at and near the surface, on made-up positions. The RexROV 2 floats at 1.1 m."""

import pytest

from auv_bringup.mission_files import load_flyable_mission
from auv_core.estimation.pose_tracker import TrackedPose
from auv_core.faults import Fault
from auv_core.guidance.executor import MissionExecutor
from auv_core.guidance.mission_parameters import MissionParameters
from auv_core.guidance.outcomes import MissionOutcome, MissionRefused
from auv_core.guidance.route import Waypoint
from auv_core.guidance.supervisor_state import SupervisorState
from support.files import write

ARMED = SupervisorState(armed=True, arming=1)
FENCE = [-10, -3, 30, -3, 30, 3, -10, 3]


class Rig:
    def __init__(self, vehicle, *waypoints, **parameters):
        self.results = []
        self.on_mission_end = self.results.append
        self.on_problem = self.on_waypoint_reached = lambda *_: None
        self.executor = MissionExecutor(vehicle, MissionParameters(**parameters), self)
        self.executor.on_supervisor_state(ARMED, "")
        self.stay((0.0, 0.0, -10.0))
        self.executor.start([each if isinstance(each, Waypoint) else Waypoint(each) for each in waypoints])

    def stay(self, position, seconds=0.1):
        return [self.executor.on_pose(TrackedPose(position, 0.0, 0.1)) for _ in range(round(seconds / 0.1))][-1]


def test_it_flies_under_a_surface_waypoint_then_rises_and_floats_even_outside_the_fence(rexrov):
    rig = Rig(rexrov, (20.0, 0.0, 0.0), fence=FENCE, min_depth=3)
    leg = rig.stay((15.0, 0.0, -1.2), 10)
    assert leg.end == (20.0, 0.0, -1.1) and not leg.depth_only
    assert rig.stay((19.9, 0.0, -1.8)).depth_only and rig.stay((20.0, 9.0, -1.3), 3).depth_only and not rig.results
    assert rig.stay((20.0, 9.0, -1.3), 2).depth_only and rig.results[0].outcome is MissionOutcome.NONE
    rig.executor.configure(MissionParameters(fence=[-10, -3, 10, -3, 10, 3, -10, 3]))
    for state in (ARMED._replace(navigation_lost=True), ARMED):
        rig.executor.on_supervisor_state(state, "")
        assert rig.stay((20.0, 30.0, -1.3)).depth_only
    assert rig.executor.on_pose(TrackedPose((20.0, 30.0, -1.3), 0.0, dt=9.0)).depth_only
    rig.executor.on_supervisor_state(ARMED._replace(arming=2), "")
    assert not rig.stay((0.0, 0.0, -1.3)).depth_only


def test_a_vertical_leg_rises_at_once_and_the_next_begins_where_it_has_drifted_to(rexrov):
    rig = Rig(rexrov, Waypoint((0.0, 0.0, 0.0), dwell=90), (5.0, 0.0, -5.0))
    assert rig.stay((2.0, 0.0, -10.0)).depth_only and rig.stay((7.0, 0.0, -1.0), 92).depth_only
    assert rig.stay((8.0, 0.0, -1.0), 3)[:2] == ((8.0, 0.0, -1.0), (5.0, 0.0, -5.0)) and not rig.results


def test_a_rise_that_stalls_far_down_is_given_up_and_goes_on_being_tried(rexrov):
    rig = Rig(rexrov, (0.0, 0.0, 0.0))
    assert rig.stay((0.0, 0.0, -6.0), 59).depth_only and not rig.results
    assert rig.stay((0.0, 0.0, -6.0), 2).depth_only
    assert (rig.results[0].outcome, rig.results[0].fault) == (MissionOutcome.GAVE_UP, Fault.SURFACING_FAILED)


@pytest.mark.parametrize(
    ("goal_z", "position", "is_reached"),
    [(-1.1, (20.0, 0.0, -1.6), True), (-1.1, (19.0, 0.0, -1.6), False), (-5.0, (20.0, 0.0, -5.5), False)],
    ids=["stalled under it at the surface", "short of it", "far from the surface"],
)
def test_a_shallow_waypoint_that_cannot_be_risen_to_counts_as_reached(rexrov, goal_z, position, is_reached):
    rig = Rig(rexrov, (20.0, 0.0, goal_z))
    assert not rig.stay(position, 6).depth_only and bool(rig.results) is is_reached


def test_above_the_surface_is_still_refused(rexrov):
    with pytest.raises(MissionRefused, match="above the surface"):
        Rig(rexrov, (0.0, 0.0, 0.01))


FILES = {
    "m.csv": "x,y,depth\n0,0,4\n9,0,0\n",
    "m.yaml": "inertial_frame_id: world_ned\nwaypoints: [{point: [0, 0, 4]}, {point: [0, 9, 0]}]\n",
    "m.waypoints": "QGC WPL 110\n0 1 0 16 0 0 0 0 48 -4 0 1\n1 0 3 16 0 0 0 0 48 -4 -4 1\n2 0 3 16 0 0 0 0 48 -4 0 1\n",
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_may_end_at_the_surface(bluerov, tmp_path, name):
    mission = load_flyable_mission(write(tmp_path, name, FILES[name]), bluerov)
    settings = MissionParameters().route_settings(bluerov, SupervisorState())
    assert [settings.is_surface(waypoint) for waypoint in mission.waypoints] == [False, True]
