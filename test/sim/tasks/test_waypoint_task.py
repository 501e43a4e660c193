import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from auv_core.errors import InputError
from auv_sim import rng
from auv_sim.protocol import load_protocol
from auv_sim.tasks import episodes
from auv_sim.tasks.waypoint_task import WaypointTask
from support.closed_loop import world_of
from support.files import write


def test_paper_goals_are_the_integers_of_the_coded_box():
    goals = episodes.draw_goals(load_protocol("paper"), rng.episode_keys(0, np.arange(20_000)))
    assert set(goals[:, 0]) == set(range(-20, 21)) and set(goals[:, 2]) == set(range(-40, -9))
    assert set(goals[:, 1]) == set(range(-20, 21)) - set(range(-4, 5))


def test_paper_noise_and_currents_have_their_stated_distributions(rexrov):
    world = world_of(rexrov, 5000)
    error = (world.sensors.measured - world.state)[:, [0, 1, 2, 7, 8, 9, 10, 11, 12]]
    np.testing.assert_allclose(error.std(0), np.sqrt((0.1**3 - 0.05**3) / 0.15), rtol=0.04)
    assert np.abs(error.mean(0)).max() < 0.004 and np.abs(np.corrcoef(error.T) - np.eye(9)).max() < 0.05
    speed = np.linalg.norm(world.current, axis=1)
    assert speed.mean() == pytest.approx(0.5, abs=0.02) and (world.current[:, 0] / speed).min() > np.cos(0.5) ** 2
    currents = [(world.step(np.zeros((5000, 6))), world.current[0, 0])[1] for _ in range(201)]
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


def test_protocols_scale_to_the_vehicle_and_files_do_not(rexrov, bluerov, tmp_path):
    paper = load_protocol("paper")
    assert paper.fitted(rexrov) == paper.changed(scaled=False)
    assert paper.fitted(bluerov).goal_radius == pytest.approx(3 * 0.58 / 2.6)
    own = load_protocol(write(tmp_path, "p.yaml", "current_speed: 0.3\ndelay: [0, 0.1]"))
    assert own.fitted(bluerov).current_speed == (0.3, 0.3)
    with pytest.raises(InputError, match=r"p\.yaml: delay: should be a number or a rising pair"):
        load_protocol(write(tmp_path, "p.yaml", "delay: 7"))


@pytest.mark.filterwarnings("ignore:.*infinity")
def test_gymnasium_accepts_the_task():
    env = gymnasium.make("auv/Waypoint-v0", vehicle="bluerov2-heavy")
    check_env(env.unwrapped, skip_render_check=True)
    assert env.action_space.shape == (8,)


def test_the_vector_task_restarts_vehicles_that_surface():
    env = gymnasium.make_vec("auv/Waypoint-v0", 4)
    env.reset(seed=1)
    for _ in range(300):
        observation, reward, terminated, _, info = env.step(np.tile([0, 0.6, 0.3, -0.3, 0, 0], (4, 1)))
        if terminated.any():
            break
    assert terminated.any() and reward[terminated].max() < -20
    assert not info["final_info"]["is_success"].any() and observation in env.observation_space
    assert (env.unwrapped.task.world.state[terminated, 2] == -20).all()


def test_a_cost_of_ones_own_plugs_in(rexrov, tmp_path, monkeypatch):
    write(tmp_path, "my_costs.py", "def depth(step):\n    return -step.state[:, 2]\n")
    monkeypatch.syspath_prepend(tmp_path)
    tasks = [WaypointTask(rexrov, load_protocol("paper"), 3, rewards=extra) for extra in ({}, {"my_costs:depth": 0.5})]
    plain, deep = (task.step(np.zeros((3, 6))).reward for task in tasks)
    np.testing.assert_allclose(plain - deep, 10, atol=0.01)
    with pytest.raises(InputError, match="reward 'speeed'"):
        WaypointTask(rexrov, load_protocol("paper"), 3, rewards={"speeed": 1})
