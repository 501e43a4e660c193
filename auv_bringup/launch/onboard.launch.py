"""The stack on a vehicle: each node a process of its own, respawned, and disarmed at the start."""

from typing import Any

from auv_bringup.stack.launching import Launch, onboard
from launch import LaunchDescription


def nodes(launch: Launch) -> list[Any]:
    stack = launch.stack("none")
    return launch.nodes(stack, stack.nodes, launch.values["namespace"])


def generate_launch_description() -> LaunchDescription:
    return onboard(nodes)
