import numpy as np
import pytest
import torch

from auv_lab.algorithms.learner import Problem, Transition
from auv_lab.algorithms.sac import Sac
from auv_lab.algorithms.value_sac import ValueSac
from auv_lab.recipe import load_recipe

PROBLEM = Problem(observation_size=1, state_size=1, action_size=1, discount=0.99, device="cpu")
SMALL = {
    "actor": [32],
    "critic": [64, 64],
    "replay": 1024,
    "learning_rate": 0.01,
    "decay_updates": 300,
    "precision": "float32",
}


def train_on_one_step_task(learner, updates):
    """The reward is -25 (action - state)^2. Returns the losses of each update."""
    rng = np.random.default_rng(0)
    done = np.ones(64, bool)
    losses = []
    for _ in range(updates):
        state = rng.uniform(-0.5, 0.5, (64, 1)).astype(np.float32)
        action = learner.sample_action(state)
        learner.store(Transition(state, action, -25 * (action - state)[:, 0] ** 2, state, done, done))
        losses.append(learner.update())
    return losses


def test_sac_brings_its_entropy_to_the_target_and_reports_it():
    torch.manual_seed(0)
    changes = SMALL | {"n_step": 1, "actor_every": 1, "entropy": -0.5, "final_entropy": -0.5}
    learner = Sac(load_recipe("quick").model_copy(update=changes), PROBLEM)
    losses = train_on_one_step_task(learner, 400)
    first, last = losses[0], losses[-1]
    assert np.mean([update["entropy"] for update in losses[-50:]]) == pytest.approx(-0.5, abs=0.1)
    assert first["temperature"].item() == pytest.approx(0.05)
    assert last["temperature"].item() == pytest.approx(learner.log_temperature.exp().item(), rel=0.01)
    assert last["critic_loss"] < 0.01 * first["critic_loss"]
    assert not any(value.requires_grad for value in last.values())


def test_value_sac_finds_the_soft_optimum_of_a_one_step_task():
    """At a temperature of 1, the best policy is Gaussian about the state with a standard deviation of 0.14."""
    torch.manual_seed(0)
    learner = ValueSac(load_recipe("sola-4").model_copy(update=SMALL), PROBLEM)
    train_on_one_step_task(learner, 900)
    actions = learner.sample_action(np.full((2000, 1), 0.3, np.float32))
    assert actions.mean() == pytest.approx(0.3, abs=0.05)
    assert actions.std() == pytest.approx(0.02**0.5, abs=0.03)
