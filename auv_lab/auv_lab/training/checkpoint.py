"""The checkpoint file (format 1): safetensors, so that opening one never runs code.

Stored files depend on the metadata keys and on the tensor names that are spelt out here. They stay as they are,
whatever the learners come to call their attributes, and a new metadata field needs a default. The replay buffer is
not stored.
"""

import json
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import pydantic
import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from auv_core.errors import InputError, error_context
from auv_core.io import files
from auv_lab.algorithms.learner import Learner
from auv_lab.algorithms.muzero.learner import MuZero
from auv_lab.algorithms.muzero.model import Model
from auv_lab.algorithms.networks import Actor, TwinCritics
from auv_lab.algorithms.optimizer import Adam
from auv_lab.algorithms.sac import Sac
from auv_lab.algorithms.value_sac import BatchNormNetwork, ValueSac
from auv_sac_controller.metadata import Fingerprint

FORMAT = 1  # A file whose metadata names no format is of format 1.

_HEADER_LENGTH_BYTES = 8  # A safetensors file begins with the length of its JSON header, as a little-endian integer.
_CHECKSUM = "crc32"  # The metadata entry for the tensors, as safetensors has none. An early file lacks it.

Tensors = dict[str, Tensor]  # By stored name.


class StoredCurvePoint(pydantic.BaseModel):
    episodes: int
    steps: int
    success: float
    mean_return: float = pydantic.Field(alias="return")


class StoredLossRow(pydantic.BaseModel):
    updates: int
    means: dict[str, float]


class History(pydantic.BaseModel):
    """How far the run has come, and with what settings."""

    algorithm: str
    seed: int = pydantic.Field(ge=0)
    updates: int = pydantic.Field(ge=0)
    seconds: float
    episodes: int = 0
    steps: int = 0
    recipe: dict[str, Any]  # It is checked as a `Recipe` only if the run is resumed under it.
    curve: list[StoredCurvePoint] = []


class CheckpointMetadata(pydantic.BaseModel):
    """Each field is one entry of the safetensors metadata, as JSON. Numbers may be NaN, as a diverged run's are."""

    format: int = FORMAT
    vehicle: Fingerprint
    history: History
    losses: list[StoredLossRow] = []


class Checkpoint(NamedTuple):
    metadata: CheckpointMetadata
    tensors: Tensors

    def to_bytes(self) -> bytes:
        entries = {key: json.dumps(value) for key, value in self.metadata.model_dump(by_alias=True).items()}
        return safetensors.torch.save(self.tensors, entries | {_CHECKSUM: _checksum(self.tensors)})

    @classmethod
    def from_bytes(cls, content: bytes) -> "Checkpoint":
        try:
            tensors = safetensors.torch.load(content)
            entries = _metadata_entries(content)
            # The format comes first, because another one may encode the other entries differently.
            version = entries.get("format", "1")
            if version != str(FORMAT):
                raise InputError(f"checkpoint format {version[:20]} is unknown; this release reads format {FORMAT}")
            if entries.get(_CHECKSUM) not in (None, _checksum(tensors)):
                raise InputError("is damaged: its weights are not those that were written")
            fields = {key: json.loads(text) for key, text in entries.items() if key in CheckpointMetadata.model_fields}
        except (safetensors.SafetensorError, KeyError, json.JSONDecodeError) as error:
            raise InputError(f"is not a checkpoint to resume from ({error})") from None
        with error_context("is not a checkpoint to resume from"):
            return cls(files.validate(CheckpointMetadata, fields), tensors)

    @torch.no_grad()
    def load_into(self, learner: Learner) -> None:
        destinations = stored_tensors(learner)
        if _shapes(destinations) != _shapes(self.tensors):
            raise InputError("has other features or network sizes than this recipe")
        for name, destination in destinations.items():
            destination.copy_(self.tensors[name])
        learner.updates = self.metadata.history.updates


def _checksum(tensors: Tensors) -> str:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].detach().cpu().numpy().tobytes(), checksum)
    return str(checksum)


