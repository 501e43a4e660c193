"""Files that tests read or make, and the command as a user runs it."""

import json
import subprocess
import sys
from pathlib import Path

import onnx
import pytest
import yaml

from auv_core.vehicle.loading import SHIPPED

ROOT = Path(__file__).parents[2]
HOVER = ROOT / "auv_bringup/auv_bringup/examples/hover-auv.yaml"
SMALL_AUV = ROOT / "test/data/small-auv.yaml"
AUV = [sys.executable, "-m", "auv_bringup"]
COMMAND_TIMEOUT = 280  # s; under pytest's own limit, so that the failure names the command


def sample(name):
    """Another project's file. The test is skipped where those are not at hand."""
    path = ROOT.parent / "shared" / "samples" / name
    if not path.exists():
        pytest.skip("the folder of other projects' sample files is not beside this checkout")
    return path


def write(folder, name, text):
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder / name


def edited_vehicle(folder, base="rexrov2", **changes):
    """A shipped vehicle's file with keys changed; None removes one."""
    data = yaml.safe_load((SHIPPED / f"{base}.yaml").read_text()) | changes
    kept = {key: value for key, value in data.items() if value is not None}
    return write(folder, "vehicle.yaml", yaml.safe_dump(kept))


def wired_vehicle(folder, wiring, base="bluerov2-heavy"):
    """A shipped vehicle's file, with keys added to the thrusters whose indices `wiring` has."""
    thrusters = yaml.safe_load((SHIPPED / f"{base}.yaml").read_text())["thrusters"]
    folder.mkdir(exist_ok=True)
    return edited_vehicle(folder, base, thrusters=[keys | wiring.get(n, {}) for n, keys in enumerate(thrusters)])


def linear_policy(path, vehicle, weights, bias):
    """A policy file whose thrust is `features @ weights + bias`, for making it misbehave."""
    from auv_sac_controller.policy import shipped_policy

    constants = [
        onnx.numpy_helper.from_array(weights.astype("float32"), "weights"),
        onnx.numpy_helper.from_array(bias.astype("float32"), "bias"),
    ]
    features = onnx.helper.make_tensor_value_info("features", onnx.TensorProto.FLOAT, [None, None])
    thrust = onnx.helper.make_tensor_value_info("thrust", onnx.TensorProto.FLOAT, [None, None])
    product = onnx.helper.make_node("Gemm", ["features", "weights", "bias"], ["thrust"])
    graph = onnx.helper.make_graph([product], "test", [features], [thrust], constants)
    model = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)])
    metadata = shipped_policy(vehicle).metadata.model_copy(update={"probes": [], "answers": []})
    onnx.helper.set_model_props(model, metadata.to_onnx())
    onnx.save(model, path)
    return str(path)


def auv(*words, cwd=None):
    return subprocess.run([*AUV, *map(str, words)], capture_output=True, text=True, cwd=cwd, timeout=COMMAND_TIMEOUT)


def auv_json(*words):
    done = auv(*words, "--json")
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)
