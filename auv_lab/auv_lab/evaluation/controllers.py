"""From a controller's name to its law."""

import pkgutil
from collections.abc import Callable
from functools import partial

from auv_core.controller import Controller
from auv_core.controller_table import controller_for
from auv_core.surface.vessel import Vessel
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import require_underwater
from auv_lab.algorithms.muzero.planner import Planner
from auv_sac_controller.controller import PolicyLaw
from auv_sac_controller.policy import Policy, find_policy
from auv_sac_controller.surface.controller import VesselLaw

# Makes a law for a batch of that size.
MakeController = Callable[[int], Controller]


def find_controller(name: str, vehicle: VehicleBase) -> MakeController:
    """`name` is a value of `--controller`.

    The result is a `partial`, which can be sent to a worker. A study hashes its function's name and its policy to
    recognise results that it has stored, so renaming one of these functions makes it compute them again.
    """
    law_class = controller_for(name).law_class
    if law_class:
        return partial(pkgutil.resolve_name(law_class), require_underwater(vehicle))
    policy = find_policy(name, vehicle)
    if isinstance(vehicle, Vessel):
        return partial(_vessel_law, vehicle, policy)
    return partial(PolicyLaw, require_underwater(vehicle), policy)


def _vessel_law(vessel: Vessel, policy: Policy, count: int) -> VesselLaw:
    if policy.metadata.search is None:
        return VesselLaw(vessel, policy, count)
    planner = Planner(policy.metadata.search, policy.run)
    return VesselLaw(vessel, policy, count, lambda features: vessel.from_fraction(planner(features).astype(float)))
