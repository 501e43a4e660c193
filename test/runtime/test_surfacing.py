"""Coming up, through the real nodes."""

from itertools import groupby

import pytest
from std_msgs.msg import Bool

from auv_bringup.simulation.truth import is_afloat, tilt_of
from auv_core.faults import Fault
from auv_core.guidance.route import Waypoint
from auv_core.vehicle.loading import load_vehicle
from auv_interfaces.action import FollowWaypoints
from support.files import HOVER

Result = FollowWaypoints.Result
BLUEROV = "bluerov2-heavy"


def abort(rig):
    publisher = rig.client.create_publisher(Bool, "abort", 1)
    while not rig.supervision.response:
        publisher.publish(Bool(data=True))
        rig.wait(0.2)


def mean_watts(rig, vehicle, seconds):
    first = len(rig.commands)
    rig.wait(seconds)
    return vehicle.electrical_power(rig.thrusts(first)).mean()


@pytest.mark.parametrize(("name", "current"), [(HOVER, 1.0), (BLUEROV, 1.1)], ids=["hover", "bluerov"])
def test_an_abort_brings_it_up_in_a_current_from_the_side_that_it_cannot_stem(composed, name, current):
    rig = composed("pid", name, start=[0, 0, -5])
    result = rig.send((30, 0, -5))
    rig.wait(1)
    abort(rig)
    rig.change("simulator", current=[0, current, 0])
    assert rig.outcome(result).error_code == Result.ABORTED
    floating_z = -load_vehicle(str(name)).floating_depth
    assert rig.wait(25, lambda: rig.position[2] > floating_z - 0.1)
    assert min(z for _, _, z in rig.track) > -5.4


@pytest.mark.parametrize("controller", ["pid", "sac"])
def test_a_mission_surfaces_on_its_way_and_floats_at_its_end_under_the_pid(composed, bluerov, controller):
    rig = composed(controller, BLUEROV, start=[0.0, 0.0, -1.5])
    result = rig.outcome(rig.send(Waypoint((1, 0, 0), dwell=2), (2, 0, -1.5), (2, 0, 0)))
    assert (result.error_code, result.fault_code, result.reached) == (Result.NONE, Fault.NONE, 3)
    rig.wait(3)
    assert mean_watts(rig, bluerov, 5) < 40 and rig.position[2] > -0.45 and rig.supervision.fault_count == 0
    flown_by = [source for source, _ in groupby(command.source for command in rig.commands if any(command.thrust))]
    assert flown_by == (["sac", "pid"] * 2 if controller == "sac" else ["pid"]) and rig.supervision.fallbacks == 0


def test_a_shallow_waypoint_is_reached_and_let_go_of_when_the_reading_is_too_deep(composed, bluerov):
    rig = composed("pid", BLUEROV, start=[0, 0, -1])
    rig.change("simulator", depth_offset=0.3)
    assert rig.outcome(rig.send((1, 0, -bluerov.floating_depth))).error_code == Result.NONE
    rig.wait(10)
    assert mean_watts(rig, bluerov, 5) < 60 and rig.position[2] > -0.45


@pytest.mark.slow
@pytest.mark.parametrize("buoyancy", [0.0, -0.04])
def test_a_heavy_vehicle_comes_up_with_all_its_vertical_thrusters_reversed(composed, bluerov, buoyancy):
    rig = composed("pid", BLUEROV, start=[0, 0, -3], buoyancy=buoyancy)
    rig.wait(2)
    rig.change("simulator", thruster_health=[-1.0 if abs(up) > 0.9 else 1.0 for up in bluerov.allocation[2]])
    rig.client.surface()
    assert rig.wait(240, lambda: rig.supervision.open_loop_lift() and is_afloat(bluerov, rig.simulator.world.state[0]))
    assert not rig.wait(20, lambda: not is_afloat(bluerov, rig.simulator.world.state[0]))
    assert tilt_of(rig.simulator.world.state[0]) < 20 and "open loop" in rig.health().message


@pytest.mark.slow
@pytest.mark.parametrize("loss", [{"dropout": 1.0}, {"navigation": "attitude_lost"}], ids=["odometry", "attitude"])
def test_a_heavy_vehicle_comes_up_with_no_odometry_or_no_attitude(composed, bluerov, loss):
    rig = composed("pid", BLUEROV, start=[0, 0, -3])
    rig.send((30, 0, -3))
    rig.wait(3)
    tilts = []
    rig.simulator.on_step = lambda: tilts.append(tilt_of(rig.simulator.world.state[0]))
    rig.change("simulator", current=[0.0, 0.5, 0.0], **loss)
    assert rig.wait(90, lambda: is_afloat(bluerov, rig.simulator.world.state[0]))
    assert mean_watts(rig, bluerov, 10) < 15 and is_afloat(bluerov, rig.simulator.world.state[0])
    assert rig.supervision.response_code is Fault.NAVIGATION_TIMEOUT and max(tilts) < 60


@pytest.mark.slow
@pytest.mark.parametrize("thrust", [1.0, -1.0])
def test_the_light_bluerov_comes_up_with_a_vertical_thruster_stuck_at_full(composed, thrust):
    plant = load_vehicle("bluerov2-heavy-light")
    rig = composed("pid", BLUEROV, plant=plant.name, start=[0, 0, -5])
    rig.send((30, 0, -5))
    rig.wait(3)
    rig.change("simulator", stuck_thruster=4, stuck_thrust=thrust)
    assert rig.wait(120, lambda: rig.supervision.surfacing and is_afloat(plant, rig.simulator.world.state[0]))
    assert not rig.wait(30, lambda: rig.position[2] < -2.5)  # the thruster keeps it tumbling, and ducks it
