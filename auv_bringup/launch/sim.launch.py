"""The stack and the built-in simulator, in real time. Each vehicle has its own clock."""

from typing import Any

from auv_bringup.stack.launching import Launch, simulation_description
from launch import LaunchDescription


def make_actions(launch: Launch) -> list[Any]:
    stack = launch.stack(simulator="builtin")
    actions = []
    for namespace in launch.namespaces:
        actions += launch.node_actions(stack, stack.nodes, namespace, own_clock=True)
    return actions


def generate_launch_description() -> LaunchDescription:
    return simulation_description(make_actions)
