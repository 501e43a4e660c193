"""Runs a policy file on onnxruntime, and finds the shipped ones."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from auv_core.arrays import Array, Observations
from auv_core.controller_table import POLICY_VARIANTS, SAC, names_a_policy, unknown_controller
from auv_core.errors import InputError, error_context
from auv_core.io import files
from auv_core.vehicle.base import VehicleBase
from auv_sac_controller.metadata import PolicyMetadata

SHIPPED = Path(__file__).parent / "policies"
CPU = "CPUExecutionProvider"

# Of full thrust, between a policy and its trainer. An accelerator may compute with fewer digits.
_CPU_TOLERANCE, _ACCELERATOR_TOLERANCE = 1e-3, 2e-2

_LOG_ONLY_FATAL = 4  # onnxruntime's severity level; its errors reach the user as ours


class Policy:
    """An ONNX file that maps rows of features to rows of thrust in newtons."""

    def __init__(self, path: Path, provider: str = CPU, model: bytes | None = None) -> None:
        """`model` is the file's content, if that has already been read."""
        self.path = path
        self._provider = provider
        available = onnxruntime.get_available_providers()
        if provider not in available:
            raise InputError(f"execution provider {provider} is missing; there are {', '.join(available)}")
        with error_context(path):
            self.model = files.read_bytes(path) if model is None else model
            self._session = _start_session(self.model, provider)
            self.metadata = PolicyMetadata.from_onnx(self._session.get_modelmeta().custom_metadata_map)
            if len(self._session.get_inputs()) != 1 and not self.metadata.search:
                raise InputError("should have one input, the features")
            self._input_name = self._session.get_inputs()[0].name
            self.probe_error = self._replay_probes()  # as a fraction of full thrust; None if it stores no probes

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the content too, for a worker that cannot see the file."""
        return Policy, (self.path, self._provider, self.model)

    def run(self, inputs: dict[str, Observations]) -> list[Observations]:
        return self._session.run(None, inputs)

    def __call__(self, observations: Observations) -> Array:
        return np.asarray(self.run({self._input_name: observations})[0], dtype=float)

    def _replay_probes(self) -> float | None:
        """Refuse a file that no longer gives the thrust that its trainer computed, as when its weights are damaged."""
        metadata = self.metadata
        if not metadata.probes:
            return None
        try:
            difference = self(np.array(metadata.probes, dtype=np.float32)) - np.array(metadata.answers)
            error = float(np.abs(difference / np.max(metadata.fingerprint.limits, axis=1)).max())
        except Exception as failure:  # onnxruntime's errors share no narrower base
            reason = " ".join(onnxruntime_reason(failure).split())
            raise InputError(f"is damaged: it does not run on the inputs stored with it ({reason})") from None
        if not error < (_CPU_TOLERANCE if self._provider == CPU else _ACCELERATOR_TOLERANCE):  # NaN fails too
            raise InputError(
                f"is damaged, or {self._provider} computes it wrongly: on the inputs stored with it, "
                f"its thrust is off by {error:.1%} of full thrust"
            )
        return error


def _start_session(model: bytes, provider: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # a thread pool would spin while idle
    options.log_severity_level = _LOG_ONLY_FATAL
    try:
        session = onnxruntime.InferenceSession(model, options, [provider])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise InputError(f"is not a usable ONNX model ({onnxruntime_reason(error)})") from None
    if session.get_providers()[0] != provider:
        raise InputError(f"execution provider {provider} is installed but did not start")
    return session


def onnxruntime_reason(error: Exception) -> str:
    """The last part of a message such as "[ONNXRuntimeError] : 7 : INVALID_PROTOBUF : the reason"."""
    return str(error).split(" : ")[-1].strip()


def shipped_policy(vehicle: VehicleBase, provider: str = CPU) -> Policy:
    """The shipped policy that fits this vehicle's thrusters. The one that has the vehicle's name is tried first."""
    for path in sorted(SHIPPED.glob("*.onnx"), key=lambda path: path.stem != vehicle.name):
        policy = Policy(path, provider)
        if policy.metadata.fingerprint.mismatch(vehicle) is None:
            return policy
    raise InputError(
        f"no shipped policy fits the thrusters of {vehicle.name}: make one with "
        "'auv train --vehicle FILE --out DIR' and pass DIR/policy.onnx, or use the controller pid"
    )


def find_policy(controller: str, vehicle: VehicleBase, provider: str = CPU) -> Policy:
    """The policy that `--controller` names: `sac`, a shipped variant or a file."""
    if not names_a_policy(controller):
        raise unknown_controller(controller)
    if controller == SAC.name:
        return shipped_policy(vehicle, provider)
    return Policy(policy_path(controller), provider)


def policy_path(name: str) -> Path:
    """The file of a shipped variant, or else the path `name`."""
    if name in POLICY_VARIANTS:
        return SHIPPED / "variants" / f"{name}.onnx"
    return Path(name).expanduser()
