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

FORMAT = 2  # format 1 is the same without `senses`, `search`, `rays` and `reach`
_READABLE_FORMATS = ("1", "2")
_KEY_PREFIX = "auv."

# How far a vehicle's thrusters may be from those that a policy was trained for.
_DIRECTION_TOLERANCE = 0.05  # on each component of a unit vector, which is about 3 degrees
_LEVER_ARM_TOLERANCE = 0.03  # of the vehicle's length
_LIMIT_TOLERANCE = 0.05  # of the limit


class Fingerprint(files.StrictModel):
    """Thruster order, geometry and limits. Mass and ballast may change without voiding a policy."""

    allocation: list[tuple[float, float, float, float, float, float]]  # one wrench for each thruster
    limits: list[tuple[float, float]]  # forward and reverse, for each thruster

    @classmethod
    def of(cls, vehicle: VehicleBase) -> "Fingerprint":
        limits = np.column_stack([vehicle.forward_limit, vehicle.reverse_limit])
        return cls(allocation=vehicle.allocation.T.tolist(), limits=limits.tolist())

    def mismatch(self, vehicle: VehicleBase) -> str | None:
        """Why `vehicle` does not have these thrusters; None if it does."""
        if not len(self.allocation) == len(self.limits) == vehicle.actuator_count:
            return f"it drives {len(self.allocation)} thrusters, and {vehicle.name} has {vehicle.actuator_count}"
        actual = Fingerprint.of(vehicle)
        tolerance = np.repeat([_DIRECTION_TOLERANCE, _LEVER_ARM_TOLERANCE * vehicle.length_scale], 3)
        moved = (np.abs(np.subtract(self.allocation, actual.allocation)) > tolerance).any(axis=1)
        if moved.any():
            return f"thruster {moved.argmax()} of {vehicle.name} sits or points elsewhere"
        changed = ~np.isclose(self.limits, actual.limits, rtol=_LIMIT_TOLERANCE).all(axis=1)
        if changed.any():
            return f"thruster {changed.argmax()} of {vehicle.name} has other limits"
        return None


class SearchSettings(files.StrictModel):
    """The tree search that turns a MuZero model into actions."""

    moves: list[list[float]] = Field(min_length=2, max_length=256)  # the actions, as fractions of the limits
    latent: int = Field(ge=1, le=4096)  # the size of the model's hidden state
    simulations: int = Field(ge=1, le=1000)  # for each decision
    discount: float = Field(gt=0, lt=1)


class PolicyMetadata(files.StrictModel):
    """Each field is stored as JSON under the key `auv.NAME`, so policy files depend on these names."""

    format: int = FORMAT
    vehicle: str  # the name of the one that it was trained for
    fingerprint: Fingerprint
    scales: tuple[float, float, float]  # the length, speed and time that the features are divided by
    features: list[str] = Field(min_length=1)
    senses: EstimatorKind = "filtered"  # which state estimate the features are computed from
    period: float = Field(ge=0.001, le=1)  # s between decisions
    rays: int | None = Field(None, ge=8, le=720)  # in a vessel's scan
    reach: float | None = Field(None, gt=0)  # m; the range of that scan
    search: SearchSettings | None = None  # only for a MuZero model
    training: dict[str, Any] = {}
    probes: list[list[float]] = []  # rows of features, which are replayed whenever it is loaded
    answers: list[list[float]] = []  # the thrust that the trainer computed for each probe

    def to_onnx(self) -> dict[str, str]:
        return {_KEY_PREFIX + key: json.dumps(value) for key, value in self.model_dump(mode="json").items()}

    @classmethod
    def from_onnx(cls, properties: Mapping[str, str]) -> "PolicyMetadata":
        stored = {
            key.removeprefix(_KEY_PREFIX): text for key, text in properties.items() if key.startswith(_KEY_PREFIX)
        }
        version = stored.get("format")
        if version is None:
            raise InputError("is an ONNX model but not one of our policies: its metadata has no auv.format")
        if version not in _READABLE_FORMATS:
            raise InputError(f"policy format {version[:20]} is unknown; this release reads up to format {FORMAT}")
        with error_context("metadata"):
            try:
                values = {key: json.loads(text) for key, text in stored.items()}
            except json.JSONDecodeError as error:
                raise InputError(f"not valid JSON ({error.msg})") from None
            metadata = files.validate(cls, values)
            if min(metadata.scales) <= 0:
                raise InputError("scales should be above zero")
        return metadata
