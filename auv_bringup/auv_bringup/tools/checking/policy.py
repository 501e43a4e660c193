"""`auv check` for a policy."""

from pathlib import Path
from typing import Any

from auv_core.vehicle.loading import load_any_vehicle
from auv_sac_controller.factory import make_policy_law
from auv_sac_controller.policy import Policy


def check_policy(path: Path, vehicle_name: str | None) -> tuple[dict[str, Any], str]:
    policy = Policy(path)
    metadata = policy.metadata
    training = ", ".join(f"{key} {value}" for key, value in metadata.training.items() if not isinstance(value, dict))
    lines = [
        f"Policy for {metadata.vehicle}: {len(metadata.fingerprint.limits)} thrusters, "
        f"deciding every {metadata.period:g} s",
        f"Features: {', '.join(metadata.features)}",
        f"Training: {training or 'not recorded'}",
    ]
    if vehicle_name:
        make_policy_law(load_any_vehicle(vehicle_name), policy)  # this refuses a policy that does not fit
        lines.append(f"It fits {vehicle_name}")
    data = {"kind": "policy", **metadata.model_dump(mode="json", exclude={"probes", "answers"})}
    return data, "\n".join(lines)
