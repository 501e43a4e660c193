import pytest

from auv_core.vehicle.loading import load_any_vehicle
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.trials import Evaluation
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_lab.studies.study import Study
from auv_lab.workers import in_process
from auv_sim.port.protocol import load_port_protocol
from auv_sim.protocol import load_protocol
from support.files import ROOT, write

POLICIES = ROOT / "test/data/format2"


@pytest.mark.parametrize(
    ("vehicle_name", "controller", "digest"),
    [
        ("rexrov2", "pid", "83b0d533432a1e047814"),
        ("rexrov2", "paper-pid", "35dd44e16f5daf8c2bae"),
        ("rexrov2", POLICIES / "four-values.onnx", "3248e18781f80bad0d57"),
        ("port-vessel", POLICIES / "port.onnx", "cd3f094d8f7955a5344b"),
    ],
)
def test_a_result_is_found_under_the_name_that_release_0_2_gave_it(tmp_path, vehicle_name, controller, digest):
    vehicle = load_any_vehicle(vehicle_name)
    if vehicle_name == "port-vessel":
        trial = PortTrial(vehicle, load_port_protocol("paper"), 2)
    else:
        trial = UnderwaterTrial(vehicle, load_protocol("paper"), 2)
    (tmp_path / "flights").mkdir()
    write(tmp_path / "flights", f"{digest}.json", '{"ending": [-1, -1]}')
    totals = Study(tmp_path, in_process).run([Evaluation(find_controller(str(controller), vehicle), trial)])
    assert totals[0]["ending"].tolist() == [-1, -1]
