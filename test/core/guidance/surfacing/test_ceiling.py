"""A hold near the surface, flown by the PID in batch."""

import numpy as np
import pytest

from auv_core.guidance.reference import Leg
from auv_core.vehicle.loading import load_vehicle
from support.closed_loop import CALM, world_of
from support.files import HOVER
from support.guided import GuidedFlight


@pytest.mark.parametrize("name", ["bluerov2-heavy", HOVER, "rexrov2"], ids=["bluerov", "hover", "rexrov"])
def test_it_lets_go_of_a_depth_that_the_reading_puts_above_the_water(name):
    vehicle = load_vehicle(str(name))
    floating_z = -vehicle.floating_depth
    world = world_of(vehicle, 3, (0.0, 0.0, floating_z - 0.4), **CALM)
    flight = GuidedFlight(vehicle, world, too_deep=np.array([0.0, 0.2, 0.5]))
    hold = Leg.hold((0.0, 0.0, floating_z), 0.0, vehicle.cruise_speed)
    flight.fly(35, mission_leg=hold)
    heights, powers = flight.fly(5, mission_leg=hold)
    assert (powers.mean(axis=0) < 1.5 * powers.mean(axis=0)[0]).all()
    assert (
        heights.min() > floating_z - 0.2 - 0.1 * max(1.0, vehicle.length_scale)
        and flight.legs[0] == hold
        and flight.max_tilt_deg < 15
    )


def test_a_heavy_vehicle_keeps_its_shallow_depth(bluerov):
    world = world_of(bluerov, 1, (0.0, 0.0, -0.7), buoyancy=-0.1, **CALM)
    flight = GuidedFlight(bluerov, world)
    hold = Leg.hold((0.0, 0.0, -0.7), 0.0, bluerov.cruise_speed)
    flight.fly(20, mission_leg=hold)
    heights, _ = flight.fly(20, mission_leg=hold)
    np.testing.assert_allclose(heights, -0.7, atol=0.03)
