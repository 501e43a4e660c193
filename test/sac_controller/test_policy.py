import shutil

import numpy as np
import onnx
import onnxruntime
import pytest

from auv_core.errors import InputError
from auv_core.vehicle.loading import load_vehicle
from auv_sac_controller.controller import PolicyLaw
from auv_sac_controller.policy import SHIPPED, Policy, shipped_policy
from support.files import HOVER, edited_vehicle, linear_policy, sample, write


def test_a_policy_runs_alone_and_explains_itself(tmp_path):
    session = onnxruntime.InferenceSession(shutil.copy(SHIPPED / "rexrov2.onnx", tmp_path))
    keys = {"format", "features", "period", "fingerprint", "training", "scales"}
    assert {f"auv.{key}" for key in keys} <= set(session.get_modelmeta().custom_metadata_map)
    (thrust,) = session.run(None, {"features": np.random.default_rng(0).normal(0, 3, (99, 35)).astype(np.float32)})
    assert 1000 < np.abs(thrust).max() <= 1540


def test_ballast_does_not_void_a_policy(tmp_path):
    vehicle = load_vehicle(edited_vehicle(tmp_path, name="mine", mass=1900, center_of_buoyancy=[0.01, 0, 0.32]))
    assert PolicyLaw(vehicle, shipped_policy(vehicle)).policy.metadata.vehicle == "rexrov2"


def test_other_thrusters_void_a_policy(rexrov, bluerov, tmp_path):
    policy = shipped_policy(rexrov)
    swapped = rexrov.allocation[:, [0, 1, 3, 2, 4, 5]].tolist()
    for changes, why in (
        ({"thrusters": None, "allocation": swapped}, "thruster 2 of rexrov2 sits or points elsewhere"),
        ({"thruster_model": {"max_thrust": 1200}}, "thruster 0 of rexrov2 has other limits"),
    ):
        with pytest.raises(InputError, match=why):
            PolicyLaw(load_vehicle(edited_vehicle(tmp_path, **changes)), policy)
    with pytest.raises(InputError, match="it drives 6 thrusters, and bluerov2-heavy has 8"):
        PolicyLaw(bluerov, policy)
    with pytest.raises(InputError, match=r"no shipped policy fits .* 'auv train"):
        shipped_policy(load_vehicle(HOVER))


def test_a_broken_policy_is_refused_before_it_flies(rexrov, tmp_path):
    newer = onnx.load(SHIPPED / "rexrov2.onnx")
    onnx.helper.set_model_props(newer, {"auv.format": "3"})
    cases = {
        "not a usable ONNX model": write(tmp_path, "a.onnx", (SHIPPED / "rexrov2.onnx").read_bytes()[:999]),
        "policy format 3 is unknown": write(tmp_path, "b.onnx", newer.SerializeToString()),
        "does not run on its own 35 features": linear_policy(
            tmp_path / "c.onnx", rexrov, np.zeros((9, 6)), np.zeros(6)
        ),
        "outputs for 6 thrusters": linear_policy(tmp_path / "d.onnx", rexrov, np.zeros((35, 4)), np.zeros(4)),
        "not finite": linear_policy(tmp_path / "e.onnx", rexrov, np.zeros((35, 6)), np.full(6, np.nan)),
    }
    for why, path in cases.items():
        with pytest.raises(InputError, match=rf"\.onnx: .*{why}"):
            PolicyLaw(rexrov, Policy(tmp_path / path))


@pytest.mark.parametrize("name", ["rexrov2", "bluerov2-heavy", "port-vessel", "variants/sac-compass"])
@pytest.mark.parametrize("fill", [b"\0", b"\xff", b"\x3f"], ids=["zeros", "nan", "large"])
def test_a_policy_with_a_bad_sector_in_its_weights_never_loads(tmp_path, name, fill):
    content = (SHIPPED / f"{name}.onnx").read_bytes()
    weights = max((tensor.raw_data for tensor in onnx.load_from_string(content).graph.initializer), key=len)
    start = content.index(weights) + len(weights) // 8 * 4
    with pytest.raises(InputError, match=r"bad\.onnx: is damaged"):
        Policy(write(tmp_path, "bad.onnx", content[:start] + 4096 * fill + content[start + 4096 :]))


def test_another_projects_model_is_refused():
    with pytest.raises(InputError, match="not one of our policies"):
        Policy(sample("fastsac_t1_29dof.onnx"))
