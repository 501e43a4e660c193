"""Writes any torch actor as a policy file, and checks the file against torch."""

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
from auv_sac_controller.metadata import Fingerprint, PolicyMetadata
from auv_sac_controller.policy import Policy


class Scaled(nn.Module):
    """An actor between its input normalisation and its output scaling."""

    def __init__(
        self, actor: nn.Module, vehicle: VehicleBase, mean: ArrayLike = 0.0, std: ArrayLike = 1.0, clip: float = 10.0
    ) -> None:
        super().__init__()
        self.actor, self.clip = copy.deepcopy(actor).cpu(), clip
        self.mean, self.std, self.forward_limit, self.reverse_limit = (
            torch.tensor(np.asarray(values), dtype=torch.float32)
            for values in (mean, std, vehicle.forward_limit, vehicle.reverse_limit)
        )
        self.eval()

    def forward(self, features: Tensor) -> Tensor:
        action: Tensor = self.actor(((features - self.mean) / self.std).clamp(-self.clip, self.clip))
        action = action.clamp(-1.0, 1.0)
        return action * torch.where(action < 0, self.reverse_limit, self.forward_limit)


def export_policy(
    actor: nn.Module,
    vehicle: Vehicle,
    path: str | Path,
    *,
    features: Sequence[str] = DEFAULT_FEATURES,
    mean: ArrayLike = 0.0,
    std: ArrayLike = 1.0,
    clip: float = 10.0,
    training: dict[str, Any] | None = None,
    senses: EstimatorKind = "filtered",
    period: float | None = None,
) -> Policy:
    """Write `actor`, which maps (features - mean) / std, clipped, to each thruster's share in [-1, 1]."""
    metadata = metadata_for(vehicle, features, period, training, senses=senses)
    return export_actor(
        Scaled(actor, vehicle, mean, std, clip), Features(vehicle, 1, features).width, metadata, Path(path)
    )


def metadata_for(
    vehicle: VehicleBase, features: Sequence[str], period: float | None, training: dict[str, Any] | None, **more: Any
) -> PolicyMetadata:
    return PolicyMetadata(
        vehicle=vehicle.name, fingerprint=Fingerprint.of(vehicle), scales=tuple(vehicle.scales),
        features=list(features),
        period=period or vehicle.policy_period, training=training or {}, **more,
    )  # fmt: skip


def export_actor(model: Scaled, width: int, metadata: PolicyMetadata, path: Path) -> Policy:
    samples = torch.from_numpy(np.random.default_rng(0).standard_normal((1000, width), dtype=np.float32))
    with torch.no_grad():
        metadata = metadata.model_copy(update={"probes": samples[:8].tolist(), "answers": model(samples[:8]).tolist()})
    return export_model(model, {"features": samples}, {"thrust": model.reverse_limit.numpy()}, metadata, path)


def export_model(
    model: nn.Module, inputs: dict[str, Tensor], outputs: dict[str, ArrayLike], metadata: PolicyMetadata, path: Path
) -> Policy:
    """The file appears only if, on these `inputs`, each output is within a thousandth of the size given for it."""
    import onnx  # half a second, which a run need not wait for before it learns

    stream = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it takes 0.1 s where its successor takes several.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            model, tuple(each[:2] for each in inputs.values()), stream,  # type: ignore[arg-type]
            input_names=list(inputs), output_names=list(outputs), opset_version=17, dynamo=False,
            dynamic_axes={name: {0: f"{name}_rows"} for name in (*inputs, *outputs)},
        )  # fmt: skip
    graph = onnx.load_from_string(stream.getvalue())
    onnx.helper.set_model_props(graph, metadata.to_onnx())
    policy = Policy(path, model=graph.SerializeToString())

    with torch.no_grad():
        expected = model(*inputs.values())
    found = policy.run({name: each.numpy() for name, each in inputs.items()})
    for size, ours, theirs in zip(outputs.values(), found, [expected] if len(found) == 1 else expected, strict=True):
        if not (error := np.abs((ours - theirs.numpy()) / size).max()) < 1e-3:
            raise ValueError(f"the exported policy differs from torch by {error:.2g} of full scale")
    files.write_atomically(path, policy.model)
    return policy
