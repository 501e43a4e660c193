"""What the launch files share. Each is then only a list of nodes."""

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_path
from launch.actions import DeclareLaunchArgument, OpaqueFunction, RegisterEventHandler, SetEnvironmentVariable
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node

from auv_bringup.stack.composition import LOOPBACK, Stack
from launch import LaunchContext, LaunchDescription

_ARGUMENTS = {
    "vehicle": ("rexrov2", "A shipped vehicle's name, or a vehicle file."),
    "controller": ("sac", "sac, pid or paper-pid."),
    "policy": ("", "An ONNX policy file; empty for the shipped one."),
    "namespace": ("", "The vehicle's namespace. In simulation, 'a,b' gives two vehicles."),
    "params_file": ("", "A ROS parameter file, such as one from 'auv save'."),
    "record": ("", "Record to this MCAP file, or into this folder."),
    "arm": ("false", "Arm as soon as everything is ready."),
}
_SIMULATION = {
    "plant": ("", "Simulate this vehicle instead, without telling the controllers."),
    "rviz": ("false", "Show the first vehicle in RViz."),
    "network": ("false", "Let the simulation be seen beyond this machine."),
}


@dataclass
class Launch:
    """The arguments' values, and the vehicles that they ask for."""

    values: dict[str, str]
    folder: Path  # temporary; for generated files and simulated state

    @property
    def namespaces(self) -> list[str]:
        return [each.strip(" /") for each in self.values["namespace"].split(",")]

    def flag(self, name: str) -> bool:
        return self.values.get(name, "").lower() in ("true", "1", "yes", "on")

    def stack(self, simulator: str) -> Stack:
        values, simulated = self.values, "plant" in self.values
        parameters: dict[str, Any] = {"arm": self.flag("arm"), "recording": values["record"]}
        if simulated:
            parameters |= {"plant": values["plant"], "use_sim_time": True, "state_folder": str(self.folder)}
        stack = Stack(values["vehicle"], values["policy"] or values["controller"], simulator, parameters, simulated)
        if values["policy"] and values["controller"] == "pid":  # the policy runs in shadow
            stack.parameters["controller"] = "pid"
        return stack

    def nodes(self, stack: Stack, names: list[str], namespace: str, own_clock: bool = False) -> list[Node]:
        parameters: list[Any] = [{name: value for name, value in stack.parameters.items() if value not in ("", [])}]
        parameters += [str(Path(self.values["params_file"]).resolve(strict=True))] if self.values["params_file"] else []
        on_path = shutil.which("auv")
        program = {"executable": on_path} if on_path else {"package": "auv_bringup", "executable": "auv"}
        return [
            Node(
                **program, exec_name=name, namespace=namespace, parameters=parameters, output="screen",
                arguments=["node", name, *["--network"] * self.flag("network")],
                remappings=[("/clock", "clock")] * own_clock, respawn=True, respawn_delay=0.5,
            )
            for name in names
        ]  # fmt: skip


def onboard(build: Callable[[Launch], list[Any]]) -> LaunchDescription:
    safe = {"vehicle": (None, _ARGUMENTS["vehicle"][1]), "controller": ("pid", _ARGUMENTS["controller"][1])}
    return _description(_ARGUMENTS | safe, build)


def simulation(build: Callable[[Launch], list[Any]], **more: tuple[str, str]) -> LaunchDescription:
    def around(launch: Launch) -> list[Any]:
        private = LOOPBACK | {"GZ_IP": "127.0.0.1", "GZ_PARTITION": os.environ.get("GZ_PARTITION", f"auv{os.getpid()}")}
        actions = [] if launch.flag("network") else [SetEnvironmentVariable(*each) for each in private.items()]
        actions += build(launch)
        if launch.flag("rviz"):
            config = get_package_share_path("auv_bringup") / "config" / "auv.rviz"
            actions.append(
                Node(package="rviz2", executable="rviz2", namespace=launch.namespaces[0], arguments=["-d", str(config)])
            )
        return actions

    return _description(_ARGUMENTS | _SIMULATION | more, around)


def _description(arguments: dict[str, Any], build: Callable[[Launch], list[Any]]) -> LaunchDescription:
    def expand(context: LaunchContext) -> list[Any]:
        folder = tempfile.TemporaryDirectory(prefix="auv", ignore_cleanup_errors=True)
        launch = Launch({name: context.launch_configurations[name] for name in arguments}, Path(folder.name))
        return [*build(launch), RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup()))]

    declared = [
        DeclareLaunchArgument(name, default_value=value, description=text) for name, (value, text) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=expand)])
