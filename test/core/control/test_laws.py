"""Promises that both controllers keep, on the built-in plant."""

import math

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from auv_core import frames
from auv_core.control.loop import ControlLoop
from auv_core.guidance.reference import Leg
from auv_core.vehicle.loading import load_vehicle
from auv_lab.evaluation.controllers import find_controller
from support.closed_loop import CALM, Flight, world_of
from support.files import HOVER, write

REXROV, BLUEROV = load_vehicle("rexrov2"), load_vehicle("bluerov2-heavy")
MAKERS = {(v.name, law): find_controller(law, v) for v in (REXROV, BLUEROV) for law in ("pid", "sac")}
BOTH = pytest.mark.parametrize("law", ["pid", "sac"])
HOME = (0.0, 0.0, -20.0)


def flight(vehicle, law, count=1, plant=None, **conditions):
    return Flight(vehicle, MAKERS[vehicle.name, law](count), world_of(plant or vehicle, count, **conditions))


def tilt_deg(states):
    return np.degrees(2 * np.arcsin(np.hypot(states[..., 3], states[..., 4])))


def numbers(limit, count):
    return st.lists(st.floats(-limit, limit), min_size=count, max_size=count)


STATES = st.tuples(numbers(1e7, 3), numbers(4, 3), numbers(20, 6))


def thrust_for(vehicle, law, rows, leg, dt=0.1):
    loop, thrust = ControlLoop(vehicle, MAKERS[vehicle.name, law](1)), np.zeros((1, vehicle.thrusters))
    for step, row in enumerate(rows):
        loop.observe(np.array([row], dtype=float), thrust, dt * bool(step))
        thrust = loop.act(leg.row(), thrust)
        assert np.abs(vehicle.fraction(thrust)).max() <= 1  # and so it is finite
    return thrust


@BOTH
@given(
    st.sampled_from([REXROV, BLUEROV]),
    st.lists(STATES, min_size=1, max_size=6),
    numbers(1e7, 6),
    st.floats(0, 20),
    st.floats(1e-6, 5),
)
def test_whatever_the_inputs_thrust_is_finite_and_within_limits(law, vehicle, states, ends, speed, dt):
    rows = [[*p, *frames.from_euler(*angles), *twist] for p, angles, twist in states]
    assert thrust_for(vehicle, law, rows, Leg(tuple(ends[:3]), tuple(ends[3:]), speed), dt).shape == (
        1,
        vehicle.thrusters,
    )


@BOTH
@given(numbers(0.5, 3), numbers(1e6, 3), st.floats(-10, 10), st.sampled_from([1, -1]), st.sampled_from([math.nan, 1.0]))
def test_equivalent_poses_give_equal_thrust(law, angles, shift, turn, sign, heading):
    """Shifted, turned about the vertical, and with the quaternion's other sign."""

    def thrust(shift, turn, sign):
        about = frames.from_euler(0, 0, turn)
        here, start, end = (
            frames.add_scaled(frames.to_world(about, p), shift, 1) for p in ((1, 0.4, 0), (0, 0, 0), (9, 2, -3))
        )
        q = np.multiply(frames.quat_multiply(about, frames.from_euler(*angles)), sign)
        rows = [[*here, *q, 0.3, 0.1, 0, 0, 0, 0.05]] * 3
        return thrust_for(REXROV, law, rows, Leg(start, end, 0.8, 0.0, heading + turn))

    np.testing.assert_allclose(thrust(shift, turn, sign), thrust((0, 0, 0), 0, 1), atol=0.1)


@BOTH
@pytest.mark.parametrize("vehicle", [REXROV, BLUEROV], ids=lambda v: v.name)
@pytest.mark.parametrize("away", [0.5, 3.0, 15.0])
def test_held_for_thirty_seconds_and_released_it_overshoots_under_half_a_metre(law, vehicle, away):
    run, leg = flight(vehicle, law, **CALM), Leg(HOME, (away, 0.0, -20.0), vehicle.cruise_speed, 0.0, 0.0)
    held = run.world.state.copy()

    def hold():
        run.world.state[:] = run.world.sensors.measured[:] = held + np.eye(13)[7] * 1e-9

    run.fly(leg, 30, hold)
    x = run.fly(leg, 70)[:, 0, 0]
    assert x.max() - away < 0.5 and abs(x[-1] - away) < 0.1


