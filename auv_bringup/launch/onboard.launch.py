"""The stack on a vehicle: each node a process of its own, respawned, and disarmed at the start."""

from typing import Any

from auv_bringup.stack.launch_run import Launch
from auv_bringup.stack.launching import node_actions, onboard_description
from launch import LaunchDescription


def make_actions(launch: Launch) -> list[Any]:
    return node_actions(launch, launch.plan(simulator="none"), launch.values["namespace"])


def generate_launch_description() -> LaunchDescription:
    return onboard_description(make_actions)
