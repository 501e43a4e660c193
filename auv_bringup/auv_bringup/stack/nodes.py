"""The stack's nodes by name. Each is imported only when asked for, so that a process stays small."""

import pkgutil
from collections.abc import Callable
from typing import Any, NamedTuple

from auv_core.controller_table import CONTROLLERS
from auv_core.errors import InputError

RunningNodes = dict[str, Any]  # the node objects in this process, by name


class NodeSpec(NamedTuple):
    """Each as "module:Class"."""

    node_class: str
    settings_class: str


_COMMON_SETTINGS = "auv_runtime.ros.parameters:CommonSettings"

NODES = {
    "supervisor": NodeSpec(
        "auv_runtime.nodes.supervisor:Supervisor", "auv_runtime.nodes.supervisor:SupervisorSettings"
    ),
    "mission": NodeSpec(
        "auv_runtime.nodes.mission_server:MissionServer", "auv_runtime.nodes.mission_server:MissionSettings"
    ),
    **{controller.node_name: NodeSpec(controller.node_class, controller.settings_class) for controller in CONTROLLERS},
    "thruster_driver": NodeSpec(
        "auv_runtime.nodes.thruster_driver:ThrusterDriver", "auv_runtime.nodes.thruster_driver:DriverSettings"
    ),
    "recorder": NodeSpec("auv_runtime.nodes.recorder:Recorder", "auv_runtime.nodes.recorder:RecorderSettings"),
    "viewer": NodeSpec("auv_runtime.nodes.viewer:Viewer", _COMMON_SETTINGS),
    "simulator": NodeSpec("auv_sim.node:SimulatorNode", "auv_sim.node:SimulatorSettings"),
    "thrust_cutoff": NodeSpec("auv_sim.node:ThrustCutoff", _COMMON_SETTINGS),
}
_SHORT_NAMES = {"driver": "thruster_driver"} | {controller.role: controller.node_name for controller in CONTROLLERS}


def full_name(name: str) -> str:
    """The node that a user means: `pid`, `sac` and `driver` are short for theirs."""
    name = name.strip("/")
    return _SHORT_NAMES.get(name, name)


def node_class(name: str) -> Callable[..., Any]:
    name = full_name(name)
    if name not in NODES:
        raise InputError(f"node '{name}' is not one of {', '.join(NODES)}")
    return pkgutil.resolve_name(NODES[name].node_class)


def settings_class(name: str) -> Any:
    return pkgutil.resolve_name(NODES[name].settings_class)
