"""Chooses the control law for a policy and a vehicle."""

from auv_core.surface.vessel import Vessel
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import require_underwater
from auv_sac_controller.controller import PolicyLaw
from auv_sac_controller.policy import Policy
from auv_sac_controller.surface.controller import VesselLaw


def make_policy_law(vehicle: VehicleBase, policy: Policy) -> PolicyLaw | VesselLaw:
    if isinstance(vehicle, Vessel):
        return VesselLaw(vehicle, policy)
    return PolicyLaw(require_underwater(vehicle), policy)
