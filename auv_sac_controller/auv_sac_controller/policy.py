"""A policy file on onnxruntime, and the control law that it makes."""

from pathlib import Path

import numpy as np
import onnxruntime

from auv_core import files
from auv_core.features import Features, Observations
from auv_core.files import InputError
from auv_core.kernel import Array
from auv_core.vehicle import Vehicle
from auv_sac_controller.card import Card

SHIPPED = Path(__file__).parent / "policies"
CPU = "CPUExecutionProvider"


class Policy:
    """An ONNX file that maps rows of features to rows of thrust in newtons."""

    def __init__(self, path: Path, provider: str = CPU) -> None:
        self.path = path
        available = onnxruntime.get_available_providers()
        if provider not in available:
            raise InputError(f"execution provider {provider} is missing; there are {', '.join(available)}")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # a pool would spin when idle
        options.log_severity_level = 4
        with files.place(path):
            model = files.read_bytes(path)
            try:
                self._session = onnxruntime.InferenceSession(model, options, [provider])
            except Exception as error:  # onnxruntime's errors share no narrower base
                raise InputError(f"is not a usable ONNX model ({str(error).split(' : ')[-1].strip()})") from None
            if self._session.get_providers()[0] != provider:
                raise InputError(f"execution provider {provider} is installed but did not start")
            self.card = Card.from_metadata(self._session.get_modelmeta().custom_metadata_map)
            if len(self._session.get_inputs()) != 1:
                raise InputError("should have one input, the features")
        self._input = self._session.get_inputs()[0].name

    def __call__(self, observations: Observations) -> Array:
        return np.asarray(self._session.run(None, {self._input: observations})[0], dtype=float)


class PolicyLaw:
    """Features in, thrust out, with no PID or allocator between. Refuses a policy that does not fit."""

    filtered = True

    def __init__(self, vehicle: Vehicle, policy: Policy, count: int = 1) -> None:
        self.policy, self.period = policy, policy.card.period
        with files.place(policy.path):
            if mismatch := policy.card.fingerprint.mismatch(vehicle):
                raise InputError(f"was trained for {policy.card.vehicle} and does not fit: {mismatch}")
            self._features = Features(vehicle, count, policy.card.features, np.array(policy.card.scales))
            self._try_out(vehicle, count)

    def reset(self) -> None:
        """It has no memory."""

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        return self.policy(self._features(state, reference, applied))

    def _try_out(self, vehicle: Vehicle, count: int) -> None:
        features = np.zeros((count, self._features.width), dtype=np.float32)
        try:
            thrust = self.policy(features)
        except Exception as error:
            reason = " ".join(str(error).split(" : ")[-1].split())
            raise InputError(f"does not run on its own {features.shape[1]} features ({reason})") from None
        if thrust.shape != (count, vehicle.thrusters):
            raise InputError(f"gives {thrust.shape[1:]} outputs for {vehicle.thrusters} thrusters")
        if not np.isfinite(thrust).all():
            raise InputError("gives thrust that is not finite for a vehicle at rest")


def shipped_policy(vehicle: Vehicle, provider: str = CPU) -> Policy:
    """The shipped policy whose thrusters are this vehicle's."""
    for path in sorted(SHIPPED.glob("*.onnx"), key=lambda path: path.stem != vehicle.name):
        policy = Policy(path, provider)
        if policy.card.fingerprint.mismatch(vehicle) is None:
            return policy
    raise InputError(
        f"no shipped policy fits the thrusters of {vehicle.name}: make one with "
        "'auv train --vehicle FILE --out DIR' and pass DIR/policy.onnx, or use the controller pid"
    )


def find_policy(controller: str, vehicle: Vehicle) -> Policy:
    """The policy that `--controller` names: `sac`, or a file."""
    if controller != "sac" and not controller.lower().endswith(".onnx"):
        raise InputError(f"controller '{controller}' is not sac, pid, paper-pid or an .onnx file")
    return shipped_policy(vehicle) if controller == "sac" else Policy(Path(controller).expanduser())
