import numpy as np
import pytest

from auv_lab.algorithms.learner import Problem, Transition
from auv_lab.algorithms.replay import ReplayBuffer


@pytest.mark.parametrize("terminated", [False, True])
def test_n_step_returns_stop_at_the_end_of_an_episode(terminated):
    problem = Problem(observation_size=1, state_size=1, action_size=1, discount=0.5, device="cpu")
    replay = ReplayBuffer(100, problem, n_step=3)
    for step in range(5):
        state = np.full((1, 1), step, np.float32)
        done = np.array([step == 3])
        replay.add(Transition(state, -state, np.array([8.0]), state + 1, done, done & terminated))
    # The columns are the state, the action, the reward, the discount and the next state.
    assert replay.rows[: len(replay)].tolist() == [
        [0, 0, 14, 0.125, 3],
        [1, -1, 14, 0 if terminated else 0.125, 4],
        [2, -2, 12, 0 if terminated else 0.25, 4],
    ]
