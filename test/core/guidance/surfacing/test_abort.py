"""An abort in a current, flown by the PID in batch. With -s it prints the figures of docs/results.md."""

import itertools
import math

import numpy as np
import pytest

from auv_core.faults import Response
from auv_core.guidance.reference import Leg
from auv_core.safety.supervision.surfacing_monitor import SurfacingMonitor
from auv_core.state import RATE
from auv_core.vehicle.loading import load_vehicle
from support.closed_loop import noise_of, world_of
from support.files import HOVER, SMALL_AUV
from support.guided import ARMED, GuidedFlight

SURFACING = ARMED._replace(response=Response.SURFACE)
BLIND = SURFACING._replace(depth_lost=True)
BLUEROV, LIGHT = "bluerov2-heavy", "bluerov2-heavy-light"
START = (0.0, 0.0, -10.0)
VEHICLES = {
    "rexrov": ("rexrov2", "rexrov2"),
    "bluerov": (BLUEROV, BLUEROV),
    "light bluerov": (BLUEROV, LIGHT),
    "hover": (HOVER, HOVER),
    "small": (SMALL_AUV, SMALL_AUV),
}


def flight_of(vehicle, plant, count=1, too_deep=0.0, start=START, **conditions):
    conditions = noise_of(vehicle) | {"current_speed": 0, "current_period": 1000, "delay": 0.1} | conditions
    return GuidedFlight(vehicle, world_of(plant, count, start, dt=vehicle.odometry_period, **conditions), too_deep)


def in_currents(vehicle, plant, monkeypatch):
    """Three speeds of current from four sides, each with the depth reading right, too deep and too shallow."""
    speeds, sides = vehicle.speed_scale * np.array([0.5, 1.0, 1.5]), np.radians([0, 90, 135, 200])
    speed, side, too_deep = np.array(list(itertools.product(speeds, sides, [0.0, 0.3, -0.3]))).T
    flight = flight_of(vehicle, plant, len(speed), too_deep)
    monkeypatch.setattr(flight.world, "_update_current", lambda: None)  # a protocol can only draw them at random
    flight.world.current[:, :2] = (speed * [np.cos(side), np.sin(side)]).T
    return flight


@pytest.mark.slow
@pytest.mark.parametrize("supervisor", [SURFACING, BLIND], ids=["with depth", "depth lost"])
@pytest.mark.parametrize("names", VEHICLES.values(), ids=VEHICLES)
def test_it_comes_up_upright_and_floats_on_less_than_it_needs_to_hover(names, supervisor, monkeypatch):
    vehicle, plant = (load_vehicle(str(name)) for name in names)
    still = flight_of(vehicle, plant, 4)
    still.fly(5)
    idle = still.fly(10)[1].mean()

    flight = in_currents(vehicle, plant, monkeypatch)
    flight.fly(10, mission_leg=Leg(START, (100.0, 0.0, START[2]), vehicle.cruise_speed))
    flight.max_tilt_deg = 0.0
    monitors = [SurfacingMonitor(vehicle) for _ in flight.selectors]

    def supervise():
        for monitor, state in zip(monitors, flight.reading().tolist(), strict=True):
            monitor.update(state, flight.world.dt, None if supervisor.depth_lost else 0.0)
            assert not monitor.failure

    rising, _ = flight.fly(80 if supervisor.depth_lost else 40, supervisor, each_step=supervise)
    # With a depth it checks every 120 s that it is still at the surface, and that is part of the cost.
    floating, power = flight.fly(20 if supervisor.depth_lost else 125, supervisor, each_step=supervise)
    afloat_z = -plant.floating_depth - plant.waypoint_radius
    seconds = (rising > afloat_z).argmax(0).max() * flight.world.dt
    most = power.mean(0).max()
    print(f"\n{plant.name}: up in {seconds:.0f} s, tilt {flight.max_tilt_deg:.0f}, power {most:.3g}, idle {idle:.3g}")
    assert floating.min() > afloat_z and flight.max_tilt_deg < 45 and most < 1.5 * idle


def test_a_long_delay_does_not_pump_the_bobbing_of_a_floating_vehicle(bluerov):
    body = {"added_mass": 0.6, "thrust": 1.1, "delay": 0.2, "navigation": 0.5}
    flight = flight_of(bluerov, load_vehicle(LIGHT), 60, too_deep=-0.3, start=(0.0, 0.0, -1.0), **body)
    flight.fly(18, SURFACING)
    assert flight.fly(10, SURFACING)[1].mean(0).max() < 10


def test_a_vehicle_far_heavier_than_its_file_comes_to_float_steadily(bluerov):
    flight = flight_of(bluerov, bluerov, buoyancy=-0.15)
    flight.fly(70, SURFACING)
    is_floating = []
    heights, _ = flight.fly(20, SURFACING, each_step=lambda: is_floating.append(flight.legs[0].lift_only))
    assert all(is_floating) and heights.min() > -bluerov.floating_depth - 0.25


def test_with_no_depth_a_hull_with_little_drag_does_not_rise_so_fast_that_it_tips(bluerov):
    current = {"current_speed": bluerov.speed_scale, "current_azimuth": (-math.pi, math.pi), "current_elevation": 0}
    flight = flight_of(bluerov, load_vehicle(LIGHT), 24, drag=0.5, delay=0.15, **current)
    heights, _ = flight.fly(10, BLIND)
    assert heights[-1].min() > START[2] + 3 and flight.max_tilt_deg < 30


def test_it_does_not_spin_on_the_way_up_after_working_against_a_current(bluerov):
    current = {"current_speed": 1.5 * bluerov.speed_scale, "current_azimuth": (1.0, 2.5), "current_elevation": 0}
    flight = flight_of(bluerov, load_vehicle(LIGHT), 8, **current)
    flight.fly(10, mission_leg=Leg(START, (100.0, 0.0, START[2]), bluerov.cruise_speed))
    flight.fly(6, SURFACING)
    yaw_rates = []
    flight.fly(5, SURFACING, each_step=lambda: yaw_rates.append(flight.world.state[:, RATE + 2].copy()))
    assert np.abs(np.mean(yaw_rates, axis=0)).max() < 0.05
