"""Promises that both controllers keep, on the built-in plant."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auv_core import frames
from auv_core.control.loop import ControlLoop
from auv_core.guidance.reference import Leg
from auv_core.state import ATTITUDE, POSITION, VELOCITY
from auv_core.vehicle.loading import load_vehicle
from auv_lab.evaluation.controllers import find_controller
from support.closed_loop import CALM, Flight, tilt_deg, world_of

REXROV = load_vehicle("rexrov2")
BLUEROV = load_vehicle("bluerov2-heavy")
LAWS = ["pid", "sac"]
FACTORIES = {(vehicle.name, law): find_controller(law, vehicle) for vehicle in (REXROV, BLUEROV) for law in LAWS}
HOME = (0.0, 0.0, -20.0)
ANY_DIRECTION = (-3.14, 3.14)

EAST, NORTH = POSITION, POSITION + 1
POSITIONS = slice(POSITION, POSITION + 3)
QUATERNION = slice(ATTITUDE, ATTITUDE + 4)

both_laws = pytest.mark.parametrize("law", LAWS)


def new_law(law, vehicle, count=1):
    return FACTORIES[vehicle.name, law](count)


def new_flight(vehicle, law, count=1, plant=None, **conditions):
    return Flight(vehicle, new_law(law, vehicle, count), world_of(plant or vehicle, count, **conditions))


def numbers(limit, count):
    return st.lists(st.floats(-limit, limit), min_size=count, max_size=count)


def last_thrust(vehicle, law, states, leg, dt=0.1):
    """The answer to the last of `states`. Every answer must be within the limits, and so be finite."""
    loop = ControlLoop(vehicle, new_law(law, vehicle))
    thrust = np.zeros((1, vehicle.thrusters))
    for step, state in enumerate(states):
        loop.observe(np.array([state], dtype=float), thrust, dt if step > 0 else 0.0)
        thrust = loop.act(leg.row(), thrust)
        assert np.abs(vehicle.fraction(thrust)).max() <= 1
    return thrust


@both_laws
@given(
    vehicle=st.sampled_from([REXROV, BLUEROV]),
    motions=st.lists(st.tuples(numbers(1e7, 3), numbers(4, 3), numbers(20, 6)), min_size=1, max_size=6),
    start=numbers(1e7, 3),
    end=numbers(1e7, 3),
    speed=st.floats(0, 20),
    dt=st.floats(1e-6, 5),
)
def test_whatever_the_inputs_thrust_is_finite_and_within_limits(law, vehicle, motions, start, end, speed, dt):
    states = [[*position, *frames.from_euler(*angles), *twist] for position, angles, twist in motions]
    thrust = last_thrust(vehicle, law, states, Leg(tuple(start), tuple(end), speed), dt)
    assert thrust.shape == (1, vehicle.thrusters)


@both_laws
@given(
    angles=numbers(0.5, 3),
    shift=numbers(1e6, 3),
    turn=st.floats(-10, 10),
    sign=st.sampled_from([1, -1]),
    heading=st.sampled_from([math.nan, 1.0]),
)
def test_equivalent_poses_give_equal_thrust(law, angles, shift, turn, sign, heading):
    """Shifted, turned about the vertical, and with the quaternion's other sign."""

    def thrust(shift, turn, sign):
        rotation = frames.from_euler(0, 0, turn)

        def moved(point):
            return frames.add(frames.to_world(rotation, point), shift)

        attitude = np.multiply(frames.quat_multiply(rotation, frames.from_euler(*angles)), sign)
        state = [*moved((1, 0.4, 0)), *attitude, 0.3, 0.1, 0, 0, 0, 0.05]
        leg = Leg(moved((0, 0, 0)), moved((9, 2, -3)), speed=0.8, heading=heading + turn)
        return last_thrust(REXROV, law, [state] * 3, leg)

    np.testing.assert_allclose(thrust(shift, turn, sign), thrust((0, 0, 0), 0, 1), atol=0.1)


@both_laws
@pytest.mark.parametrize("vehicle", [REXROV, BLUEROV], ids=lambda vehicle: vehicle.name)
@pytest.mark.parametrize("distance", [0.5, 3.0, 15.0])
def test_held_for_thirty_seconds_and_released_it_overshoots_under_half_a_metre(law, vehicle, distance):
    flight = new_flight(vehicle, law, **CALM)
    leg = Leg(HOME, (distance, 0.0, -20.0), vehicle.cruise_speed, heading=0.0)
    held = flight.world.state.copy()
    held[:, VELOCITY] += 1e-9

    def hold():
        flight.world.state[:] = held
        flight.world.sensors.measured[:] = held

    flight.fly(leg, 30, hold)
    east = flight.fly(leg, 70)[:, 0, EAST]
    assert east.max() - distance < 0.5
    assert abs(east[-1] - distance) < 0.1


