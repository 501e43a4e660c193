import pytest

from auv_core.control import capabilities
from auv_core.vehicle.loading import load_vehicle
from support.files import HOVER


def test_limits_match_hand_calculation(rexrov, bluerov):
    assert capabilities.trim(rexrov)["rise_speed"] == pytest.approx(0.23, abs=0.005)
    surge = capabilities.axis_limits(bluerov)["surge"]
    assert surge["force"][1] == pytest.approx(2 * (51.4 + 39.9) * 0.7071, rel=0.015)
    assert surge["speed"][1] == pytest.approx(0.9, abs=0.02)
    assert all(not loss["lost_axes"] for loss in capabilities.thruster_losses(bluerov))
    assert all(len(loss["lost_axes"]) == 1 for loss in capabilities.thruster_losses(rexrov))
    assert capabilities.uncontrolled_axes(load_vehicle(HOVER)) == ["roll"]
