"""From a controller's name to its law."""

from collections.abc import Callable
from functools import partial

from auv_core.controller import Controller
from auv_core.vehicle import Vehicle, underwater
from auv_core.vessel import Vessel
from auv_lab.planner import Planner
from auv_pid_baseline.paper_pid import PaperPid
from auv_pid_baseline.pid import Pid
from auv_sac_controller.laws import PolicyLaw, VesselLaw
from auv_sac_controller.policy import Policy, find_policy

# Makes a law for a batch of that size.
MakeController = Callable[[int], Controller]


def find_controller(name: str, craft: Vehicle | Vessel) -> MakeController:
    """`pid`, `paper-pid`, a shipped policy or the path of one."""
    if name in ("pid", "paper-pid"):
        return partial(Pid if name == "pid" else PaperPid, underwater(craft))
    return partial(_vessel_law if isinstance(craft, Vessel) else PolicyLaw, craft, find_policy(name, craft))  # type: ignore[arg-type]


def _vessel_law(vessel: Vessel, policy: Policy, count: int) -> VesselLaw:
    if policy.card.search is None:
        return VesselLaw(vessel, policy, count)
    planner = Planner(policy.card.search, policy.run)
    return VesselLaw(vessel, policy, count, lambda features: vessel.from_fraction(planner(features).astype(float)))