@both_laws
@pytest.mark.parametrize("speed", [0.3, 0.6, 1.0])
@pytest.mark.parametrize("heading", [math.nan, 0.0, 1.5])
def test_it_keeps_the_speed_and_heading_asked_for(law, speed, heading):
    flight = new_flight(REXROV, law, 8, current_speed=(0, 0.5), current_azimuth=ANY_DIRECTION)
    states = flight.fly(Leg(HOME, (500.0, 0.0, -20.0), speed, heading=heading), 70)
    first_ten_seconds, last_minute = np.split(states, [round(10 / flight.world.dt)])
    travelled = last_minute[-1, :, EAST] - first_ten_seconds[-1, :, EAST]
    assert travelled.mean() / 60 == pytest.approx(speed, rel=0.1)
    assert np.abs(last_minute[..., NORTH]).mean() < 0.2
    assert tilt_deg(states).max() < 30
    if not math.isnan(heading):
        errors = [frames.wrap_angle(frames.yaw_of(attitude) - heading) for attitude in last_minute[:, 0, QUATERNION]]
        assert abs(np.mean(errors)) < 0.06


@both_laws
@pytest.mark.parametrize("plant", ["bluerov2-heavy", "bluerov2-heavy-light"])
def test_the_bluerov_holds_station_with_delay_on_either_published_model(law, plant):
    flight = new_flight(
        BLUEROV,
        law,
        count=8,
        plant=load_vehicle(plant),
        current_speed=0.3,
        current_azimuth=ANY_DIRECTION,
        current_period=1000,
        delay=0.12,
        position_noise=(0.011, 0.022),
        motion_noise=(0.023, 0.046),
    )
    states = flight.fly(Leg.hold(HOME, 0.0, 0.4), 60)
    settled = states[len(states) // 2 :]
    assert np.sqrt(((settled[..., POSITIONS] - HOME) ** 2).sum(-1).mean()) < 0.10
    assert tilt_deg(settled).max() < 20


@pytest.mark.parametrize(("rate", "expected"), [(5, 50), (10, 50), (50, 50), (200, 50), (3, 30)])
def test_the_policy_decides_at_its_own_period_whatever_the_odometry_rate(rate, expected):
    loop = ControlLoop(REXROV, new_law("sac", REXROV))
    at_rest = np.array([[*HOME, *frames.from_euler(0, 0, 0), *frames.ZERO, *frames.ZERO]])
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, 10 * rate)
    stamps = (np.arange(10 * rate) + jitter) / rate
    decisions = 0
    for dt in np.diff(stamps, prepend=stamps[0]):
        loop.observe(at_rest, loop.thrust, dt)
        loop.act(Leg.hold(HOME, 0.0, 1.0).row(), loop.thrust)
        if loop.decided:
            decisions += 1
    assert decisions == pytest.approx(expected, abs=1)


@both_laws
def test_a_dead_thruster_is_usually_found_and_healthy_ones_are_seldom_accused(law):
    # Thirty vehicles for each thruster being dead, and thirty with none dead.
    dead = np.tile(np.eye(REXROV.thrusters + 1, REXROV.thrusters, dtype=bool), (30, 1))
    flight = new_flight(REXROV, law, len(dead), current_speed=(0, 0.8), current_azimuth=ANY_DIRECTION)
    flight.world.actuators.health[:] = ~dead
    accused = np.zeros_like(dead)

    def note_suspects():
        accused[flight.loop.suspects] = True

    descent = Leg(HOME, (40.0, 10.0, -40.0), 0.8)
    climb = Leg(descent.end, (0.0, 30.0, -20.0), 0.8)
    flight.fly(descent, 70, note_suspects)
    flight.fly(climb, 70, note_suspects)
    assert accused[dead].mean() >= 0.7
    assert (accused & ~dead).any(1).mean() <= 0.05

    flight.fly(climb, 15)  # a climb is slower without thruster 1
    arrived = np.linalg.norm(flight.world.state[:, POSITIONS] - climb.end, axis=1) < 1
    assert arrived.mean() > 0.98
