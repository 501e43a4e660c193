"""The built-in plant against closed forms and an independent integration."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from auv_core import frames
from auv_sim.physics.plant import BuiltinPlant


def run(vehicle, state, seconds, thrust=0.0, current=(0.0, 0.0, 0.0), dt=0.025):
    plant, states = BuiltinPlant(vehicle), []
    plant.state[0] = state
    for _ in range(round(seconds / dt)):
        plant.step(np.zeros((1, 1, vehicle.thrusters)) + thrust, np.array([current]), dt)
        states.append(plant.state[0].copy())
    return np.array(states)


def at_rest(z=-50.0, roll=0.0):
    return [0, 0, z, *frames.from_euler(roll, 0, 0), *[0] * 6]


def simple(vehicle, **changes):
    """Neutral and with no coupling, so that closed forms hold."""
    diagonal = {name: np.diag(np.diag(getattr(vehicle, name))) for name in ("added_mass", "inertia")}
    return replace(vehicle, **diagonal | {"volume": vehicle.mass / vehicle.water_density} | changes)


def test_unpowered_it_rises_at_the_speed_where_drag_balances_buoyancy(rexrov):
    excess = (1.83826 * 1028 - 1862.87) * 9.81
    expected = (-728.4 + math.sqrt(728.4**2 + 4 * 1821.01 * excess)) / (2 * 1821.01)
    states = run(rexrov, at_rest(), 120)
    assert (states[-1, 2] - states[-401, 2]) / 10 == pytest.approx(expected, rel=0.01)


def test_surge_under_quadratic_drag_follows_the_hyperbolic_tangent(rexrov):
    vehicle = simple(rexrov, linear_damping=np.zeros(6), allocation=np.eye(6))
    speed = run(vehicle, at_rest(), 10, np.array([900.0, 0, 0, 0, 0, 0]))[:, 7]
    top, time = math.sqrt(900 / 748.22), 0.025 * np.arange(1, 401)
    np.testing.assert_allclose(speed, top * np.tanh(900 * time / ((1862.87 + 779.79) * top)), atol=1e-7)


def test_it_rolls_at_the_pendulums_period(rexrov):
    vehicle = simple(rexrov, linear_damping=np.zeros(6), quadratic_damping=np.zeros(6))
    roll = 2 * run(vehicle, at_rest(roll=0.01), 10)[:, 3]
    rate = math.sqrt(1862.87 * 9.81 * 0.3 / (525.39 + 534.9))
    np.testing.assert_allclose(roll, 0.01 * np.cos(rate * 0.025 * np.arange(1, 401)), atol=3e-6)


def test_it_floats_where_it_displaces_its_weight(rexrov):
    emerged = 1 - rexrov.weight / rexrov.buoyancy
    assert run(rexrov, at_rest(-3), 200)[-1, 2] == pytest.approx(-1.1 + 1.6 * emerged, abs=2e-3)


def test_it_comes_to_drift_with_the_current(rexrov):
    state = run(simple(rexrov), at_rest(), 400, current=(0.3, -0.4, 0.1))[-1]
    np.testing.assert_allclose(frames.to_world(state[3:7], state[7:10]), [0.3, -0.4, 0.1], atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_an_unpowered_neutral_vehicle_only_loses_energy(rexrov, bluerov, seed):
    for vehicle in (rexrov, bluerov):
        vehicle = replace(vehicle, volume=vehicle.mass / vehicle.water_density)
        states = run(vehicle, [*at_rest()[:7], *np.random.default_rng(seed).uniform(-2, 2, 6)], 30)
        kinetic = 0.5 * np.einsum("ti,ij,tj->t", states[:, 7:], vehicle.total_mass, states[:, 7:])
        height = Rotation.from_quat(states[:, 3:7]).apply(vehicle.center_of_buoyancy)[:, 2]
        assert np.diff(kinetic - vehicle.weight * height).max() < 1e-9


def test_it_matches_an_independent_integration_of_the_textbook_matrices(rexrov):
    """Fossen's form, with Euler angles, separate C_RB and C_A, and the velocity over the ground."""
    vehicle = replace(rexrov, center_of_mass=np.array([0.05, -0.02, -0.1]))
    thrust, current = np.array([300.0, -200, 250, 100, 600, 350]), np.array([0.4, -0.3, 0.1])

    def skew(v):
        return np.array([[0, -v[2], v[1]], [v[2], 0, -v[0]], [-v[1], v[0], 0]])

    def coriolis(mass, nu):
        a, b = skew(mass[:3] @ nu), skew(mass[3:] @ nu)
        return np.block([[np.zeros((3, 3)), -a], [-a, -b]])

    m, arm = vehicle.mass, skew(vehicle.center_of_mass)
    rigid = np.block([[m * np.eye(3), -m * arm], [m * arm, vehicle.inertia - m * arm @ arm]])

    def slope(_, y):
        (roll, pitch, _), nu, rotation = y[3:6], y[6:], Rotation.from_euler("xyz", y[3:6]).as_matrix()
        flow, up = rotation.T @ current, rotation[2]
        relative = nu - [*flow, 0, 0, 0]
        lever = vehicle.buoyancy * vehicle.center_of_buoyancy - vehicle.weight * vehicle.center_of_mass
        tau = vehicle.allocation @ thrust + [*(vehicle.buoyancy - vehicle.weight) * up, *np.cross(lever, up)]
        tau -= coriolis(rigid, nu) @ nu + coriolis(vehicle.added_mass, relative) @ relative
        tau -= (vehicle.linear_damping + vehicle.quadratic_damping * np.abs(relative)) * relative
        tau -= vehicle.added_mass[:, :3] @ np.cross(nu[3:], flow)
        s, c, t = math.sin(roll), math.cos(roll), math.tan(pitch)
        rates = np.array([[1, s * t, c * t], [0, c, -s], [0, s / math.cos(pitch), c / math.cos(pitch)]]) @ nu[3:]
        return [*rotation @ nu[:3], *rates, *np.linalg.solve(rigid + vehicle.added_mass, tau)]

    expected = solve_ivp(slope, (0, 20), [0, 0, -50, *[0] * 9], rtol=1e-9, atol=1e-9).y[:, -1]
    state = run(vehicle, at_rest(), 20, thrust, tuple(current), dt=0.05)[-1]
    np.testing.assert_allclose([*state[:3], *state[7:]], [*expected[:3], *expected[6:]], atol=1e-4)
    assert (Rotation.from_quat(state[3:7]).inv() * Rotation.from_euler("xyz", expected[3:6])).magnitude() < 1e-4
