"""The way up: on made-up depths, and flown by the PID in batch."""

import math

import numpy as np
import pytest

from auv_core.faults import Response
from auv_core.guidance.selector import ReferenceSelector
from auv_core.vehicle.loading import load_vehicle
from auv_sim.protocol import load_protocol
from support.closed_loop import world_of
from support.files import HOVER, SMALL_AUV
from support.guided import ARMED, GuidedFlight

SURFACING = ARMED._replace(response=Response.SURFACE)
BLIND = SURFACING._replace(depth_lost=True)
DT = 0.1
BLUEROV = "bluerov2-heavy"


class Script:
    """A selector that is shown depths of the test's choosing."""

    def __init__(self, vehicle):
        self.selector, self.time = ReferenceSelector(vehicle), 0.0

    def stay(self, depth, seconds, supervisor=SURFACING, sinking=0.0):
        self.selector.supervisor, legs = supervisor, []
        for step in range(round(seconds / DT)):
            self.time += DT
            z = -depth - sinking * step * DT
            legs.append(self.selector.select(self.time, [0.0, 0.0, z, 0.0, 0.0, 0.0, 1.0, *[0.0] * 12]))
        return legs


def test_it_slows_near_the_surface_and_once_stalled_there_floats_and_checks_only_now_and_then(bluerov):
    script = Script(bluerov)
    assert script.stay(9, DT)[0].speed == bluerov.cruise_speed
    legs = script.stay(0.4, 120)
    assert 0.1 <= legs[0].speed <= 0.15 and not legs[20].lift_only
    assert all(leg.lift_only and leg.end[2] == pytest.approx(-0.5) for leg in legs[40:])
    later = [leg.lift_only for leg in script.stay(0.4, 300)]
    assert 0.95 < np.mean(later) < 1


def test_a_stall_far_down_is_tried_again_ever_less_often_and_at_once_when_it_comes_free(bluerov):
    script = Script(bluerov)
    floating = np.array([leg.lift_only for leg in script.stay(6, 230)], dtype=int)
    retries = np.flatnonzero(np.diff(floating) < 0) * DT
    np.testing.assert_allclose(np.diff(retries), [13, 23, 43, 63, 63], atol=0.5)
    assert script.stay(6, 5)[-1].lift_only and not script.stay(5.6, DT)[0].lift_only


def test_a_vehicle_that_sinks_is_never_let_go_and_one_that_sinks_out_rises_again(bluerov):
    script = Script(bluerov)
    assert not any(leg.lift_only for leg in script.stay(3, 30, sinking=0.2))
    assert script.stay(0.2, 10)[-1].lift_only and not script.stay(0.7, DT)[0].lift_only


def test_with_no_depth_it_rises_for_twice_the_time_of_the_last_good_one_whatever_is_read(bluerov):
    script = Script(bluerov)
    script.stay(10, 1, ARMED)
    legs = script.stay(-3, 100, BLIND)
    rising = [leg for leg in legs if not leg.lift_only]
    assert all(leg.no_depth for leg in legs) and legs[-1].speed == 0 and rising[-1].speed == bluerov.cruise_speed
    assert len(rising) * DT == pytest.approx(2 * 10 / bluerov.cruise_speed + 15, abs=0.3)
    resumed = script.stay(4, DT)[0]
    assert not resumed.no_depth and not resumed.lift_only


def test_losing_the_depth_while_floating_does_not_start_another_rise(bluerov):
    script = Script(bluerov)
    script.stay(0.1, 10)
    assert all(leg.lift_only and leg.no_depth for leg in script.stay(30, 5, BLIND))


def in_current(vehicle, plant, count, azimuth, **conditions):
    noise = load_protocol("paper").fitted(vehicle).model_dump(include={"position_noise", "motion_noise"})
    current = {"current_speed": 1.5 * vehicle.speed_scale, "current_azimuth": azimuth, "current_elevation": 0}
    world = world_of(plant, count, (0.0, 0.0, -5.0), dt=vehicle.odometry_period, **noise | current | conditions)
    world.reset(world.all_rows, np.repeat(world.keys[:1], count), np.array([0.0, 0.0, -5.0]), 0.0)  # the same noise
    return world


VEHICLES = {
    "bluerov": (BLUEROV, BLUEROV),
    "light bluerov": (BLUEROV, f"{BLUEROV}-light"),
    "hover": (HOVER, HOVER),
    "small": (SMALL_AUV, SMALL_AUV),
    "rexrov": ("rexrov2", "rexrov2"),
}


@pytest.mark.parametrize("azimuth", [math.pi / 2, -2.5])
@pytest.mark.parametrize("names", VEHICLES.values(), ids=VEHICLES)
def test_it_comes_up_in_a_current_past_its_top_speed_and_an_error_in_depth_costs_no_power(names, azimuth):
    """Afloat, a buoyant vehicle draws next to nothing, so the measure is what it drew when still under water."""
    vehicle, plant = (load_vehicle(str(name)) for name in names)
    still = GuidedFlight(vehicle, in_current(vehicle, plant, 1, azimuth, current_speed=0))
    _, idle = still.fly(5)
    flight = GuidedFlight(vehicle, in_current(vehicle, plant, 3, azimuth), too_deep=np.array([0.0, 0.3, -0.3]))
    flight.fly(30, SURFACING)
    heights, powers = flight.fly(10, SURFACING)
    assert heights.min() > -plant.floating_depth - 0.3 and all(leg.lift_only for leg in flight.legs)
    assert powers.mean(axis=0).max() < idle.mean() and flight.max_tilt_deg < 45


def test_with_no_depth_it_comes_up_all_the_same(bluerov):
    flight = GuidedFlight(bluerov, in_current(bluerov, bluerov, 1, 1.0, current_speed=0.3, buoyancy=-0.02))
    flight.fly(1)
    flight.too_deep = -30.0
    heights, _ = flight.fly(50, BLIND)
    assert (
        heights[-100:].min() > -bluerov.floating_depth - 0.3 and flight.legs[0].lift_only and flight.max_tilt_deg < 30
    )
