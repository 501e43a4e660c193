import numpy as np
import pytest
import torch

from auv_core.errors import InputError
from auv_core.vehicle.loading import load_any_vehicle
from auv_lab.algorithms.learner import Problem, Transition
from auv_lab.algorithms.muzero.planner import Planner
from auv_lab.algorithms.muzero.replay import SequenceReplay
from auv_lab.algorithms.muzero.search import Prediction, search
from auv_lab.evaluation.controllers import find_controller
from auv_lab.recipe import load_recipe
from auv_lab.studies.corridor import prove_muzero
from auv_lab.training.trainer import Trainer
from auv_sac_controller.factory import make_policy_law


def test_search_alone_finds_a_prize_three_moves_deep_that_no_prior_or_value_hints_at():
    """A latent state is the moves so far and the row's own winning sequence, as numbers in base 2."""

    def predicted(latent, reward):
        ones = np.ones(len(latent), np.float32)
        return Prediction(latent, reward, ones, np.full((len(latent), 2), 0.5, np.float32), 0 * ones)

    def dynamics(latent, move):
        after = np.column_stack([2 * latent[:, 0] + move, latent[:, 1]]).astype(np.float32)
        return predicted(after, (after[:, 0] == after[:, 1]).astype(np.float32))

    roots = np.column_stack([np.ones(8), np.arange(8, 16)]).astype(np.float32)
    visits, values = search(predicted(roots, np.zeros(8, np.float32)), dynamics, 200, 0.9)
    assert visits.argmax(1).tolist() == [0] * 4 + [1] * 4 and visits.sum(1) == pytest.approx(1)
    assert ((values > 0.85 * 0.81) & (values <= 0.81)).all()


@pytest.mark.parametrize("seed", [0, 1])
def test_it_learns_the_corridors_known_moves_and_values(seed):
    found = prove_muzero(seed)
    assert found["moves"] == found["best_moves"] and len(set(found["moves"])) == 2
    assert found["values"] == pytest.approx(found["best_values"], abs=0.03)


@pytest.mark.parametrize(("terminal", "values"), [(True, [4, 2]), (False, [6.5, 7])])
def test_targets_end_with_a_terminal_step_and_lean_on_the_search_where_an_episode_was_cut(terminal, values):
    replay, one = SequenceReplay(1, Problem(1, 1, 1, 0.5, "cpu"), 1, 2, unroll=2, steps=2), np.ones((1, 1), np.float32)
    for step, reward in enumerate([3.0, 2.0, 9.0, 9.0, 9.0]):
        ended = np.array([step == 1])
        replay.add(Transition(one, one, np.array([reward]), one, ended, ended & terminal), [0], [[0.5, 0.5]], [7.0])
    batch = replay.sample(1)
    assert batch.value[:2, 0].tolist() == values and batch.alive[:, 0].tolist() == [1, 1, 0]


def test_the_file_plans_as_torch_does_and_the_node_refuses_it(tmp_path):
    vessel = load_any_vehicle("port-vessel")
    trainer = Trainer(
        vessel, load_recipe("port-muzero").model_copy(update={"vehicles": 32, "warm_up": 500, "precision": "float32"})
    )
    for _ in range(5):
        trainer.advance()
    policy, learner = trainer.export(tmp_path / "policy.onnx"), trainer.learner
    learner.model.load_state_dict(learner.average.state_dict())
    features = np.random.default_rng(0).normal(size=(20, 51)).astype(np.float32)
    with torch.no_grad():
        assert Planner(policy.metadata.search, policy.run).plan(features)[1] == pytest.approx(
            learner.planner.plan(features)[1], abs=0.01
        )
    assert find_controller(str(policy.path), vessel)(1).period == 1
    with pytest.raises(InputError, match="is a MuZero model"):
        make_policy_law(vessel, policy)
