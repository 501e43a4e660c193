"""Files written by releases 0.1.0 (format1) and 0.2.0 (format2).

They must open whole in every later one, so they are never remade.
"""

import pytest

from auv_core.vehicle.loading import load_any_vehicle, load_vehicle
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import Trial
from auv_lab.reports.flight_log import read_log
from auv_lab.reports.flight_report import write_report
from auv_sim.port.protocol import PortProtocol
from auv_sim.protocol import load_protocol
from support.files import ROOT

STORED = ROOT / "test/data/format1"


def test_a_stored_policy_still_flies_its_stored_vehicle():
    vehicle = load_vehicle(STORED / "vehicle.yaml")
    law = find_controller(str(STORED / "policy.onnx"), vehicle)
    found = evaluate(law, Trial(vehicle, load_protocol("paper"), 100))
    assert found["success_rate"] >= 0.95 and found["mean_deviation"] < 1.5


def test_a_stored_recording_still_reports(tmp_path):
    log = read_log(STORED / "flight.mcap")
    assert log.complete and log.vehicle.mass == 85
    assert log.table("/ground_truth", lambda each: [each.pose.pose.position.x])[-1, 1] == pytest.approx(2, abs=0.5)
    write_report(STORED / "flight.mcap", tmp_path / "report.html")
    assert "pid is flying" in (tmp_path / "report.html").read_text()


def test_a_stored_checkpoint_still_resumes(rexrov):
    from auv_lab.training.trainer import Trainer

    trainer = Trainer.resume(STORED / "checkpoint.safetensors", rexrov, None, "cpu")
    trainer.advance()
    assert (trainer.learner.updates, trainer.recipe.actor) == (44, [16])


def test_stored_policies_of_format_2_still_reach_their_goals(rexrov):
    vessel = load_any_vehicle(STORED / "../format2/vessel.yaml")
    for name, trial in (
        ("port", PortTrial(vessel, PortProtocol(), 100)),
        ("four-values", Trial(rexrov, load_protocol("paper"), 100)),
    ):
        assert (
            evaluate(find_controller(str(STORED / f"../format2/{name}.onnx"), trial.vehicle), trial)["success_rate"]
            > 0.9
        )
