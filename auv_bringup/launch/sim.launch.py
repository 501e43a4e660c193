"""The stack and the built-in simulator, in real time. Each vehicle has its own clock."""

from typing import Any

from auv_bringup.stack.launch_run import Launch
from auv_bringup.stack.launching import node_actions, simulation_description
from launch import LaunchDescription


def make_actions(launch: Launch) -> list[Any]:
    plan = launch.plan(simulator="builtin")
    actions = []
    for namespace in launch.namespaces:
        actions += node_actions(launch, plan, namespace, own_clock=True)
    return actions


def generate_launch_description() -> LaunchDescription:
    return simulation_description(make_actions)
