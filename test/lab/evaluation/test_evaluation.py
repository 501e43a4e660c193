"""The figures that the README promises, on episodes that no tuning used."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

from auv_core.errors import InputError
from auv_core.vehicle.loading import load_any_vehicle
from auv_lab.evaluation import sweeps
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.trials import evaluate, fly_all, fly_episodes
from auv_lab.evaluation.underwater import Trial
from auv_lab.reports import sweep_report
from auv_sim.port.protocol import PortProtocol
from auv_sim.protocol import load_protocol


def measured(vehicle, controller, protocol="paper", episodes=2000, speed=math.inf):
    return evaluate(find_controller(controller, vehicle), Trial(vehicle, load_protocol(protocol), episodes, 11, speed))


def swept(trial, controllers, **axes):
    laws = {name: find_controller(name, trial.vehicle) for name in controllers}
    return sweeps.sweep(trial, laws, axes, lambda flights: dict(fly_all(flights)))


def test_the_papers_pid_gives_the_papers_figures(rexrov):
    found = measured(rexrov, "paper-pid")
    assert found["mean_u_norm"] == pytest.approx(532, rel=0.03) and found["mean_steps"] == pytest.approx(205, rel=0.15)


def test_our_pid_at_one_metre_a_second(rexrov):
    found = measured(rexrov, "pid", speed=1.0)
    assert found["success_rate"] >= 0.999 and found["mean_steps"] <= 185
    assert found["mean_deviation"] <= 0.25 and found["mean_energy"] <= 25


def test_the_shipped_policy_beats_the_papers_best_on_all_four(rexrov):
    found = measured(rexrov, "sac")
    assert found["success_rate"] > 0.994 and found["mean_steps"] < 154
    assert found["mean_u_sum"] < 0.72e5 and found["mean_deviation"] < 2.55


@pytest.mark.parametrize(("protocol", "least"), [("harsh", 0.995), ("dead-thruster", 0.99)])
def test_the_shipped_policies_survive_a_vehicle_that_is_not_their_model(rexrov, bluerov, protocol, least):
    for vehicle in (rexrov, bluerov):
        assert measured(vehicle, "sac", protocol, 1000, vehicle.speed_scale / 2)["success_rate"] >= least


def test_the_shipped_policy_holds_station(rexrov):
    found = measured(rexrov, "sac", "station", 40)
    assert found["station_rms"] <= 0.10 and found["station_heading_rms_deg"] <= 3


class Constant:
    period, filtered = 0.0, True

    def __init__(self, thrust):
        self.act = lambda state, *_: np.tile(thrust, (len(state), 1))


def test_metrics_match_hand_calculation(rexrov):
    """At a quarter of full thrust on one thruster, for 3 s, with no noise."""
    trial = Trial(rexrov, load_protocol("paper").changed(duration=3, action_noise=0, goal_y=20), 5)
    found = evaluate(lambda _: Constant([385.0, 0, 0, 0, 0, 0]), trial)
    assert (found["timeout_rate"], found["mean_steps"], found["success_mean_steps"]) == (1, 30, None)
    assert (found["mean_u_norm"], found["mean_u_sum"]) == pytest.approx((120.427, 3612.8), rel=1e-4)
    assert found["mean_energy"] == pytest.approx(3 * 0.25**1.5)
    surfacing = evaluate(
        lambda _: Constant([0, 900.0, 500, -500, 0, 0]), Trial(rexrov, trial.protocol.changed(duration=100), 5)
    )
    assert surfacing["collision_rate"] == 1


def test_an_episode_is_the_same_alone_as_in_a_batch(rexrov):
    alone, among = (
        fly_episodes(find_controller("pid", rexrov), Trial(rexrov, load_protocol("harsh"), n)) for n in (1, 9)
    )
    assert all(alone[name][0] == pytest.approx(among[name][0], rel=1e-6) for name in alone)


def test_a_sweep_is_paired_and_writes_its_page(rexrov, tmp_path):
    trial = Trial(rexrov, load_protocol("paper"), 60, speed=1.0)
    rows = swept(trial, ["pid", "sac"], drag=[1.5, 0.5])
    assert [(row["value"], row["controller"]) for row in rows] == [
        (0.5, "pid"),
        (0.5, "sac"),
        (1.5, "pid"),
        (1.5, "sac"),
    ]
    assert rows[2]["energy"][0] > rows[0]["energy"][2]
    assert np.ptp(rows[1]["difference"]["time"]) < 0.5 * np.ptp(rows[1]["time"])
    assert rows[0]["success"] == pytest.approx((1, 60 / (60 + 1.96**2), 1))
    sweep_report.write(tmp_path, trial, ["drag"], rows)
    assert "minus pid" in (tmp_path / "sweep.html").read_text()
    assert len(json.loads((tmp_path / "sweep.json").read_text())["rows"]) == 4
    with pytest.raises(InputError, match="cannot vary 'colour'"):
        swept(trial, ["pid"], colour=[1])


def test_the_port_policy_reaches_its_goals_and_the_randomised_one_copes_where_it_does_not(tmp_path):
    trial = PortTrial(load_any_vehicle("port-vessel"), PortProtocol(), 1000, 11)
    assert evaluate(find_controller("sac", trial.vehicle), trial)["success_rate"] >= 0.95
    trial = replace(trial, episodes=150)
    rows = swept(trial, ["sac", "sac-randomised"], mass=[175000, 350000], turn_rate=[14, 1400])
    assert [(row["value"], row["second"]) for row in rows[::2]] == [
        (175e3, 14),
        (175e3, 1400),
        (350e3, 14),
        (350e3, 1400),
    ]
    assert all(row["success"][0] > 0.85 and row["difference"]["success"][1] > 0.2 for row in rows[1::2])
    assert sweep_report.write(tmp_path, trial, ["mass", "turn_rate"], rows)[1][:3] == ["175000", "14", "sac"]
