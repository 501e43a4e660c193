"""Writes a torch network as a policy file, and checks the file against torch."""

import copy
import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from auv_core.estimation.estimators import EstimatorKind
from auv_core.io import files
from auv_core.observations.builder import DEFAULT_FEATURES, Features
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import Vehicle
from auv_lab.algorithms.muzero.model import Model
from auv_sac_controller.metadata import Fingerprint, PolicyMetadata
from auv_sac_controller.policy import Policy

DEFAULT_CLIP = 10.0  # The limit on a normalised feature. Stable-Baselines3's VecNormalize has the same default.

_OPSET = 17  # The first that has LayerNormalization, which MuZero's model uses.
_CHECK_ROWS = 1000  # Random inputs on which the file is compared with torch.
_PROBE_ROWS = 8  # Those of them that the file keeps, with torch's answers, to be checked by.
_TOLERANCE = 1e-3  # Of an output's full scale. It is well above float32 rounding, and below what a thruster resolves.
_MUZERO_CHECK_ROWS = 100
_MUZERO_OUTPUTS = ("next_latent", "reward", "going_on", "prior", "value")  # The file's names for a `Prediction`.


def export_policy(
    actor: nn.Module,
    vehicle: Vehicle,
    path: str | Path,
    *,
    features: Sequence[str] = DEFAULT_FEATURES,
    mean: ArrayLike = 0.0,
    std: ArrayLike = 1.0,
    clip: float = DEFAULT_CLIP,
    training: dict[str, Any] | None = None,
    senses: EstimatorKind = "filtered",
    period: float | None = None,
) -> Policy:
    """Write `actor`, which maps (features - mean) / std, clipped, to a fraction in [-1, 1] of each thruster's limit."""
    metadata = metadata_for(vehicle, features, period, training, senses=senses)
    scaled_actor = ScaledActor(actor, vehicle, mean, std, clip)
    return export_actor(scaled_actor, Features(vehicle, 1, features).width, metadata, Path(path))


class ScaledActor(nn.Module):
    """An actor between its input normalisation and its output scaling."""

    def __init__(
        self,
        actor: nn.Module,
        vehicle: VehicleBase,
        mean: ArrayLike = 0.0,
        std: ArrayLike = 1.0,
        clip: float = DEFAULT_CLIP,
    ) -> None:
        super().__init__()
        self.actor = copy.deepcopy(actor).cpu()
        self.mean = _float32(mean)
        self.std = _float32(std)
        self.clip = clip
        self.forward_limit = _float32(vehicle.forward_limit)
        self.reverse_limit = _float32(vehicle.reverse_limit)
        self.eval()

    def forward(self, features: Tensor) -> Tensor:
        observation = ((features - self.mean) / self.std).clamp(-self.clip, self.clip)
        action: Tensor = self.actor(observation).clamp(-1.0, 1.0)
        return action * torch.where(action < 0, self.reverse_limit, self.forward_limit)


def metadata_for(
    vehicle: VehicleBase,
    features: Sequence[str],
    period: float | None,
    training: dict[str, Any] | None,
    **other_fields: Any,
) -> PolicyMetadata:
    return PolicyMetadata(
        vehicle=vehicle.name,
        fingerprint=Fingerprint.of(vehicle),
        scales=tuple(vehicle.scales),
        features=list(features),
        period=period or vehicle.policy_period,
        training=training or {},
        **other_fields,
    )


def export_actor(actor: ScaledActor, observation_size: int, metadata: PolicyMetadata, path: Path) -> Policy:
    rng = np.random.default_rng(0)
    features = torch.from_numpy(rng.standard_normal((_CHECK_ROWS, observation_size), dtype=np.float32))
    probes = features[:_PROBE_ROWS]
    with torch.no_grad():
        metadata = metadata.model_copy(update={"probes": probes.tolist(), "answers": actor(probes).tolist()})
    return _export(actor, {"features": features}, {"thrust": actor.reverse_limit.numpy()}, metadata, path)


def export_muzero(model: Model, observation_size: int, metadata: PolicyMetadata, path: Path) -> Policy:
    """`metadata` must hold the settings of the search."""
    rng = np.random.default_rng(0)
    widths = {"features": observation_size, "latent": model.latent_size, "move": model.move_count}
    inputs = {
        name: torch.from_numpy(rng.random((_MUZERO_CHECK_ROWS, width), np.float32)) for name, width in widths.items()
    }
    return _export(copy.deepcopy(model).cpu(), inputs, dict.fromkeys(_MUZERO_OUTPUTS, 1.0), metadata, path)


def _export(
    model: nn.Module, inputs: dict[str, Tensor], full_scales: dict[str, ArrayLike], metadata: PolicyMetadata, path: Path
) -> Policy:
    """Write the file only if it agrees with torch on `inputs`. `full_scales` names each output and gives its size."""
    policy = Policy(path, model=_to_onnx(model, inputs, list(full_scales), metadata))
    onnx_outputs = policy.run({name: tensor.numpy() for name, tensor in inputs.items()})
    with torch.no_grad():
        torch_outputs = model(*inputs.values())
    if isinstance(torch_outputs, Tensor):
        torch_outputs = [torch_outputs]
    for actual, expected, full_scale in zip(onnx_outputs, torch_outputs, full_scales.values(), strict=True):
        error = np.abs((actual - expected.numpy()) / full_scale).max()
        if not error < _TOLERANCE:  # NaN fails too.
            raise ValueError(f"the exported policy differs from torch by {error:.2g} of full scale")
    files.write_atomically(path, policy.model)
    return policy


def _to_onnx(model: nn.Module, inputs: dict[str, Tensor], output_names: list[str], metadata: PolicyMetadata) -> bytes:
    import onnx  # The import takes half a second, which a run need not spend before it starts to learn.

    example_inputs = tuple(tensor[:2] for tensor in inputs.values())
    stream = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it takes 0.1 s where its successor takes several.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            model,
            example_inputs,
            stream,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=output_names,
            opset_version=_OPSET,
            dynamo=False,
            dynamic_axes={name: {0: f"{name}_rows"} for name in (*inputs, *output_names)},
        )
    graph = onnx.load_from_string(stream.getvalue())
    onnx.helper.set_model_props(graph, metadata.to_onnx())
    return graph.SerializeToString()


def _float32(values: ArrayLike) -> Tensor:
    return torch.tensor(np.asarray(values), dtype=torch.float32)
