"""Writes any torch actor as a policy file, and checks the file against torch."""

import copy
import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from auv_core.features import DEFAULT_FEATURES, Features, Observations
from auv_core.vehicle import Vehicle
from auv_sac_controller.card import Card, Fingerprint
from auv_sac_controller.policy import Policy


class _Scaled(nn.Module):
    """An actor between its input normalisation and its output scaling."""

    def __init__(self, actor: nn.Module, vehicle: Vehicle, mean: ArrayLike, std: ArrayLike, clip: float) -> None:
        super().__init__()
        self.actor, self.clip = actor, clip
        self.mean, self.std, self.forward_limit, self.reverse_limit = (
            torch.tensor(np.asarray(values), dtype=torch.float32)
            for values in (mean, std, vehicle.max_thrust, vehicle.max_reverse)
        )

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
) -> Policy:
    """Write `actor`, which maps (features - mean) / std, clipped, to each thruster's share in [-1, 1]."""
    model = _Scaled(copy.deepcopy(actor).cpu(), vehicle, mean, std, clip).eval()
    width = Features(vehicle, 1, features).width
    samples: Observations = np.random.default_rng(0).standard_normal((1000, width), dtype=np.float32)
    stream = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it takes 0.1 s where its successor takes several.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            model, (torch.from_numpy(samples[:2]),), stream,  # type: ignore[arg-type]
            input_names=["features"], output_names=["thrust"], opset_version=17, dynamo=False,
            dynamic_axes={"features": {0: "vehicles"}, "thrust": {0: "vehicles"}},
        )  # fmt: skip
    with torch.no_grad():
        expected = model(torch.from_numpy(samples)).numpy()
    card = Card(
        vehicle=vehicle.name,
        fingerprint=Fingerprint.of(vehicle),
        scales=tuple(vehicle.scales),
        features=list(features),
        period=vehicle.policy_period,
        training=training or {},
        probes=samples[:8].tolist(),
        answers=expected[:8].tolist(),
    )
    graph = onnx.load_from_string(stream.getvalue())
    onnx.helper.set_model_props(graph, card.metadata())

    draft = Path(f"{path}.partial")
    draft.write_bytes(graph.SerializeToString())
    try:
        error = np.abs(vehicle.fraction(Policy(draft)(samples) - expected)).max()
        if not error < 1e-3:
            raise ValueError(f"the exported policy differs from torch by {error:.2g} of full thrust")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return Policy(Path(path))
