"""Refuses a policy that does not fit its vehicle or does not run."""

import numpy as np

from auv_core.errors import InputError
from auv_core.vehicle.base import VehicleBase
from auv_sac_controller.policy import Policy


def require_fit(policy: Policy, vehicle: VehicleBase) -> None:
    if mismatch := policy.metadata.fingerprint.mismatch(vehicle):
        raise InputError(f"was trained for {policy.metadata.vehicle} and does not fit: {mismatch}")


def require_runs(policy: Policy, vehicle: VehicleBase, shape: tuple[int, int]) -> None:
    if policy.metadata.search:
        raise InputError("is a MuZero model, which plans only in 'auv evaluate' and 'auv sweep', without --ros")
    try:
        thrust = policy(np.zeros(shape, dtype=np.float32))
    except Exception as error:
        reason = " ".join(str(error).split(" : ")[-1].split())
        raise InputError(f"does not run on its own {shape[1]} features ({reason})") from None
    if thrust.shape != (shape[0], vehicle.actuator_count):
        raise InputError(f"gives {thrust.shape[1:]} outputs for {vehicle.actuator_count} thrusters")
    if not np.isfinite(thrust).all():
        raise InputError("gives thrust that is not finite for a vehicle at rest")
