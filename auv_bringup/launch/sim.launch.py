"""The stack and the built-in simulator, in real time. Each vehicle has its own clock."""

from typing import Any

from auv_bringup.stack.launching import Launch, simulation
from launch import LaunchDescription


def nodes(launch: Launch) -> list[Any]:
    stack = launch.stack("builtin")
    return [node for each in launch.namespaces for node in launch.nodes(stack, stack.nodes, each, own_clock=True)]


def generate_launch_description() -> LaunchDescription:
    return simulation(nodes)
