import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env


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


@pytest.mark.filterwarnings("ignore:.*infinity")
def test_the_port_task_is_a_gymnasium_environment_single_and_vector():
    check_env(gymnasium.make("auv/Port-v0").unwrapped, skip_render_check=True)
    env = gymnasium.make_vec("auv/Port-v0", 8, protocol="randomised")
    env.reset(seed=1)
    steps = [env.step(np.tile([1.0, 0.0], (8, 1))) for _ in range(60)]
    first_observation, *_ = steps[0]
    assert first_observation.shape == (8, 51)
    assert min(reward[terminated].min(initial=0) for _, reward, terminated, *_ in steps) < -400
