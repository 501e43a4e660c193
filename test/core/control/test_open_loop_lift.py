"""The thrust of the open-loop lift, and the vehicles that get none."""

import dataclasses

import pytest

from auv_core.control.open_loop_lift import OpenLoopLift
from auv_core.vehicle.loading import load_vehicle
from support.files import HOVER


def test_it_does_without_a_thruster_if_it_can_stay_upright(bluerov):
    thrust = OpenLoopLift(bluerov).blind(frozenset({4}), 1.0)
    assert thrust[4] == 0 and (bluerov.allocation @ thrust)[2:5] == pytest.approx([4.95, 0, 0], abs=0.05)
    assert OpenLoopLift(bluerov).blind(frozenset({4, 5, 6, 7}), 1.0) is None
    heavy = dataclasses.replace(load_vehicle(str(HOVER)), mass=95.0)
    assert OpenLoopLift(heavy).blind(frozenset(), 1.0) and OpenLoopLift(heavy).blind(frozenset({3}), 1.0) is None


@pytest.mark.parametrize("offset", [(0, 0, 0), (0, 0, -0.01), (0.01, 0, 0.01)], ids=["neutral", "top-heavy", "trimmed"])
def test_a_vehicle_that_does_not_lie_upright_by_itself_gets_none(bluerov, offset):
    vehicle = dataclasses.replace(bluerov, center_of_buoyancy=bluerov.center_of_mass + offset)
    assert OpenLoopLift(vehicle).blind(frozenset(), 1.0) is None
