"""Failed thrusters, in closed loop. Vehicle i of a batch has thruster i failed."""

import numpy as np
import pytest

from auv_core.faults import Fault
from auv_core.guidance.reference import Leg
from auv_core.state import VELOCITY
from auv_core.vehicle.loading import load_vehicle
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.detection import DetectionTotals
from support.closed_loop import Flight, noise_of, tilt_deg, world_of
from support.files import HOVER, SMALL_AUV

BLUEROV, SMALL = load_vehicle("bluerov2-heavy"), load_vehicle(SMALL_AUV)
REXROV, HOVER_AUV = load_vehicle("rexrov2"), load_vehicle(HOVER)
FLOWN = [(BLUEROV, "pid"), (BLUEROV, "sac"), (SMALL, "pid"), (HOVER_AUV, "pid"), (REXROV, "pid"), (REXROV, "sac")]
IDS = [f"{vehicle.name}-{law}" for vehicle, law in FLOWN]


def new_flight(vehicle, law="pid", count=None, **conditions):
    count = count or vehicle.thrusters
    world = world_of(vehicle, count, **(noise_of(vehicle, 0.5) | {"current_speed": 0} | conditions))
    return Flight(vehicle, find_controller(law, vehicle)(count), world)


def leg_for(vehicle):
    """It runs ahead, sideways and down at once, so that every thruster has work to do."""
    return Leg((0.0, 0.0, -20.0), (400.0, 300.0, -320.0), vehicle.cruise_speed, heading=0.0)


def fly(flight, vehicle, seconds):
    """The true states, and each thruster's fault code if it had one at any time."""
    named = np.zeros(flight.loop.thrust.shape, dtype=int)

    def note():
        np.maximum(named, flight.loop.protection.detector.faults, out=named)

    return flight.fly(leg_for(vehicle), seconds, note), named


@pytest.mark.parametrize(("vehicle", "law"), FLOWN, ids=IDS)
@pytest.mark.parametrize(("health", "code"), [(0.0, Fault.THRUSTER_DEAD), (-1.0, Fault.THRUSTER_REVERSED)])
def test_each_failed_thruster_is_named_within_ten_seconds_of_use_and_no_other(vehicle, law, health, code):
    flight, failed = new_flight(vehicle, law), np.eye(vehicle.thrusters, dtype=bool)
    flight.world.actuators.health[failed] = health
    detection, flying = DetectionTotals(vehicle, failed), np.ones(vehicle.thrusters, dtype=bool)

    def note():
        detection.add(flight.loop.thrust, flight.loop.suspects, flying, flight.world.dt)

    first = leg_for(vehicle)
    flight.fly(first, 12, note)
    flight.fly(first._replace(heading=1.3), 12, note)  # for one that the first heading gave no work
    assert not detection.totals["accused"].any()
    np.testing.assert_array_equal(flight.loop.protection.detector.faults, code * failed)
    assert detection.totals["unnamed"].max() <= 10


@pytest.mark.parametrize("law", ["pid", "sac"])
@pytest.mark.parametrize("health", [0.0, -1.0])
def test_a_thruster_that_fails_in_steady_flight_is_done_without(law, health):
    flight, failed = new_flight(BLUEROV, law), np.eye(8, dtype=bool)
    fly(flight, BLUEROV, 10)
    flight.world.actuators.health[failed] = health
    fly(flight, BLUEROV, 10)
    np.testing.assert_array_equal(flight.loop.suspects, failed)
    states, _ = fly(flight, BLUEROV, 8)
    assert not flight.loop.thrust[failed].any()
    assert tilt_deg(states[-50:]).max() < 20
    assert max(leg_for(BLUEROV).distance_from(position) for position in states[-1, :, :3].tolist()) < 0.3


@pytest.mark.parametrize("vehicle", [BLUEROV, SMALL], ids=["bluerov", "small"])
def test_a_reversed_thruster_is_taken_from_the_law_before_it_can_capsize_the_vehicle(vehicle):
    flight = new_flight(vehicle)
    flight.world.actuators.health[np.eye(8, dtype=bool)] = -1.0
    states, _ = fly(flight, vehicle, 8)
    assert tilt_deg(states).max() < 60


@pytest.mark.parametrize("vehicle", [BLUEROV, REXROV], ids=["bluerov", "rexrov"])
def test_a_dead_thruster_is_named_from_odometry_that_has_no_twist(vehicle):
    flight, failed = new_flight(vehicle, twist=False, navigation=1), np.eye(vehicle.thrusters, dtype=bool)
    flight.world.actuators.health[failed] = 0.0
    states, named = fly(flight, vehicle, 25)
    np.testing.assert_array_equal(named, Fault.THRUSTER_DEAD * failed)
    assert tilt_deg(states).max() < 45


