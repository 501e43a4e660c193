"""What the launch files share. Each is then only a list of nodes. See `launch_run` for what they may import."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ament_index_python import get_package_share_path
from launch.actions import DeclareLaunchArgument, OpaqueFunction, RegisterEventHandler, SetEnvironmentVariable
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node

from auv_bringup.stack.isolation import LOOPBACK_ENVIRONMENT
from auv_bringup.stack.launch_run import Launch, Plan
from auv_core.controller_table import PID, SAC, SELECTABLE_NAMES
from launch import LaunchContext, LaunchDescription

RESPAWN_DELAY = 0.5  # s; a node that fails as it starts must not be restarted in a tight loop


class Argument(NamedTuple):
    default: str | None  # None makes it required
    description: str


_COMMON_ARGUMENTS = {
    "vehicle": Argument("rexrov2", "A shipped vehicle's name, or a vehicle file."),
    "controller": Argument(SAC.name, f"{', '.join(SELECTABLE_NAMES[:-1])} or {SELECTABLE_NAMES[-1]}."),
    "policy": Argument("", "An ONNX policy file; empty for the shipped one."),
    "namespace": Argument("", "The vehicle's namespace. In simulation, 'a,b' gives two vehicles."),
    "params_file": Argument("", "A ROS parameter file, such as one from 'auv save'."),
    "record": Argument("", "Record to this MCAP file, or into this folder."),
    "arm": Argument("false", "Arm as soon as everything is ready."),
}
_SIMULATION_ARGUMENTS = _COMMON_ARGUMENTS | {
    "plant": Argument("", "Simulate this vehicle instead, without telling the controllers."),
    "rviz": Argument("false", "Show the first vehicle in RViz."),
    "network": Argument("false", "Let the simulation be seen beyond this machine."),
}
# A real vehicle has to be named, and flies on PID unless it is told otherwise.
_ONBOARD_ARGUMENTS = _COMMON_ARGUMENTS | {
    "vehicle": _COMMON_ARGUMENTS["vehicle"]._replace(default=None),
    "controller": _COMMON_ARGUMENTS["controller"]._replace(default=PID.name),
}


def node_actions(launch: Launch, plan: Plan, namespace: str, own_clock: bool = False) -> list[Node]:
    """A respawning `auv node` process for each node of the plan."""
    parameters: list[Any] = [plan.parameters]
    if launch.values["params_file"]:
        parameters.append(str(Path(launch.values["params_file"]).resolve(strict=True)))
    options = ["--network"] if launch.flag("network") else []
    if launch.simulated:
        options.append("--simulated")
    return [
        Node(
            executable=launch.program,
            exec_name=name,
            namespace=namespace,
            parameters=parameters,
            output="screen",
            arguments=["node", name, *options],
            remappings=[("/clock", "clock")] if own_clock else [],
            respawn=True,
            respawn_delay=RESPAWN_DELAY,
        )
        for name in plan.nodes
    ]


MakeActions = Callable[[Launch], list[Any]]


def onboard_description(make_actions: MakeActions) -> LaunchDescription:
    return _description(_ONBOARD_ARGUMENTS, make_actions, simulated=False)


def simulation_description(make_actions: MakeActions, **extra_arguments: Argument) -> LaunchDescription:
    """Adds what every simulation has: isolation from the network, and RViz if it is asked for."""

    def all_actions(launch: Launch) -> list[Any]:
        actions = [] if launch.flag("network") else _isolation_actions()
        actions += make_actions(launch)
        if launch.flag("rviz"):
            config = get_package_share_path("auv_bringup") / "config" / "auv.rviz"
            actions.append(
                Node(package="rviz2", executable="rviz2", namespace=launch.namespaces[0], arguments=["-d", str(config)])
            )
        return actions

    return _description(_SIMULATION_ARGUMENTS | extra_arguments, all_actions, simulated=True)


def _isolation_actions() -> list[Any]:
    gazebo = {"GZ_IP": "127.0.0.1", "GZ_PARTITION": os.environ.get("GZ_PARTITION", f"auv{os.getpid()}")}
    return [SetEnvironmentVariable(name, value) for name, value in (LOOPBACK_ENVIRONMENT | gazebo).items()]


def _description(arguments: dict[str, Argument], make_actions: MakeActions, simulated: bool) -> LaunchDescription:
    def expand(context: LaunchContext) -> list[Any]:
        folder = tempfile.TemporaryDirectory(prefix="auv", ignore_cleanup_errors=True)
        values = {name: context.launch_configurations[name] for name in arguments}
        actions = make_actions(Launch(values, Path(folder.name), simulated))
        return [*actions, RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup()))]

    declarations = [
        DeclareLaunchArgument(name, default_value=argument.default, description=argument.description)
        for name, argument in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=expand)])
