import pytest

from support.files import HOVER, auv, auv_json


@pytest.mark.slow
def test_a_policy_trained_for_a_new_vehicle_flies_it(tmp_path):
    assert auv("train", "--vehicle", HOVER, "--config", "quick", "--updates", 3000, "--out", tmp_path).returncode == 0
    assert "already holds a policy" in auv("train", "--out", tmp_path).stderr
    summary = auv_json("fly", "--vehicle", HOVER, "--controller", tmp_path / "policy.onnx", "--out", tmp_path)
    assert (summary["reached"], summary["controller"], summary["fallbacks"]) == (6, "sac", 0)
