"""From a controller's name to its law."""

from collections.abc import Callable
from functools import partial

from auv_core.controller import Controller
from auv_core.surface.vessel import Vessel
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import require_underwater
from auv_lab.algorithms.muzero.planner import Planner
from auv_pid_baseline.paper_pid import PaperPid
from auv_pid_baseline.pid import Pid
from auv_sac_controller.controller import PolicyLaw
from auv_sac_controller.policy import Policy, find_policy
from auv_sac_controller.surface.controller import VesselLaw

# Makes a law for a batch of that size.
MakeController = Callable[[int], Controller]


def find_controller(name: str, vehicle: VehicleBase) -> MakeController:
    """`pid`, `paper-pid`, a shipped policy or the path of one."""
    if name in ("pid", "paper-pid"):
        return partial(Pid if name == "pid" else PaperPid, require_underwater(vehicle))
    return partial(_vessel_law if isinstance(vehicle, Vessel) else PolicyLaw, vehicle, find_policy(name, vehicle))  # type: ignore[arg-type]


def _vessel_law(vessel: Vessel, policy: Policy, count: int) -> VesselLaw:
    if policy.metadata.search is None:
        return VesselLaw(vessel, policy, count)
    planner = Planner(policy.metadata.search, policy.run)
    return VesselLaw(vessel, policy, count, lambda features: vessel.from_fraction(planner(features).astype(float)))