@BOTH
@pytest.mark.parametrize("speed", [0.3, 0.6, 1.0])
@pytest.mark.parametrize("heading", [math.nan, 0.0, 1.5])
def test_it_keeps_the_speed_and_heading_asked_for(law, speed, heading):
    run = flight(REXROV, law, 8, current_speed=(0, 0.5), current_azimuth=(-3.14, 3.14))
    states = run.fly(Leg(HOME, (500.0, 0.0, -20.0), speed, 0.0, heading), 70)
    assert (states[-1, :, 0] - states[99, :, 0]).mean() / 60 == pytest.approx(speed, rel=0.1)
    assert np.abs(states[100:, :, 1]).mean() < 0.2 and tilt_deg(states).max() < 30
    if not math.isnan(heading):
        assert abs(np.mean([frames.wrap_angle(frames.yaw_of(q) - heading) for q in states[100:, 0, 3:7]])) < 0.06


@BOTH
@pytest.mark.parametrize("plant", ["bluerov2-heavy", "bluerov2-heavy-light"])
def test_the_bluerov_holds_station_with_delay_on_either_published_model(law, plant):
    noise = {"position_noise": (0.011, 0.022), "motion_noise": (0.023, 0.046), "current_period": 1000}
    run = flight(
        BLUEROV, law, 8, load_vehicle(plant), current_speed=0.3, current_azimuth=(-3.14, 3.14), delay=0.12, **noise
    )
    states = run.fly(Leg.hold(HOME, 0.0, 0.4), 60)[600:]
    assert np.sqrt(((states[..., :3] - HOME) ** 2).sum(-1).mean()) < 0.10
    assert tilt_deg(states).max() < 20


@pytest.mark.parametrize("thrusters", [[0, 1, 2, 3, 4], [0, 1, 3, 4]], ids=["no roll", "no roll or sway"])
def test_a_vehicle_without_an_axis_flies(tmp_path, thrusters):
    data = yaml.safe_load(HOVER.read_text())
    data["thrusters"] = [data["thrusters"][index] for index in thrusters]
    vehicle = load_vehicle(write(tmp_path, "v.yaml", yaml.safe_dump(data)))
    run = Flight(vehicle, find_controller("pid", vehicle)(1), world_of(vehicle, current_speed=0.2, motion_noise=0.03))
    away = np.linalg.norm(run.fly(Leg(HOME, (-10.0, 8.0, -25.0), 0.6), 80)[:, 0, :3] - (-10, 8, -25), axis=1)
    assert away.min() < 0.3 and away[-200:].max() < 1


@pytest.mark.parametrize(("rate", "decisions"), [(5, 50), (10, 50), (50, 50), (200, 50), (3, 30)])
def test_the_policy_decides_at_its_own_period_whatever_the_odometry_rate(rate, decisions):
    loop, draw, count = ControlLoop(REXROV, MAKERS["rexrov2", "sac"](1)), np.random.default_rng(0), 0
    stamps = (np.arange(10 * rate) + draw.uniform(-0.2, 0.2, 10 * rate)) / rate
    for dt in np.diff(stamps, prepend=stamps[0]):
        loop.observe(np.array([[*HOME, 0, 0, 0, 1, *[0.0] * 6]]), loop.thrust, dt)
        loop.act(Leg.hold(HOME, 0.0, 1.0).row(), loop.thrust)
        count += loop.decided
    assert count == pytest.approx(decisions, abs=1)


@BOTH
def test_a_dead_thruster_is_usually_found_and_healthy_ones_are_seldom_accused(law):
    run = flight(REXROV, law, 210, current_speed=(0, 0.8), current_azimuth=(-3.14, 3.14))
    dead, found = np.arange(210)[:, None] % 7 == np.arange(6), np.zeros((210, 6), bool)
    run.world.actuators.health[:] = ~dead
    for leg in (Leg(HOME, (40.0, 10.0, -40.0), 0.8), Leg((40.0, 10.0, -40.0), (0.0, 30.0, -20.0), 0.8)):
        run.fly(leg, 70, lambda: np.logical_or(found, run.loop.suspects, out=found))
    assert found[dead].mean() >= 0.7 and (found & ~dead).any(1).mean() <= 0.05
    run.fly(leg, 15)  # a climb is slower without thruster 1
    assert np.mean(np.linalg.norm(run.world.state[:, :3] - leg.end, axis=1) < 1) > 0.98
