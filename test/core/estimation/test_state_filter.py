from typing import NamedTuple

import numpy as np
import pytest

from auv_core.estimation.state_filter import StateFilter
from auv_core.state import POSITION, STATE_SIZE, VELOCITY
from support.closed_loop import CALM, world_of

POSITIONS = slice(POSITION, POSITION + 3)
VELOCITIES = slice(VELOCITY, VELOCITY + 3)


class Run(NamedTuple):
    truth: np.ndarray  # steps x state row
    estimates: np.ndarray  # steps x estimate row
    state_filter: StateFilter


def run_filter(vehicle, world, seconds, alter=lambda step, measured: measured, count=1):
    """Drive the vehicle with sinusoidal thrust, and give `count` filters the measurements that `alter` returns."""
    state_filter = StateFilter(vehicle, count)
    truth, estimates = [], []
    for step in range(round(seconds / world.dt)):
        thrust = 0.25 * vehicle.max_thrust * np.sin(0.3 * step * world.dt + np.arange(vehicle.thrusters))[None]
        measured = alter(step, world.step(thrust).copy())
        dt = world.dt if step > 0 else 0.0
        estimate = state_filter.update(measured.repeat(count, 0), thrust.repeat(count, 0), np.full(count, dt))
        truth.append(world.state[0].copy())
        estimates.append(estimate[0].copy())
    return Run(np.array(truth), np.array(estimates), state_filter)


def displacement(east, north):
    row = np.zeros(STATE_SIZE)
    row[POSITIONS] = (east, north, 0.0)
    return row


@pytest.mark.parametrize(("twist", "position_limit", "velocity_limit"), [(True, 0.045, 0.04), (False, 0.06, 0.09)])
@pytest.mark.parametrize("dt", [0.2, 0.1, 0.02])
def test_it_beats_the_sensor_noise_with_or_without_a_twist(rexrov, dt, twist, position_limit, velocity_limit):
    """The sensors' noise is 0.076, in metres and in metres a second."""
    world = world_of(rexrov, dt=dt, twist=twist, current_speed=0.3, current_period=1000)
    truth, estimates, _ = run_filter(rexrov, world, 60)
    settled_errors = (estimates[:, :STATE_SIZE] - truth)[len(truth) // 4 :]
    slow_odometry_allowance = max(1, dt / 0.1) ** 0.5
    rms_error = np.sqrt((settled_errors**2).mean(0)) / slow_odometry_allowance
    assert rms_error[POSITIONS].max() < position_limit
    assert rms_error[VELOCITIES].max() < velocity_limit


def test_python_on_board_equals_the_compiled_batch(rexrov):
    on_board = run_filter(rexrov, world_of(rexrov), 10, count=1)
    compiled = run_filter(rexrov, world_of(rexrov), 10, count=2)
    np.testing.assert_allclose(on_board.estimates, compiled.estimates, atol=1e-9)


def test_a_position_jump_is_passed_on_gradually_and_is_not_taken_for_motion(rexrov):
    jump = displacement(8.0, -3.0)
    steady = run_filter(rexrov, world_of(rexrov, **CALM), 10.2)
    jumped = run_filter(rexrov, world_of(rexrov, **CALM), 10.2, lambda step, row: row + jump if step >= 100 else row)
    np.testing.assert_allclose(jumped.estimates[:, VELOCITY:], steady.estimates[:, VELOCITY:], atol=2e-3)
    np.testing.assert_allclose(
        jumped.state_filter.corrected_position[0], (jumped.truth[-1] + jump)[POSITIONS], atol=0.01
    )
    assert np.abs(np.diff(jumped.estimates[:, POSITION])).max() < 0.3


def test_it_keeps_its_precision_at_utm_coordinates(rexrov):
    origin = displacement(5e5, 6.7e6)
    near = run_filter(rexrov, world_of(rexrov), 10).estimates
    far = run_filter(rexrov, world_of(rexrov), 10, lambda step, row: row + origin).estimates
    np.testing.assert_allclose(far[:, :STATE_SIZE] - origin, near[:, :STATE_SIZE], atol=1e-6)
