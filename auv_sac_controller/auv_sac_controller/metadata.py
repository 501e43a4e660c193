"""What a policy file says about itself, in its ONNX metadata."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from auv_core.errors import InputError, error_context
from auv_core.estimation.estimators import EstimatorKind
from auv_core.io import files
from auv_core.vehicle.base import VehicleBase

FORMAT = 2  # 1 had no `senses`, `search` or vessels
_PREFIX = "auv."


class Fingerprint(files.StrictModel):
    """Thruster order, geometry and limits. Mass and ballast may change without voiding a policy."""

    allocation: list[tuple[float, float, float, float, float, float]]  # one wrench for each thruster
    limits: list[tuple[float, float]]

    @classmethod
    def of(cls, vehicle: VehicleBase) -> "Fingerprint":
        limits = np.column_stack([vehicle.forward_limit, vehicle.reverse_limit])
        return cls(allocation=vehicle.allocation.T.tolist(), limits=limits.tolist())

    def mismatch(self, vehicle: VehicleBase) -> str | None:
        if not len(self.allocation) == len(self.limits) == vehicle.actuator_count:
            return f"it drives {len(self.allocation)} thrusters, and {vehicle.name} has {vehicle.actuator_count}"
        other = Fingerprint.of(vehicle)
        tolerance = np.repeat([0.05, 0.03 * vehicle.length_scale], 3)
        moved = (np.abs(np.subtract(self.allocation, other.allocation)) > tolerance).any(1)
        if moved.any():
            return f"thruster {moved.argmax()} of {vehicle.name} sits or points elsewhere"
        changed = ~np.isclose(self.limits, other.limits, rtol=0.05).all(1)
        if changed.any():
            return f"thruster {changed.argmax()} of {vehicle.name} has other limits"
        return None


class SearchSettings(files.StrictModel):
    """How a MuZero model is planned with."""

    moves: list[list[float]] = Field(min_length=2, max_length=256)  # the actions, as shares of the limits
    latent: int = Field(ge=1, le=4096)
    simulations: int = Field(ge=1, le=1000)
    discount: float = Field(gt=0, lt=1)


class PolicyMetadata(files.StrictModel):
    format: int = FORMAT
    vehicle: str
    fingerprint: Fingerprint
    scales: tuple[float, float, float]  # the length, speed and time that the features are in
    features: list[str] = Field(min_length=1)
    senses: EstimatorKind = "filtered"
    period: float = Field(ge=0.001, le=1)
    rays: int | None = Field(None, ge=8, le=720)  # of a vessel's scan, and how far they reach
    reach: float | None = Field(None, gt=0)
    search: SearchSettings | None = None
    training: dict[str, Any] = {}
    probes: list[list[float]] = []  # rows of features, and the thrust that the trainer gave for them
    answers: list[list[float]] = []

    def to_onnx(self) -> dict[str, str]:
        return {_PREFIX + key: json.dumps(value) for key, value in self.model_dump(mode="json").items()}

    @classmethod
    def from_onnx(cls, properties: Mapping[str, str]) -> "PolicyMetadata":
        version = properties.get(_PREFIX + "format")
        if version is None:
            raise InputError("is an ONNX model but not one of our policies: its metadata has no auv.format")
        if version not in ("1", "2"):
            raise InputError(f"policy format {version[:20]} is unknown; this release reads up to format {FORMAT}")
        try:
            ours = {k.removeprefix(_PREFIX): json.loads(v) for k, v in properties.items() if k.startswith(_PREFIX)}
        except json.JSONDecodeError as error:
            raise InputError(f"metadata: not valid JSON ({error.msg})") from None
        with error_context("metadata"):
            metadata = files.validate(cls, ours)
        if min(metadata.scales) <= 0:
            raise InputError("metadata: scales should be above zero")
        return metadata
