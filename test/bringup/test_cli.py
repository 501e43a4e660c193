import subprocess
import sys

from auv_runtime.client import connect
from support.files import auv, edited_vehicle, write


def modules_imported_by(code):
    program = f"import sys\n{code}\nprint(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    )


def test_the_help_needs_no_slow_import():
    assert not modules_imported_by("import auv_bringup.cli") & {"numpy", "pydantic", "rclpy", "onnxruntime"}


def test_the_onboard_nodes_import_no_simulator_or_trainer():
    code = """
from auv_bringup import cli
from auv_bringup.stack import composition, nodes
for name in ("supervisor", "mission", "pid", "sac", "driver", "recorder"):
    nodes.node_class(name)
"""
    assert not modules_imported_by(code) & {"torch", "numba", "matplotlib", "gymnasium", "jinja2"}


def test_bad_input_gets_one_line_before_anything_moves(tmp_path):
    cases = {
        "none.yaml: cannot be read": ["fly", "none.yaml"],
        "m.csv: waypoint 2 at (1, 1, 5) is above the surface": [
            "fly",
            write(tmp_path, "m.csv", "x,y,z\n0,0,-5\n1,1,5\n"),
        ],
        "vehicle.yaml: mass: Input should be greater than 0": ["fly", "--vehicle", edited_vehicle(tmp_path, mass=0)],
        "p.onnx: is not a usable ONNX model": ["fly", "--controller", write(tmp_path, "p.onnx", "text")],
        "controller 'lqr' is not": ["evaluate", "--controller", "lqr"],
        "has 8 thrusters": ["evaluate", "--plant", "bluerov2-heavy"],
        "it needs --vehicle": ["up", "--sim", "none"],
        "needs the parameter 'vehicle'": ["node", "supervisor"],
        "m.csv: is not a recording": ["report", "m.csv"],
    }
    for why, words in cases.items():
        done = auv(*words, cwd=tmp_path)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1) and why in done.stderr
    assert not (tmp_path / "runs").exists()


def test_a_log_folder_that_cannot_be_made_is_named_and_does_not_hinder_the_operator(monkeypatch, tmp_path):
    monkeypatch.setenv("ROS_HOME", str(write(tmp_path, "a-file", "")))
    monkeypatch.delenv("ROS_LOG_DIR", raising=False)
    done = auv("node", "supervisor")
    assert done.returncode == 1 and "a-file/log" in done.stderr and "--ros-args" not in done.stderr
    with connect("nobody") as client:
        assert client.status is None