@pytest.mark.parametrize("vehicle", [BLUEROV, SMALL], ids=["bluerov", "small"])
@pytest.mark.parametrize("level", [0.7, -1.0, 1.0])
def test_a_stuck_thruster_is_named_and_the_vehicle_can_come_up(vehicle, level):
    flight, failed = new_flight(vehicle), np.eye(8, dtype=bool)
    fly(flight, vehicle, 5)
    flight.world.actuators.stuck[failed] = level
    states, _ = fly(flight, vehicle, 10)
    assert tilt_deg(states).max() < 90
    assert flight.loop.suspects.sum() >= 7  # four thrusters give the same yaw, and it may test the other three first
    _, named = fly(flight, vehicle, 5)
    np.testing.assert_array_equal(flight.loop.suspects, failed)
    assert (np.diag(named)[4:] == Fault.THRUSTER_STUCK).all()
    states = flight.fly(Leg((0.0, 0.0, -40.0), (0.0, 0.0, 0.0), vehicle.cruise_speed, depth_only=True), 10)
    assert (states[-1, :, 2] > states[-60, :, 2] + 0.3).all()
    if level == 0.7:  # then the others can cancel a horizontal one, though they are weaker in reverse
        assert np.linalg.norm(states[-1, :4, VELOCITY : VELOCITY + 2], axis=1).max() < 0.3 * vehicle.speed_scale
    # To hold a vertical one at full thrust takes all of the opposite one, with nothing left to level by.
    assert tilt_deg(states[-60:]).max() < (60 if abs(level) == 1 else 25)


def rise(flight, vehicle, seconds):
    return flight.fly(Leg((0.0, 0.0, -90.0), (0.0, 0.0, 0.0), vehicle.cruise_speed, depth_only=True), seconds)


@pytest.mark.parametrize("level", [-1.0, 1.0])
def test_a_vertical_thruster_stuck_at_full_does_not_tumble_a_hull_with_little_drag(level):
    world = world_of(load_vehicle("bluerov2-heavy-light"), 4, **noise_of(BLUEROV, 0.5), current_speed=0, delay=0.1)
    flight, failed = Flight(BLUEROV, find_controller("pid", BLUEROV)(4), world), np.eye(8, dtype=bool)[4:]
    level_leg = Leg((0.0, 0.0, -20.0), (400.0, 0.0, -20.0), BLUEROV.cruise_speed)
    flight.fly(level_leg, 5)
    world.actuators.stuck[failed] = level
    struggle = flight.fly(level_leg, 10)
    np.testing.assert_array_equal(flight.loop.protection.detector.faults, Fault.THRUSTER_STUCK * failed)
    assert tilt_deg(struggle).max() < 90 and struggle[..., 2].min() > -21
    ascent = rise(flight, BLUEROV, 20)  # long enough for the thruster to be tested again
    assert tilt_deg(ascent).max() < 60 and (ascent[-1, :, 2] > ascent[0, :, 2] + 4).all()


