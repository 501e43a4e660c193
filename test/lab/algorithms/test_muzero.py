import numpy as np
import pytest
import torch

from auv_core.errors import InputError
from auv_core.vehicle.loading import load_any_vehicle
from auv_lab.algorithms.learner import Problem, Transition
from auv_lab.algorithms.muzero.planner import Planner
from auv_lab.algorithms.muzero.replay import Decision, SequenceReplayBuffer
from auv_lab.algorithms.muzero.search import Prediction, search
from auv_lab.evaluation.controllers import find_controller
from auv_lab.recipe import load_recipe
from auv_lab.studies.corridor import solve_corridor
from auv_lab.training.trainer import Trainer
from auv_sac_controller.factory import make_policy_law


def test_search_alone_finds_a_reward_three_moves_deep_that_no_prior_or_value_hints_at():
    """A latent state is the moves so far and the row's own winning sequence, as numbers in base 2."""

    def predicted(latent, reward):
        ones = np.ones(len(latent), np.float32)
        return Prediction(latent, reward, ones, np.full((len(latent), 2), 0.5, np.float32), np.zeros_like(ones))

    def dynamics(latent, move):
        next_latent = np.column_stack([2 * latent[:, 0] + move, latent[:, 1]]).astype(np.float32)
        return predicted(next_latent, (next_latent[:, 0] == next_latent[:, 1]).astype(np.float32))

    roots = np.column_stack([np.ones(8), np.arange(8, 16)]).astype(np.float32)
    visits, values = search(predicted(roots, np.zeros(8, np.float32)), dynamics, 200, 0.9)
    assert visits.argmax(1).tolist() == [0] * 4 + [1] * 4 and visits.sum(1) == pytest.approx(1)
    assert ((values > 0.85 * 0.81) & (values <= 0.81)).all()


@pytest.mark.parametrize("seed", [0, 1])
def test_it_learns_the_corridors_known_moves_and_values(seed):
    result = solve_corridor(seed)
    assert result["moves"] == result["best_moves"] and len(set(result["moves"])) == 2
    assert result["values"] == pytest.approx(result["best_values"], abs=0.03)


@pytest.mark.parametrize(("terminated", "values"), [(True, [4, 2]), (False, [6.5, 7])])
def test_value_targets_end_at_a_termination_and_use_the_searchs_value_at_a_truncation(terminated, values):
    problem = Problem(observation_size=1, state_size=1, action_size=1, discount=0.5, device="cpu")
    replay = SequenceReplayBuffer(1, problem, vehicles=1, move_count=2, unroll=2, n_step=2)
    one = np.ones((1, 1), np.float32)
    for step, reward in enumerate([3.0, 2.0, 9.0, 9.0, 9.0]):
        done = np.array([step == 1])
        transition = Transition(one, one, np.array([reward]), one, done, done & terminated)
        replay.add(transition, Decision(move=[0], visits=[[0.5, 0.5]], value=[7.0]))
    batch = replay.sample(1)
    assert batch.value[:2, 0].tolist() == values
    assert batch.same_episode[:, 0].tolist() == [1, 1, 0]


def test_the_file_plans_as_torch_does_and_the_node_refuses_it(tmp_path):
    vessel = load_any_vehicle("port-vessel")
    trainer = Trainer(
        vessel, load_recipe("port-muzero").model_copy(update={"vehicles": 32, "warm_up": 500, "precision": "float32"})
    )
    for _ in range(5):
        trainer.advance()
    policy = trainer.export(tmp_path / "policy.onnx")
    learner = trainer.learner
    learner.model.load_state_dict(learner.average_model.state_dict())
    features = np.random.default_rng(0).normal(size=(20, 51)).astype(np.float32)
    with torch.no_grad():
        _, torch_values = learner.planner.plan(features)
    _, file_values = Planner(policy.metadata.search, policy.run).plan(features)
    assert file_values == pytest.approx(torch_values, abs=0.01)
    assert find_controller(str(policy.path), vessel)(1).period == 1
    with pytest.raises(InputError, match="is a MuZero model"):
        make_policy_law(vessel, policy)
