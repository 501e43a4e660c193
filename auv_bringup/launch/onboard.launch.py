"""The stack on a vehicle: each node a process of its own, respawned, and disarmed at the start."""

from typing import Any

from auv_bringup.stack.launching import Launch, onboard_description
from launch import LaunchDescription


def make_actions(launch: Launch) -> list[Any]:
    stack = launch.stack(simulator="none")
    return launch.node_actions(stack, stack.nodes, launch.values["namespace"])


def generate_launch_description() -> LaunchDescription:
    return onboard_description(make_actions)
