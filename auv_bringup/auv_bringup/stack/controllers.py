"""Which controllers run for a value of `--controller`."""

import pkgutil
from typing import NamedTuple

from auv_core.controller_table import CONTROLLERS_BY_NAME, SAC, ControllerSpec, controller_for
from auv_core.errors import InputError
from auv_core.surface.vessel import Vessel
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import require_underwater
from auv_sac_controller.factory import make_policy_law
from auv_sac_controller.policy import find_policy, shipped_policy


class ControllerChoice(NamedTuple):
    active: ControllerSpec
    running: list[ControllerSpec]  # the active one and its fallback
    policy: str  # the SAC node's parameter; empty for the vehicle's shipped policy


def choose_controllers(option: str, vehicle: VehicleBase) -> ControllerChoice:
    """The active controller's law is built once here, so that one that does not suit the vehicle is refused."""
    active = controller_for(option)
    policy_file = ""
    if active.law_class:
        pkgutil.resolve_name(active.law_class)(require_underwater(vehicle))
    else:
        policy = find_policy(option, vehicle)
        make_policy_law(vehicle, policy)
        if option != SAC.name:
            policy_file = str(policy.path.resolve())
    return ControllerChoice(active, _with_fallback(active, vehicle), policy_file)


def _with_fallback(active: ControllerSpec, vehicle: VehicleBase) -> list[ControllerSpec]:
    """The simpler controller comes first."""
    fallback = active.vessel_fallback if isinstance(vehicle, Vessel) else active.fallback
    if fallback == SAC.name:
        return [active, SAC] if has_shipped_policy(vehicle) else [active]
    return [CONTROLLERS_BY_NAME[fallback], active] if fallback else [active]


def has_shipped_policy(vehicle: VehicleBase) -> bool:
    try:
        shipped_policy(vehicle)
    except InputError:
        return False
    return True
