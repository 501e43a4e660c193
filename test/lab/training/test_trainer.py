import numpy as np
import pytest
import torch

from auv_core.errors import InputError
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_lab.recipe import load_recipe
from auv_lab.training.trainer import Trainer
from auv_sac_controller.controller import PolicyLaw
from auv_sim.protocol import load_protocol
from support.files import write

QUICK = load_recipe("quick")


def trained(vehicle, updates, seed=0, recipe=QUICK):
    trainer = Trainer(vehicle, recipe, seed)
    while trainer.learner.updates < updates:
        trainer.advance()
    return trainer


def weights(trainer):
    return torch.nn.utils.parameters_to_vector(trainer.learner.policy().parameters())


def test_it_learns_to_reach_the_papers_goals(rexrov, tmp_path):
    policy = trained(rexrov, 2000).export(tmp_path / "policy.onnx")
    metrics = evaluate(
        lambda count: PolicyLaw(rexrov, policy, count), UnderwaterTrial(rexrov, load_protocol("paper"), 100)
    )
    assert metrics["success_rate"] >= 0.99 and metrics["mean_steps"] < 200 and metrics["mean_deviation"] < 1.5


def test_a_seed_repeats(rexrov):
    first, again, other = (weights(trained(rexrov, 40, seed)) for seed in (3, 3, 4))
    assert torch.equal(first, again) and not torch.equal(first, other)


def test_a_feature_of_ones_own_trains_and_runs(rexrov, tmp_path, monkeypatch):
    write(tmp_path, "my_features.py", "def lean(vehicle, estimate, reference, thrust):\n    return estimate[:, 3:5]\n")
    (info := tmp_path / "my_features-1.dist-info").mkdir()
    write(info, "METADATA", "Name: my-features\nVersion: 1\n")
    write(info, "entry_points.txt", "[auv.features]\nlean = my_features:lean\n")
    monkeypatch.syspath_prepend(tmp_path)
    recipe = QUICK.model_copy(update={"features": ["velocity_error", "lean"]})
    policy = trained(rexrov, 4, recipe=recipe).export(tmp_path / "policy.onnx")
    assert policy(np.zeros((1, 5), np.float32)).shape == (1, 6) and PolicyLaw(rexrov, policy).period == 0.2
    monkeypatch.undo()
    with pytest.raises(InputError, match="feature 'lean' is neither built in nor"):
        PolicyLaw(rexrov, policy)
