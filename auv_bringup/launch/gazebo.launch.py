"""The stack and Gazebo, through ros_gz_bridge. The world and the bridge come from the vehicle file."""

from typing import Any

from launch.actions import ExecuteProcess, Shutdown
from launch_ros.actions import Node

from auv_bringup.stack.launching import Argument, Launch, simulation_description
from auv_core.vehicle.loading import load_vehicle
from auv_sim.gazebo.world_files import write_files
from launch import LaunchDescription


def make_actions(launch: Launch) -> list[Any]:
    stack = launch.stack(simulator="none")  # Gazebo and the bridge take the place of the simulator node
    plant = load_vehicle(launch.values["plant"] or stack.vehicle_name)
    world, bridge = write_files(launch.folder, plant, launch.namespaces)
    server_only = [] if launch.flag("gui") else ["-s"]
    actions = [
        ExecuteProcess(cmd=["gz", "sim", "-r", *server_only, str(world)], output="log", on_exit=Shutdown()),
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            parameters=[{"config_file": str(bridge)}],
            respawn=True,
        ),
    ]
    for namespace in launch.namespaces:
        actions += launch.node_actions(stack, [*stack.nodes, "thrust_cutoff"], namespace)
    return actions


def generate_launch_description() -> LaunchDescription:
    return simulation_description(make_actions, gui=Argument("false", "Open Gazebo's window."))