@pytest.mark.parametrize("vehicle", [REXROV, HOVER_AUV], ids=["rexrov", "hover"])
@pytest.mark.parametrize("level", [-1.0, 1.0])
def test_with_no_thruster_to_spare_it_still_comes_up_against_a_stuck_one(vehicle, level):
    flight = new_flight(vehicle)
    flight.world.actuators.stuck[np.eye(vehicle.thrusters, dtype=bool)] = level
    flight.fly(Leg((0.0, 0.0, -20.0), (400.0, 0.0, -20.0), vehicle.cruise_speed), 10)
    ascent = rise(flight, vehicle, 20)
    assert tilt_deg(ascent).max() < 90 and (ascent[-1, :, 2] > ascent[len(ascent) // 2, :, 2] + 1).all()


@pytest.mark.parametrize(
    ("vehicle", "thrusters"), [(REXROV, [0, 2, 3, 4]), (HOVER_AUV, [0, 1])], ids=["rexrov", "hover"]
)
def test_with_no_thruster_to_spare_its_force_tells_a_stuck_one_from_a_dead_one(vehicle, thrusters):
    flight = new_flight(vehicle, count=2 * len(thrusters))
    stuck, dead = np.arange(len(thrusters)), len(thrusters) + np.arange(len(thrusters))
    flight.world.actuators.stuck[stuck, thrusters] = 1.0
    flight.world.actuators.health[dead, thrusters] = 0.0
    _, named = fly(flight, vehicle, 45)
    assert (named[stuck, thrusters] == Fault.THRUSTER_STUCK).all() and not (named[dead] == Fault.THRUSTER_STUCK).any()


def test_a_tether_does_not_keep_the_thrusters_under_test():
    flight, testing = new_flight(BLUEROV, count=4, delay=0.05, **noise_of(BLUEROV)), []
    flight.world.pull_point[:], flight.world.pull[:] = (-0.23, 0.0, 0.1), (0.0, 52.0, 0.0)
    leg = Leg((0.0, 0.0, -20.0), (60.0, 0.0, -20.0), 0.9)
    flight.fly(leg, 40, lambda: testing.append(flight.loop.protection.detector.probe.active.copy()))
    assert np.mean(testing, axis=0).max() < 0.5 and not flight.loop.suspects.any()


def jerked(count, health):
    """The tilts and the accusations, when a tether pulls 30 N at once from any side. Each thruster has its turn."""
    flight, failed = new_flight(BLUEROV, count=count, delay=(0, 0.12)), np.eye(8, dtype=bool)[np.arange(count) % 8]
    flight.world.actuators.health[failed] = health
    directions = np.random.default_rng(1).normal(size=(count, 3))
    flight.world.pull_point[:] = (-0.23, 0.0, 0.1)
    flight.world.pull[:] = 30 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    states, named = fly(flight, BLUEROV, 16)
    return tilt_deg(states), named[~failed]


def test_the_jerk_of_a_tether_is_not_taken_for_a_long_delay():
    tilts, accused = jerked(192, health=1.0)
    assert tilts.max() < 60 and not accused.any()


def test_a_tether_does_not_capsize_it_with_a_dead_thruster_or_get_the_twin_accused():
    tilts, accused = jerked(192, health=0.0)
    assert tilts.max() < 90 and not accused.any()


def test_a_steady_tether_beside_a_dead_thruster_does_not_pass_for_a_stuck_one():
    flight = new_flight(BLUEROV, count=6, delay=0.05)
    flight.world.actuators.health[:, 6] = 0.0
    flight.world.pull_point[:] = (-0.23, 0.0, 0.1)

    def take_up_the_slack():
        flight.world.pull[:] = np.multiply((24.0, 16.0, 7.0), min(1.0, flight.world.time[0] / 2))

    states = flight.fly(Leg((0.0, 0.0, -20.0), (30.0, 10.0, -28.0), BLUEROV.cruise_speed), 20, take_up_the_slack)
    assert tilt_deg(states).max() < 90
    assert not (flight.loop.protection.detector.faults == Fault.THRUSTER_STUCK).any()


@pytest.mark.parametrize(("vehicle", "law"), FLOWN, ids=IDS)
def test_currents_that_jump_and_a_wrong_model_accuse_no_thruster(vehicle, law):
    conditions = {"current_speed": (0, 0.5 * vehicle.speed_scale), "current_azimuth": (-3.14, 3.14)}
    model_errors = {"mass": (0.8, 1.3), "drag": (0.5, 1.5), "thrust": (0.7, 1.2), "delay": (0, 0.2)}
    flight = new_flight(vehicle, law, 30, current_period=4, **conditions, **model_errors)
    assert not fly(flight, vehicle, 15)[1].any()


def test_a_thruster_that_works_again_is_taken_back():
    flight = new_flight(BLUEROV)
    flight.world.actuators.health[:] = 1 - np.eye(8)
    fly(flight, BLUEROV, 10)
    assert flight.loop.suspects.sum() == 8
    flight.world.actuators.health[:] = 1.0
    fly(flight, BLUEROV, 25)
    assert not flight.loop.suspects.any()


def test_a_vehicle_that_is_held_keeps_most_of_its_thrusters():
    flight = new_flight(BLUEROV, count=2)
    held, most_named = flight.world.state.copy(), 0
    held[:, VELOCITY:] += 1e-3

    def hold():
        nonlocal most_named
        flight.world.state[:] = flight.world.sensors.measured[:] = held
        most_named = max(most_named, flight.loop.suspects.sum(1).max())

    flight.fly(leg_for(BLUEROV), 30, hold)
    assert most_named <= 2


def test_a_controller_in_shadow_takes_over_the_findings_and_drops_them():
    flight = new_flight(BLUEROV, count=1)
    flight.loop.adopt_failures([5])
    fly(flight, BLUEROV, 1)
    assert flight.loop.thruster_faults() == {5: Fault.THRUSTER_DEAD} and flight.loop.thrust[0, 5] == 0
    flight.loop.adopt_failures([])
    fly(flight, BLUEROV, 0.2)
    assert flight.loop.thruster_faults() == {} and flight.loop.thrust[0, 5] != 0
