"""The figures that the README promises, on episodes that no tuning used."""

import math

import pytest

from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_sim.port.protocol import PortProtocol
from auv_sim.protocol import load_protocol
from support.ports import VESSEL


def measured(vehicle, controller, protocol="paper", episodes=2000, speed=math.inf):
    return evaluate(
        find_controller(controller, vehicle), UnderwaterTrial(vehicle, load_protocol(protocol), episodes, 11, speed)
    )


def test_the_papers_pid_gives_the_papers_figures(rexrov):
    protocol = load_protocol("paper").changed(quaternion_noise=True)
    as_in_the_paper = UnderwaterTrial(rexrov, protocol, 2000, 11, odometry_period=0.05, protected=False)
    metrics = evaluate(find_controller("paper-pid", rexrov), as_in_the_paper)
    assert metrics["mean_u_norm"] == pytest.approx(532, rel=0.03) and metrics["mean_steps"] == pytest.approx(
        205, rel=0.15
    )


def test_our_pid_at_one_metre_a_second(rexrov):
    metrics = measured(rexrov, "pid", speed=1.0)
    assert metrics["success_rate"] >= 0.999 and metrics["mean_steps"] <= 185
    assert metrics["mean_deviation"] <= 0.25 and metrics["mean_energy"] <= 25


def test_the_shipped_policy_beats_the_papers_best_on_all_four(rexrov):
    metrics = measured(rexrov, "sac")
    assert metrics["success_rate"] > 0.994 and metrics["mean_steps"] < 154
    assert metrics["mean_u_sum"] < 0.72e5 and metrics["mean_deviation"] < 2.55


@pytest.mark.slow
@pytest.mark.parametrize(("protocol", "least"), [("harsh", 0.995), ("dead-thruster", 0.99)])
def test_the_shipped_policies_survive_a_vehicle_that_is_not_their_model(rexrov, bluerov, protocol, least):
    for vehicle in (rexrov, bluerov):
        assert measured(vehicle, "sac", protocol, 1000, vehicle.speed_scale / 2)["success_rate"] >= least


def test_the_shipped_policy_holds_station(rexrov):
    metrics = measured(rexrov, "sac", "station", 40)
    assert metrics["station_rms"] <= 0.10 and metrics["station_heading_rms_deg"] <= 3


def test_the_port_policy_reaches_its_goals():
    trial = PortTrial(VESSEL, PortProtocol(), 1000, 11)
    assert evaluate(find_controller("sac", VESSEL), trial)["success_rate"] >= 0.95
