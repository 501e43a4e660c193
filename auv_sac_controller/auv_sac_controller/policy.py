"""A policy file on onnxruntime, and the ones that are shipped."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from auv_core.arrays import Array, Observations
from auv_core.errors import InputError, error_context
from auv_core.io import files
from auv_core.vehicle.base import VehicleBase
from auv_sac_controller.metadata import PolicyMetadata

SHIPPED = Path(__file__).parent / "policies"
VARIANTS = ("sac-compass", "sac-four-values", "sac-randomised")
CPU = "CPUExecutionProvider"


class Policy:
    """An ONNX file that maps rows of features to rows of thrust in newtons."""

    def __init__(self, path: Path, provider: str = CPU, model: bytes | None = None) -> None:
        """`model` is the file's content, if that is at hand."""
        self.path, self._provider = path, provider
        available = onnxruntime.get_available_providers()
        if provider not in available:
            raise InputError(f"execution provider {provider} is missing; there are {', '.join(available)}")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # a pool would spin when idle
        options.log_severity_level = 4
        with error_context(path):
            self.model = files.read_bytes(path) if model is None else model
            try:
                self._session = onnxruntime.InferenceSession(self.model, options, [provider])
            except Exception as error:  # onnxruntime's errors share no narrower base
                raise InputError(f"is not a usable ONNX model ({str(error).split(' : ')[-1].strip()})") from None
            if self._session.get_providers()[0] != provider:
                raise InputError(f"execution provider {provider} is installed but did not start")
            self.metadata = PolicyMetadata.from_onnx(self._session.get_modelmeta().custom_metadata_map)
            if len(self._session.get_inputs()) != 1 and not self.metadata.search:
                raise InputError("should have one input, the features")
        self._input = self._session.get_inputs()[0].name

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it can be sent to a worker that does not see the file."""
        return Policy, (self.path, self._provider, self.model)

    def run(self, inputs: dict[str, Observations]) -> list[Observations]:
        return self._session.run(None, inputs)

    def __call__(self, observations: Observations) -> Array:
        return np.asarray(self.run({self._input: observations})[0], dtype=float)


def shipped_policy(vehicle: VehicleBase, provider: str = CPU) -> Policy:
    """The shipped policy whose thrusters are this vehicle's."""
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
    if controller == "sac":
        return shipped_policy(vehicle, provider)
    if controller not in VARIANTS and not controller.lower().endswith(".onnx"):
        raise InputError(
            f"controller '{controller}' is not sac, pid, paper-pid, {', '.join(VARIANTS)} or an .onnx file"
        )
    return Policy(policy_path(controller), provider)


def policy_path(name: str) -> Path:
    return SHIPPED / "variants" / f"{name}.onnx" if name in VARIANTS else Path(name).expanduser()
