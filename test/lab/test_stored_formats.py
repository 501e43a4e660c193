"""Files written by release 0.1.0. They must open whole in every later one, so they are never remade."""

import pytest

from auv_core.vehicle import load_vehicle
from auv_lab.controllers import find_controller
from auv_lab.evaluation import Trial
from auv_lab.flight_log import read_log
from auv_lab.report import write_report
from auv_lab.trials import evaluate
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
