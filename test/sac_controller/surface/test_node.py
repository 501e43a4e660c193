"""The port policy in the SAC node, between the simulator node and the thruster driver."""

import math

import numpy as np
import pytest
from std_msgs.msg import Float64

from auv_bringup.simulation.port_flight import goal_of
from auv_core.errors import InputError
from auv_core.guidance.reference import Leg
from auv_core.state import VELOCITY, YAW_RATE
from auv_core.surface.stop import Stop
from auv_core.vehicle.loading import load_any_vehicle
from auv_runtime.ros.qos import RELIABLE
from auv_sac_controller.policy import shipped_policy
from auv_sac_controller.surface.controller import VesselLaw
from support.composed import transition


def under_way(composed, controller="sac", **parameters):
    run = composed(controller, "port-vessel", **parameters)
    result = run.send(*goal_of(run.simulator.world))
    assert run.wait(40, lambda: abs(run.simulator.world.state[0, VELOCITY]) > 2)
    return run, result


def at_rest(run):
    return run.wait(60, lambda: np.abs(run.simulator.world.state[0, [VELOCITY, YAW_RATE]]).max() < 0.01)


def test_it_reaches_the_goal_by_thrust_and_rudder_with_mass_and_turn_rate_changed_on_the_way(composed):
    run, result = under_way(composed)
    rudder, world = [], run.simulator.world
    run.client.create_subscription(Float64, "simulated/rudder", lambda angle: rudder.append(angle.data), RELIABLE)
    run.change("simulator", vessel_mass=350000.0, turn_rate=140.0)
    before, applied = world.state[0, [VELOCITY, YAW_RATE]], []
    run.simulator.on_step = lambda: applied.append(run.simulator.thrust[0].copy())
    run.wait(4)
    gained = 0.2 * np.sum(applied, axis=0) * [1 / 350000, 0.14]
    assert world.state[0, [VELOCITY, YAW_RATE]] - before == pytest.approx(gained) and gained.all()

    assert run.outcome(result, 200).reached == 1 and run.supervision.fallbacks == 0
    assert at_rest(run) and math.dist(run.position[:2], world.goal[0]) < 40 and not run.simulator.scene.problem
    assert 0.05 < np.abs(rudder).max() <= 1
    assert "scan" in run.nodes["supervisor"].links["sac"].status.inputs


def test_when_the_scan_stops_the_vessel_is_stopped(composed):
    run, _ = under_way(composed)
    run.simulator._scan_out = run.simulator.create_publisher(run.simulator._scan_out.msg_type, "elsewhere", 1)
    assert run.wait(1.5, lambda: run.supervision.fallbacks)
    assert (
        "sac has no usable scan" in run.supervision.last_fault.text
        and at_rest(run)
        and run.commands[-1].source == "stop"
    )


def test_when_the_policy_is_deactivated_the_vessel_is_stopped(composed):
    run, _ = under_way(composed)
    assert transition(run.client, "sac_controller", "deactivate")
    assert at_rest(run) and run.commands[-1].source == "stop" and run.supervision.armed


def test_a_cancel_stops_it_and_the_randomised_policy_loads_live(composed):
    run, _ = under_way(composed)
    run.change("sac_controller", policy="sac-randomised")
    run.client.cancel()
    assert at_rest(run) and run.supervision.fallbacks == 0
    assert run.outcome(run.send(*goal_of(run.simulator.world)), 200).reached == 1 and not run.simulator.scene.problem


def test_what_is_for_the_other_kind_of_craft_is_refused(composed):
    run = composed("sac", "port-vessel")
    with pytest.raises(InputError, match="mass: is for an underwater vehicle; a vessel has vessel_mass"):
        run.change("simulator", mass=2.0)
    with pytest.raises(InputError, match="was trained for rexrov2 and does not fit"):
        run.change("sac_controller", policy="sac-compass")


@pytest.mark.parametrize(
    "leg",
    [Leg((50.0, 0.0, -0.3), (50.0, 0.0, 0.0), 5.0), Leg((-90.0, 0.0, 0.0), (3.0, 0.0, 0.0), 5.0)],
    ids=["told to surface", "brought back inside its fence"],
)
def test_a_leg_with_nowhere_to_go_stops_it_too(leg):
    vessel = load_any_vehicle("port-vessel")
    state = np.array([[0, 0, 0, 0, 0, 0, 1, 1.0, 0, 0, 0, 0, 0.01]])
    command = VesselLaw(vessel, shipped_policy(vessel)).act(state, leg.row(), np.zeros((1, 2)), 0.2)
    assert command == pytest.approx(Stop(vessel).act(state, None, None, 0.2))
