"""The stack's nodes by name. Each is imported only when asked for, so that a process stays small."""

import pkgutil
from collections.abc import Callable
from typing import Any

from auv_core.errors import InputError

# For each: its class, and the class of its parameters.
NODES = {
    "supervisor": ("auv_runtime.nodes.supervisor", "Supervisor", "SupervisorSettings"),
    "mission": ("auv_runtime.nodes.mission_server", "MissionServer", "MissionSettings"),
    "pid_controller": ("auv_pid_baseline.node", "PidController", "PidSettings"),
    "sac_controller": ("auv_sac_controller.node", "SacController", "SacSettings"),
    "paper_pid_controller": ("auv_pid_baseline.node", "PaperPidController", "ControllerSettings"),
    "stop_controller": ("auv_pid_baseline.node", "StopController", "ControllerSettings"),
    "thruster_driver": ("auv_runtime.nodes.thruster_driver", "ThrusterDriver", "DriverSettings"),
    "recorder": ("auv_runtime.nodes.recorder", "Recorder", "RecorderSettings"),
    "viewer": ("auv_runtime.nodes.viewer", "Viewer", "CommonSettings"),
    "simulator": ("auv_sim.node", "SimulatorNode", "SimulatorSettings"),
    "thrust_cutoff": ("auv_sim.node", "ThrustCutoff", "CommonSettings"),
}


def full_name(name: str) -> str:
    """`pid`, `sac` and `driver` are short for their nodes."""
    name = name.strip("/")
    return "thruster_driver" if name == "driver" else f"{name}_controller" if f"{name}_controller" in NODES else name


def node_class(name: str) -> Callable[..., Any]:
    if (name := full_name(name)) not in NODES:
        raise InputError(f"node '{name}' is not one of {', '.join(NODES)}")
    return pkgutil.resolve_name(f"{NODES[name][0]}:{NODES[name][1]}")


def settings_class(name: str) -> Any:
    return pkgutil.resolve_name(f"{NODES[name][0]}:{NODES[name][2]}")
