"""The PID is the last resort, so it is flown on vehicles and in water that its file does not describe."""

import math
from itertools import pairwise

import numpy as np
import pytest

from auv_core.guidance.reference import Leg
from auv_core.safety.navigation.rate_monitor import SAMPLES_PER_TIME_SCALE
from auv_core.state import CURRENT, DELAY, DRAG_FACTOR, RATE, VELOCITY
from auv_core.vehicle.loading import load_vehicle
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_pid_baseline.pid import Gains, Pid
from auv_sim.protocol import load_protocol
from support.closed_loop import Flight, noise_of, tilt_deg, world_of
from support.files import HOVER, SMALL_AUV

VEHICLES = {"bluerov": "bluerov2-heavy", "small": SMALL_AUV, "hover": HOVER, "rexrov": "rexrov2"}
VEHICLES = {name: load_vehicle(file) for name, file in VEHICLES.items()}
BLUEROV, LIGHT = VEHICLES["bluerov"], load_vehicle("bluerov2-heavy-light")
HOME = (0.0, 0.0, -20.0)
STEADY = {"current_period": 1000, "current_elevation": 0, "current_azimuth": (-3.14, 3.14)}

every_vehicle = pytest.mark.parametrize("vehicle", VEHICLES.values(), ids=VEHICLES)


def flight_of(vehicle, count=8, plant=None, **conditions):
    world = world_of(plant or vehicle, count, **(noise_of(vehicle) | STEADY | conditions))
    return Flight(vehicle, Pid(vehicle, count), world)


def estimates(flight):
    return flight.loop.protection.filter.output


@pytest.mark.parametrize(("delay", "max_tilt"), [(0.0, 12), (0.1, 20)])
def test_out_and_back_at_top_speed_it_flies_level_on_a_hull_with_an_eighth_of_the_drag(delay, max_tilt):
    flight = flight_of(BLUEROV, plant=LIGHT, current_speed=0.14, delay=delay)
    out = Leg(HOME, (8.0, 0.0, -20.0), 0.9)
    states = np.concatenate([flight.fly(out, 14), flight.fly(Leg(out.end, HOME, 0.9), 15)])
    assert tilt_deg(states).max() < max_tilt
    assert np.abs(states[-1, :, :3] - HOME).max() < 0.15


def test_drifting_in_a_fast_current_with_delay_it_lies_still_and_knows_the_current():
    flight = flight_of(BLUEROV, current_speed=1.2, delay=0.1)
    settled = flight.fly(Leg.hold(HOME, 0.0, 0.4)._replace(depth_only=True), 20)[-200:]
    assert tilt_deg(settled).max() < 5 and np.abs(settled[..., 2] + 20).max() < 0.1
    assert np.abs(estimates(flight)[:, CURRENT : CURRENT + 3] - flight.world.current).max() < 0.15


