"""Files written by releases 0.1.0 (format1) and 0.2.0 (format2).

They must open whole in every later one, so they are never remade.
"""

import dataclasses

import numpy as np
import pytest
import safetensors.torch
import torch

from auv_core.vehicle.loading import load_any_vehicle, load_vehicle
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_lab.reports.flight_log import read_log
from auv_lab.reports.flight_report import write_report
from auv_lab.training.checkpoint import stored_tensors
from auv_lab.training.trainer import Trainer
from auv_sim.port.protocol import PortProtocol
from auv_sim.protocol import load_protocol
from support.files import ROOT

FORMAT_1 = ROOT / "test/data/format1"
FORMAT_2 = ROOT / "test/data/format2"


def test_a_stored_policy_still_flies_its_stored_vehicle():
    vehicle = load_vehicle(FORMAT_1 / "vehicle.yaml")
    law = find_controller(str(FORMAT_1 / "policy.onnx"), vehicle)
    metrics = evaluate(law, UnderwaterTrial(vehicle, load_protocol("paper"), 100))
    assert metrics["success_rate"] >= 0.95 and metrics["mean_deviation"] < 1.5


def test_a_stored_recording_still_reports(tmp_path):
    log = read_log(FORMAT_1 / "flight.mcap")
    assert log.complete and log.vehicle.mass == 85
    _, last_x = log.table("/ground_truth", lambda odometry: [odometry.pose.pose.position.x])[-1]
    assert last_x == pytest.approx(2, abs=0.5)
    write_report(FORMAT_1 / "flight.mcap", tmp_path / "report.html")
    assert "pid is flying" in (tmp_path / "report.html").read_text()


def test_a_stored_recordings_vehicle_opens_whole():
    recorded = read_log(FORMAT_1 / "flight.mcap").vehicle
    expected = load_vehicle(FORMAT_1 / "vehicle.yaml")
    for field in dataclasses.fields(expected):
        np.testing.assert_equal(getattr(recorded, field.name), getattr(expected, field.name), err_msg=field.name)


def test_a_stored_checkpoint_still_resumes(rexrov):
    trainer = Trainer.resume(FORMAT_1 / "checkpoint.safetensors", rexrov, None, "cpu")
    trainer.advance()
    assert (trainer.learner.updates, trainer.recipe.actor) == (44, [16])


@pytest.mark.parametrize(
    ("path", "vehicle", "updates"),
    [
        (FORMAT_1 / "checkpoint.safetensors", "rexrov2", 40),
        (FORMAT_2 / "value-sac.safetensors", "rexrov2", 120),
        (FORMAT_2 / "muzero.safetensors", "port-vessel", 120),
    ],
    ids=["sac", "value-sac", "muzero"],
)
def test_a_stored_checkpoint_of_each_algorithm_resumes_with_every_tensor_equal(path, vehicle, updates):
    trainer = Trainer.resume(path, load_any_vehicle(vehicle), None, "cpu")
    learner = trainer.learner
    stored = safetensors.torch.load_file(path)
    torch.testing.assert_close(stored_tensors(learner), stored, rtol=0, atol=0)

    # The comparison above goes through the table both ways, so it cannot see the optimiser's moments change places.
    optimizer = learner.actor_optimizer if trainer.recipe.algorithm == "sac" else learner.optimizer
    network = learner.model if trainer.recipe.algorithm == "muzero" else learner.actor
    state = optimizer.state_of(next(network.parameters()))
    assert state.first_moment.min() < 0 <= state.second_moment.min()

    assert learner.updates == updates
    trainer.advance()
    assert all(tensor.isfinite().all() for tensor in stored_tensors(learner).values())


def test_a_stored_port_policy_of_format_2_still_reaches_its_goals():
    vessel = load_any_vehicle(FORMAT_2 / "vessel.yaml")
    law = find_controller(str(FORMAT_2 / "port.onnx"), vessel)
    assert evaluate(law, PortTrial(vessel, PortProtocol(), 100))["success_rate"] > 0.9


def test_a_stored_unfiltered_policy_of_format_2_still_reaches_its_goals(rexrov):
    law = find_controller(str(FORMAT_2 / "four-values.onnx"), rexrov)
    assert evaluate(law, UnderwaterTrial(rexrov, load_protocol("paper"), 100))["success_rate"] > 0.9
