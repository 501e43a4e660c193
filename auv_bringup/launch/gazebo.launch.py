"""The stack and Gazebo, through ros_gz_bridge. The world and the bridge come from the vehicle file."""

from typing import Any

from launch.actions import ExecuteProcess, Shutdown
from launch_ros.actions import Node

from auv_bringup.stack.launching import Launch, simulation
from auv_core.vehicle.loading import load_vehicle
from auv_sim.gazebo.world_files import write_files
from launch import LaunchDescription


def nodes(launch: Launch) -> list[Any]:
    stack = launch.stack("none")
    world, bridge = write_files(
        launch.folder, load_vehicle(launch.values["plant"] or stack.vehicle_name), launch.namespaces
    )
    server_only = [] if launch.flag("gui") else ["-s"]
    return [
        ExecuteProcess(cmd=["gz", "sim", "-r", *server_only, str(world)], output="log", on_exit=Shutdown()),
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            parameters=[{"config_file": str(bridge)}],
            respawn=True,
        ),
        *(node for each in launch.namespaces for node in launch.nodes(stack, [*stack.nodes, "thrust_cutoff"], each)),
    ]


def generate_launch_description() -> LaunchDescription:
    return simulation(nodes, gui=("false", "Open Gazebo's window."))
