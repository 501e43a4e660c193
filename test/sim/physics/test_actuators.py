import numpy as np
import pytest

from support.closed_loop import CALM, world_of


@pytest.mark.parametrize("delay", [0.0, 0.1, 0.35])
def test_rotor_speed_lags_by_its_time_constant_after_the_delay(rexrov, delay):
    world, command = world_of(rexrov, dt=0.005, delay=delay, **CALM), np.full((1, 6), 1000.0)
    thrust = [world.actuators.step(command, world.keys, np.array([k]), (0, 0))[0, 0, 0] for k in range(150)]
    time = np.maximum(0.005 * (np.arange(150) + 0.5) - delay, 0)
    np.testing.assert_allclose(thrust, 1000 * (1 - np.exp(-time / 0.05)) ** 2, atol=1.0)


def test_thrust_is_clipped_each_way_and_lost_in_the_dead_band(bluerov):
    world, command = world_of(bluerov, **CALM), np.array([[99, -99, 0.3, -0.3, 1, 0, 0, 0.0]])
    thrust = [world.actuators.step(command, world.keys, np.array([k]), (0, 0)).copy() for k in range(40)][-1]
    np.testing.assert_allclose(thrust[0, -1, :5], [51.4, -39.9, 0, 0, 1], atol=1e-6)
