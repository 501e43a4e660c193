import numpy as np
import pytest

from auv_core.estimation.state_filter import StateFilter
from support.closed_loop import CALM, world_of


def follow(vehicle, world, seconds, alter=lambda step, measured: measured, rows=1):
    observer, truth, estimates = StateFilter(vehicle, rows), [], []
    for step in range(round(seconds / world.dt)):
        thrust = 0.25 * vehicle.max_thrust * np.sin(0.3 * step * world.dt + np.arange(vehicle.thrusters))[None]
        measured = alter(step, world.step(thrust).copy())
        estimate = observer.update(
            measured.repeat(rows, 0), thrust.repeat(rows, 0), np.full(rows, world.dt * bool(step))
        )
        truth.append(world.state[0].copy())
        estimates.append(estimate[0].copy())
    return np.array(truth), np.array(estimates), observer


@pytest.mark.parametrize(("twist", "position", "velocity"), [(True, 0.045, 0.04), (False, 0.06, 0.09)])
@pytest.mark.parametrize("dt", [0.2, 0.1, 0.02])
def test_it_beats_the_sensor_noise_with_or_without_a_twist(rexrov, dt, twist, position, velocity):
    world = world_of(rexrov, dt=dt, twist=twist, current_speed=0.3, current_period=1000)
    truth, estimates, _ = follow(rexrov, world, 60)
    error = np.sqrt(((estimates[:, :13] - truth)[len(truth) // 4 :] ** 2).mean(0)) / max(1, dt / 0.1) ** 0.5
    assert error[:3].max() < position and error[7:10].max() < velocity  # the noise is 0.076


def test_python_on_board_equals_the_compiled_batch(rexrov):
    one, many = (follow(rexrov, world_of(rexrov), 10, rows=rows)[1] for rows in (1, 2))
    np.testing.assert_allclose(one, many, atol=1e-9)


def test_a_position_correction_moves_the_anchor_and_nothing_else(rexrov):
    jump = np.array([8.0, -3.0, *[0.0] * 11])
    _, plain, _ = follow(rexrov, world_of(rexrov, **CALM), 10.2)
    truth, jumped, observer = follow(rexrov, world_of(rexrov, **CALM), 10.2, lambda k, row: row + jump * (k >= 100))
    np.testing.assert_allclose(jumped[:, 7:], plain[:, 7:], atol=2e-3)
    np.testing.assert_allclose(observer.anchored_position[0], truth[-1, :3] + jump[:3], atol=0.01)
    assert np.abs(np.diff(jumped[:, 0])).max() < 0.3


def test_it_keeps_its_precision_at_utm_coordinates(rexrov):
    far = np.array([5e5, 6.7e6, *[0.0] * 11])
    near, distant = (follow(rexrov, world_of(rexrov), 10, lambda _, row, o=o: row + o)[1] for o in (0 * far, far))
    np.testing.assert_allclose(distant[:, :13] - far, near[:, :13], atol=1e-6)
