import pytest

from support.files import auv, auv_json


@pytest.mark.parametrize("vehicle", ["rexrov2", "bluerov2-heavy"])
def test_the_selfcheck_agrees_with_the_stored_outputs(vehicle):
    assert auv_json("selfcheck", "--vehicle", vehicle)["policy_difference"] < 1e-5
    assert "NoSuchProvider is missing" in auv("selfcheck", "--provider", "NoSuchProvider").stderr
