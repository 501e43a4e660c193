"""Refuses a policy that does not fit its vehicle or does not run."""

import numpy as np

from auv_core.errors import InputError
from auv_core.vehicle.base import VehicleBase
from auv_sac_controller.policy import Policy, onnxruntime_reason


def require_fit(policy: Policy, vehicle: VehicleBase) -> None:
    if mismatch := policy.metadata.fingerprint.mismatch(vehicle):
        raise InputError(f"was trained for {policy.metadata.vehicle} and does not fit: {mismatch}")


def require_runs(policy: Policy, vehicle: VehicleBase, shape: tuple[int, int]) -> None:
    """Try the policy on a batch of zeros. `shape` is the batch size and the number of features."""
    batch_size, feature_count = shape
    if policy.metadata.search:
        raise InputError("is a MuZero model, which plans only in 'auv evaluate' and 'auv sweep', without --ros")
    try:
        thrust = policy(np.zeros(shape, dtype=np.float32))
    except Exception as error:  # onnxruntime's errors share no narrower base
        on_one_line = " ".join(onnxruntime_reason(error).split())
        raise InputError(f"does not run on its own {feature_count} features ({on_one_line})") from None
    if thrust.shape != (batch_size, vehicle.actuator_count):
        raise InputError(f"gives {thrust.shape[1:]} outputs for {vehicle.actuator_count} thrusters")
    if not np.isfinite(thrust).all():
        raise InputError("gives thrust that is not finite for a vehicle at rest")
