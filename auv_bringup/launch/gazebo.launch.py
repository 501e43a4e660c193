"""The stack and Gazebo, through ros_gz_bridge. The world and the bridge come from the vehicle file."""

from typing import Any

from launch.actions import ExecuteProcess, Shutdown
from launch_ros.actions import Node

from auv_bringup.stack.launch_run import Launch
from auv_bringup.stack.launching import RESPAWN_DELAY, Argument, node_actions, simulation_description
from launch import LaunchDescription


def make_actions(launch: Launch) -> list[Any]:
    plan = launch.plan(simulator="none")  # Gazebo and the bridge take the place of the simulator node
    plan.nodes.append("thrust_cutoff")
    world, bridge = launch.write_gazebo_files()
    server_only = [] if launch.flag("gui") else ["-s"]
    actions = [
        ExecuteProcess(cmd=["gz", "sim", "-r", *server_only, world], output="log", on_exit=Shutdown()),
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            parameters=[{"config_file": bridge}],
            respawn=True,
            respawn_delay=RESPAWN_DELAY,
        ),
    ]
    for namespace in launch.namespaces:
        actions += node_actions(launch, plan, namespace)
    return actions


def generate_launch_description() -> LaunchDescription:
    return simulation_description(make_actions, gui=Argument("false", "Open Gazebo's window."))
