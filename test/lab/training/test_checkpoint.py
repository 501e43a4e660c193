import json
import math

import pytest
import safetensors.torch
import torch

from auv_core.errors import InputError
from auv_lab.algorithms.optimizer import Adam
from auv_lab.training.checkpoint import stored_tensors
from auv_lab.training.loss_log import LossRow
from auv_lab.training.runs import CHECKPOINT
from auv_lab.training.trainer import Trainer
from support.files import write
from support.training import ALGORITHMS, tiny_setup


def saved_trainer(path, algorithm="sac"):
    trainer = Trainer(*tiny_setup(algorithm), seed=5)
    trainer.advance()
    trainer.save(path)
    return trainer


def edit_metadata(path, **entries):
    with safetensors.safe_open(path, "pt") as file:
        metadata = file.metadata()
    path.write_bytes(safetensors.torch.save(safetensors.torch.load(path.read_bytes()), metadata | entries))


def policy_weights(trainer):
    return torch.nn.utils.parameters_to_vector(trainer.learner.policy().parameters())


@pytest.fixture
def path(tmp_path):
    return tmp_path / CHECKPOINT


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_checkpoint_resumes_with_its_networks_optimizers_and_recipe(path, algorithm):
    trainer = saved_trainer(path, algorithm)
    resumed = Trainer.resume(path, trainer.vehicle, None, "cpu")
    assert (resumed.learner.updates, resumed.seed, resumed.recipe) == (10, 5, trainer.recipe)
    saved = stored_tensors(trainer.learner)
    assert any("optimizer" in name for name in saved)
    torch.testing.assert_close(stored_tensors(resumed.learner), saved, rtol=0, atol=0)
    resumed.advance()
    assert resumed.learner.updates == 20
    assert not torch.equal(policy_weights(resumed), policy_weights(trainer))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_table_names_every_tensor_of_the_learner_once(algorithm):
    learner = Trainer(*tiny_setup(algorithm)).learner
    tensors = []
    for attribute in vars(learner).values():
        if isinstance(attribute, torch.nn.Parameter):
            tensors.append(attribute)
        elif isinstance(attribute, torch.nn.Module):
            tensors += [*attribute.parameters(), *attribute.buffers()]
        elif isinstance(attribute, Adam):
            tensors += [tensor for parameter in attribute._parameters for tensor in attribute.state_of(parameter)]
    assert sorted(map(id, stored_tensors(learner).values())) == sorted(map(id, tensors))


def test_a_checkpoint_names_its_format_and_a_newer_one_is_refused(path, rexrov):
    saved_trainer(path)
    with safetensors.safe_open(path, "pt") as file:
        assert file.metadata()["format"] == "1"
    edit_metadata(path, format="2", history="in some other encoding")
    with pytest.raises(InputError, match=f"{CHECKPOINT}: checkpoint format 2 is unknown; this release reads format 1"):
        Trainer.resume(path, rexrov, None, "cpu")


def test_a_checkpoint_for_another_vehicle_or_other_networks_is_refused(path, rexrov, bluerov):
    saved_trainer(path)
    with pytest.raises(InputError, match="another vehicle"):
        Trainer.resume(path, bluerov, None, "cpu")
    for _, recipe in (tiny_setup(actor=[12, 9]), tiny_setup(critic=[10]), tiny_setup("value-sac")):
        with pytest.raises(InputError, match="other features or network sizes"):
            Trainer.resume(path, rexrov, recipe, "cpu")


@pytest.mark.parametrize(
    "content",
    [b"\x80\x04pickle", b"", safetensors.torch.save({"x": torch.ones(1)})],
    ids=["pickle", "empty", "foreign"],
)
def test_another_kind_of_file_is_refused(tmp_path, rexrov, content):
    with pytest.raises(InputError, match="not a checkpoint"):
        Trainer.resume(write(tmp_path, "x.safetensors", content), rexrov, None, "cpu")


@pytest.mark.parametrize(
    ("history", "cause"), [("{", "Expecting"), (json.dumps({"algorithm": "SAC"}), "history, seed: missing")]
)
def test_damaged_metadata_is_refused_with_its_cause(path, rexrov, history, cause):
    saved_trainer(path)
    edit_metadata(path, history=history)
    with pytest.raises(InputError, match=f"not a checkpoint.*{cause}"):
        Trainer.resume(path, rexrov, None, "cpu")


def test_the_curve_and_the_losses_come_back_even_if_they_are_not_finite(path, rexrov):
    trainer = Trainer(*tiny_setup())
    trainer.curve.restore([{"episodes": 5, "steps": 800, "success": 0.2, "return": -3.5}])
    trainer.losses.rows = [LossRow(100, {"critic_loss": math.inf})]
    trainer.save(path)
    resumed = Trainer.resume(path, rexrov, None, "cpu")
    assert (resumed.curve.points, resumed.curve.episodes) == (trainer.curve.points, 5)
    assert resumed.losses.rows == trainer.losses.rows


def test_a_checkpoint_with_damaged_weights_is_not_resumed(path):
    trainer = saved_trainer(path)
    content = bytearray(path.read_bytes())
    content[-100] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="is damaged"):
        Trainer.resume(path, trainer.vehicle, None, "cpu")
