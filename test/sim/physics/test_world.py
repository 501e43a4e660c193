import numpy as np
import pytest

from support.closed_loop import world_of


def test_paper_noise_and_currents_have_their_stated_distributions(rexrov):
    world = world_of(rexrov, 5000)
    error = (world.sensors.measured - world.state)[:, [0, 1, 2, 7, 8, 9, 10, 11, 12]]
    np.testing.assert_allclose(error.std(0), np.sqrt((0.1**3 - 0.05**3) / 0.15), rtol=0.04)
    assert np.abs(error.mean(0)).max() < 0.004 and np.abs(np.corrcoef(error.T) - np.eye(9)).max() < 0.05
    speed = np.linalg.norm(world.current, axis=1)
    assert speed.mean() == pytest.approx(0.5, abs=0.02) and (world.current[:, 0] / speed).min() > np.cos(0.5) ** 2
    currents = []
    for _ in range(201):
        world.step(np.zeros((5000, 6)))
        currents.append(world.current[0, 0])
    assert np.flatnonzero(np.diff(currents)).tolist() == [98, 198]
    assert world.actuators.rotor_command.std() == pytest.approx(240.85 * np.sqrt((0.05**3 - 0.01**3) / 0.12), rel=0.03)


def test_an_episode_does_not_depend_on_the_batch_or_on_the_thrust(rexrov):
    small, large = world_of(rexrov, 2), world_of(rexrov, 7)
    for _ in range(120):
        small.step(np.zeros((2, 6)))
        large.step(np.full((7, 6), 100.0))
    np.testing.assert_array_equal(small.current, large.current[:2])
    noise = [(world.sensors.measured - world.state)[:2, :3] for world in (small, large)]
    np.testing.assert_allclose(*noise, atol=1e-12)


def test_a_dead_thruster_may_be_any_one_and_nominal_episodes_are_spared(rexrov):
    world = world_of(rexrov, 600, dead_thruster=1, mass=2, nominal=0.25)
    dead = world.actuators.health == 0
    varied = world.variation[:, 0] == 2
    assert (dead.sum(axis=1) == varied).all() and dead.any(axis=0).all()
    assert varied.mean() == pytest.approx(0.75, abs=0.06)
