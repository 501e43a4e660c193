"""From a controller's name to its law."""

from functools import partial

from auv_core.vehicle import Vehicle
from auv_lab.evaluation import MakeController
from auv_pid_baseline.paper_pid import PaperPid
from auv_pid_baseline.pid import Pid
from auv_sac_controller.policy import PolicyLaw, find_policy


def find_controller(name: str, vehicle: Vehicle) -> MakeController:
    """`sac`, `pid`, `paper-pid` or the path of a policy file."""
    if name in ("pid", "paper-pid"):
        return partial(Pid if name == "pid" else PaperPid, vehicle)
    return partial(PolicyLaw, vehicle, find_policy(name, vehicle))
