import subprocess
import sys

import pytest

from auv_bringup.tools.parameter_reference import parameter_page
from auv_sac_controller.policy import SHIPPED
from support.files import HOVER, ROOT, auv, auv_json, write


def test_check_says_what_it_understood(tmp_path):
    assert auv_json("check", write(tmp_path, "m.csv", "x;y;Depth\n1,5;2;3\n"))["waypoints"] == [[1.5, 2, -3]]
    assert "It lacks roll: rank 5" in auv("check", HOVER).stdout
    assert auv_json("check", SHIPPED / "rexrov2.onnx")["training"]["algorithm"] == "SAC"
    assert "does not fit" in auv("check", SHIPPED / "rexrov2.onnx", "--vehicle", HOVER).stderr


def test_check_train_fly_on_a_new_vehicle(tmp_path):
    assert auv("train", "--vehicle", HOVER, "--config", "quick", "--updates", 3000, "--out", tmp_path).returncode == 0
    assert "already holds a policy" in auv("train", "--out", tmp_path).stderr
    flown = auv_json("fly", "--vehicle", HOVER, "--controller", tmp_path / "policy.onnx", "--out", tmp_path)
    assert (flown["reached"], flown["controller"], flown["fallbacks"]) == (6, "sac", 0)


def test_evaluate_gives_the_same_through_the_ros_nodes():
    direct, through = (auv_json("evaluate", "--episodes", 4, "--speed", 1, *more) for more in ([], ["--ros"]))
    assert direct["success_rate"] == through["success_rate"] == 1
    assert all(through[name] == pytest.approx(direct[name], rel=0.1) for name in ("mean_steps", "mean_energy"))


def test_a_short_soak_finds_nothing():
    found = auv_json("bench", "soak", "--hours", 0.2, "--faults", 10)
    assert found["commands"] > 6000 and not found["unsafe"] and not found["false_fallbacks"]


@pytest.mark.parametrize("vehicle", ["rexrov2", "bluerov2-heavy"])
def test_the_selfcheck_agrees_with_the_stored_outputs(vehicle):
    assert auv_json("selfcheck", "--vehicle", vehicle)["policy_difference"] < 1e-5
    assert "NoSuchProvider is missing" in auv("selfcheck", "--provider", "NoSuchProvider").stderr


def test_the_onboard_nodes_import_no_simulator_or_trainer():
    code = """
import sys
from auv_bringup import cli, nodes, stack
[nodes.node_class(name) for name in ("supervisor", "mission", "pid", "sac", "driver", "recorder")]
print(sorted({"torch", "numba", "matplotlib", "gymnasium", "jinja2"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_the_parameter_reference_is_up_to_date():
    assert (ROOT / "docs/parameters.md").read_text() == parameter_page(), "run: auv parameters > docs/parameters.md"