@every_vehicle
@pytest.mark.parametrize("drag", [0.1, 3.0])
def test_it_is_stable_with_a_tenth_or_three_times_the_drag(vehicle, drag):
    length, speed, time = vehicle.scales
    flight = flight_of(vehicle, current_speed=0.1 * speed, drag=drag, delay=0.1)
    leg = Leg(HOME, (5 * length, 3 * length, -20.0 - 2 * length), vehicle.cruise_speed)
    states = flight.fly(leg, 40 * time)
    settled = states[-len(states) // 5 :]
    assert tilt_deg(states).max() < 30
    assert np.linalg.norm(settled[..., :3] - leg.end, axis=-1).max() < 0.2 * length
    assert np.sqrt((settled[..., RATE:] ** 2).mean()) < 0.2 / time


@pytest.mark.parametrize("pull", [(-52.0, 0, 0), (0, 0, 52.0), (0, 52.0, 0), (-37.0, 0, 37.0)])
def test_a_steady_pull_at_the_stern_is_met_level(pull):
    flight = flight_of(BLUEROV, 4, current_speed=0, delay=0.05)

    def take_up_the_slack():
        flight.world.pull[:] = np.multiply(pull, min(1.0, flight.world.time[0] / 2))

    flight.world.pull_point[:] = (-0.23, 0.0, 0.1)
    states = flight.fly(Leg(HOME, (30.0, 0.0, -20.0), 0.9), 20, take_up_the_slack)
    # Straight up, that pull takes 95% of the stern thrusters' reverse thrust.
    peak, settled = (45, 12) if pull[2] == 52 else (30, 5)
    assert tilt_deg(states).max() < peak
    assert tilt_deg(states[-100:].mean(0)).max() < settled and np.abs(states[-100:, :, 2] + 20).max() < 0.2


def test_it_learns_the_delay_the_drag_and_the_current_from_a_box():
    flight = flight_of(BLUEROV, current_speed=0.2, drag=0.4, delay=(0.0, 0.2))
    corners = [HOME, (4.0, 0.0, -20.0), (4.0, 4.0, -21.0), (0.0, 4.0, -20.0), HOME]
    for start, end in pairwise(corners):
        flight.fly(Leg(start, end, 0.5), 11)
    lag_and_hold = 0.05 + 0.025
    assert np.abs(estimates(flight)[:, DELAY] - lag_and_hold - flight.world.actuators.delay).max() < 0.09
    assert estimates(flight)[:, DRAG_FACTOR] == pytest.approx(0.4, rel=0.5)
    assert np.abs(estimates(flight)[:, CURRENT : CURRENT + 2] - flight.world.current[:, :2]).mean() < 0.05


@every_vehicle
def test_it_holds_its_place_on_the_slowest_odometry_that_it_may_arm_on(vehicle):
    length, speed, time = vehicle.scales
    period = min(time / SAMPLES_PER_TIME_SCALE, 1 / 3)
    flight = flight_of(vehicle, dt=period, current_speed=0.2 * speed, delay=0.05)
    leg = Leg(HOME, (5 * length, 3 * length, -20.0 - 2 * length), vehicle.cruise_speed)
    states = flight.fly(leg, 50 * time)
    assert tilt_deg(states).max() < 25
    assert np.linalg.norm(states[-20:, :, :3] - leg.end, axis=-1).max() < 0.25 * length


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["harsh", "dead-thruster"])
@pytest.mark.parametrize(
    ("vehicle", "plant"), [*((each, None) for each in VEHICLES.values()), (BLUEROV, LIGHT)], ids=[*VEHICLES, "light"]
)
def test_it_never_comes_near_capsizing(vehicle, plant, protocol):
    trial = UnderwaterTrial(vehicle, load_protocol(protocol).changed(duration=25), 100, 5, math.inf, plant)
    assert evaluate(lambda count: Pid(vehicle, count), trial)["max_tilt_deg"] < 60


@every_vehicle
def test_a_hard_pull_that_lets_go_leaves_no_phantom_current_to_fight(vehicle):
    length, speed, time = vehicle.scales
    flight = flight_of(vehicle, 12, current_speed=0.1 * speed, delay=(0.0, 0.15))
    directions = np.random.default_rng(0).normal(size=(12, 3)) * (1, 1, 0.3)
    pull = 0.6 * vehicle.authority[0] * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    leg = Leg(HOME, (8 * length, 0.0, -20.0), vehicle.cruise_speed)
    states = []
    for scale in (1, 0, -1, 0):
        flight.world.pull[:] = scale * pull
        states.append(flight.fly(leg, 15 * time))
    settled = flight.fly(leg, 70 * time)[-50:]
    assert tilt_deg(np.concatenate(states)).max() < 60 and tilt_deg(settled).max() < 15
    assert np.linalg.norm(settled[..., :3] - leg.end, axis=-1).max() < 0.25 * length
    assert np.abs(estimates(flight)[:, CURRENT : CURRENT + 3] - flight.world.current).max() < 0.25 * speed


def test_left_with_its_aft_vertical_thruster_it_goes_stern_first():
    vehicle = VEHICLES["hover"]
    heave, pitch = vehicle.allocation[2], vehicle.allocation[4]
    forward_vertical = int(np.argmin(heave * pitch))
    flight = flight_of(vehicle, 1, current_speed=0.0)
    flight.loop.law.tune(Gains(), disabled=[forward_vertical])
    leg = Leg(HOME, (20.0, 0.0, -14.0), vehicle.cruise_speed)
    states = flight.fly(leg, 60)
    assert states[len(states) // 4, 0, VELOCITY] < -0.5 * vehicle.cruise_speed
    assert np.linalg.norm(states[-1, 0, :3] - leg.end) < 0.5


@pytest.mark.slow
def test_a_quick_hull_with_a_long_delay_is_not_set_rocking_by_the_thruster_tests():
    errors = {"mass": 0.8, "added_mass": 0.5, "drag": 0.5, "thrust": 1.2, "delay": 0.2, "dropout": 0.2}
    protocol = load_protocol("harsh").fitted(BLUEROV).changed(duration=20, current_speed=0.45, **errors)
    trial = UnderwaterTrial(BLUEROV, protocol, 60, 5, 0.45)
    assert evaluate(lambda count: Pid(BLUEROV, count), trial)["max_tilt_deg"] < 60
