"""The simulated navigation filter fails in each of its ways, and the true vehicle is judged."""

import pytest

from auv_core.errors import InputError
from auv_core.faults import Fault
from auv_interfaces.action import FollowWaypoints

Result = FollowWaypoints.Result
START, FAR = [0.0, 0.0, -4.0], (90.0, 0.0, -4.0)


def under_way(composed, controller="pid", **parameters):
    rig = composed(controller, "bluerov2-heavy", start=START, **parameters)
    result = rig.send(FAR)
    rig.wait(2)
    return rig, result


def comes_up(rig, within):
    return rig.wait(within, lambda: rig.position[2] > -0.4)


def test_the_surface_service_brings_it_up_on_the_pid_and_arming_gives_the_policy_back(composed):
    rig, result = under_way(composed, "sac")
    rig.client.surface()
    assert rig.outcome(result, 1).error_code != Result.NONE and comes_up(rig, 20)
    status = rig.client.status
    assert (status.response_code, status.controller, status.fallbacks) == (Fault.SURFACE_REQUESTED, "pid", 0)
    rig.client.arm()
    assert rig.wait(1, lambda: rig.commands[-1].source == "sac")
    rig.client.disarm()
    with pytest.raises(InputError, match="not armed"):
        rig.client.surface()


def test_dead_reckoning_and_slow_stamps_are_flown_by(composed):
    rig = composed("pid", navigation="dead_reckoning", clock_drift=-0.03, max_position_sigma=1.0)
    assert rig.outcome(rig.send((40, 0, -20))).error_code == Result.NONE
    assert rig.simulator.time > 40 and rig.supervision.fault_count == 0


@pytest.mark.parametrize(("mode", "code"), [("dvl_lost", Fault.NAVIGATION_TIMEOUT), ("depth_lost", Fault.DEPTH_LOST)])
def test_a_lost_sensor_ends_the_mission_at_the_surface(composed, mode, code):
    rig, result = under_way(composed)
    rig.change("simulator", navigation=mode)
    assert rig.outcome(result, 25).error_code != Result.NONE and rig.client.status.response_code == code
    assert comes_up(rig, 40) and rig.client.status.depth_lost is (mode == "depth_lost")
    with pytest.raises(InputError, match="is lost"):
        rig.client.arm()


@pytest.mark.parametrize(
    ("lost", "back"), [({"navigation": "attitude_lost"}, {"navigation": "healthy"}), ({"dropout": 1}, {"dropout": 0})]
)
def test_with_nothing_to_steer_by_the_mission_ends_and_it_surfaces_when_it_can(composed, lost, back):
    rig, result = under_way(composed)
    rig.change("simulator", **lost)
    assert rig.outcome(result, 25).error_code != Result.NONE
    assert abs(rig.simulator.thrust).max() < 2  # N; zero, or the open-loop lift
    rig.wait(0.5)
    assert rig.client.status.response_code == Fault.NAVIGATION_TIMEOUT
    rig.change("simulator", **back)
    assert comes_up(rig, 30)


@pytest.mark.parametrize(
    ("setting", "why"), [({"odometry_rate": 2}, "rate is 2 Hz"), ({"clock_drift": -0.2}, "20% slow")]
)
def test_odometry_that_does_not_keep_time_is_refused_by_name(composed, setting, why):
    rig = composed("pid")
    rig.client.disarm()
    rig.change("simulator", **setting)
    rig.wait(15)
    with pytest.raises(InputError, match=why):
        rig.client.arm()


def test_unknown_covariance_is_flown_by_with_a_warning(composed):
    rig = composed("pid")
    rig.wait(1)
    assert "covariance" not in rig.health().message
    rig.change("simulator", navigation="no_covariance")
    assert rig.wait(2, lambda: rig.client.status.covariance_unknown) and rig.commands[-1].source == "pid"
    assert "no covariance for position, depth, attitude" in rig.health().message


def test_thrust_that_takes_it_down_is_cut_and_it_floats_up(composed):
    """Every vertical thruster turns the wrong way just as it sets off for the surface."""
    rig = composed("pid", "bluerov2-heavy", start=START, buoyancy=0.05)
    rig.client.surface()
    rig.change("simulator", thruster_health=[1, 1, 1, 1, -1, -1, -1, -1])
    assert comes_up(rig, 120) and rig.supervision.armed
    assert "surfacing_failed" in {command.source for command in rig.commands}