def _metadata_entries(content: bytes) -> dict[str, str]:
    """safetensors reads metadata only from a path, and a checkpoint that was sent to a worker has none."""
    header_length = int.from_bytes(content[:_HEADER_LENGTH_BYTES], "little")
    header = json.loads(content[_HEADER_LENGTH_BYTES : _HEADER_LENGTH_BYTES + header_length])
    return header.get("__metadata__") or {}


def _shapes(tensors: Tensors) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in tensors.items()}


# The table from stored names to tensors. The order of a network's entries is part of the format, because an
# optimiser's state is stored by position.


def stored_tensors(learner: Learner) -> Tensors:
    """The learner's own tensors, not copies, under their stored names."""
    if isinstance(learner, Sac):
        return _sac(learner)
    if isinstance(learner, ValueSac):
        return _value_sac(learner)
    if isinstance(learner, MuZero):
        return _muzero(learner)
    raise TypeError(f"the checkpoint format has no table for {type(learner).__name__}")


def _sac(learner: Sac) -> Tensors:
    actor = _actor("actor", learner.actor) | {"log_alpha": learner.log_temperature}
    critics = _twin_critics("critics", learner.critics)
    return {
        **actor,
        **critics,
        **_actor("average", learner.average_actor),
        **_twin_critics("targets", learner.target_critics),
        **_adam("actor_optimizer", learner.actor_optimizer, actor.values()),
        **_adam("critic_optimizer", learner.critic_optimizer, critics.values()),
    }


def _value_sac(learner: ValueSac) -> Tensors:
    trained = {
        **_batch_norm_network("actor", learner.actor),
        **_batch_norm_network("q", learner.q_network),
        **_batch_norm_network("v", learner.value_network),
    }
    return {
        **trained,
        **_batch_norm_network("target_v", learner.target_value_network),
        **_adam("optimizer", learner.optimizer, trained.values()),
    }


def _muzero(learner: MuZero) -> Tensors:
    model = _muzero_model("model", learner.model)
    return {
        **model,
        **_muzero_model("average", learner.average_model),
        **_adam("optimizer", learner.optimizer, model.values()),
    }


def _actor(prefix: str, actor: Actor) -> Tensors:
    return _layers(f"{prefix}.layers", actor.layers) | _layer(f"{prefix}.head", actor.head)


def _twin_critics(prefix: str, critics: TwinCritics) -> Tensors:
    tensors = [*critics.weights, *critics.biases]
    return {f"{prefix}.registered.{index}": tensor for index, tensor in enumerate(tensors)}


def _batch_norm_network(prefix: str, network: BatchNormNetwork) -> Tensors:
    return {
        **_layers(f"{prefix}.layers", network.layers),
        **_layers(f"{prefix}.norms", network.norms),
        **_layer(f"{prefix}.head", network.head),
    }


def _muzero_model(prefix: str, model: Model) -> Tensors:
    return {
        f"{prefix}.support": model.support,
        **_layers(f"{prefix}.representation", model.representation),
        **_layers(f"{prefix}.dynamics", model.dynamics),
        **_layers(f"{prefix}.prediction", model.prediction),
    }


def _layers(prefix: str, layers: Iterable[nn.Module]) -> Tensors:
    """Numbered by position. An activation has no tensors, but takes a number."""
    tensors: Tensors = {}
    for index, layer in enumerate(layers):
        tensors |= _layer(f"{prefix}.{index}", layer)
    return tensors


def _layer(prefix: str, layer: nn.Module) -> Tensors:
    """One of torch's own layers, under torch's names: weight, bias and a batch norm's running statistics."""
    return layer.state_dict(prefix=f"{prefix}.", keep_vars=True)


def _adam(prefix: str, optimizer: Adam, tensors: Iterable[Tensor]) -> Tensors:
    """For the parameters among `tensors`: all first moments, then all second moments, then all step counts."""
    states = [optimizer.state_of(tensor) for tensor in tensors if isinstance(tensor, nn.Parameter)]
    in_order = [
        *(state.first_moment for state in states),
        *(state.second_moment for state in states),
        *(state.step_count for state in states),
    ]
    return {f"{prefix}.state{index}": tensor for index, tensor in enumerate(in_order)}
