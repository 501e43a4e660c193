"""Refuses a sourced ROS that the stack cannot run on."""

import os

from auv_core.errors import InputError

# Older releases lack parts of rclpy that the nodes use, and the setting that keeps a simulation off the network.
# ROS 2 names its releases in alphabetical order.
_OLDEST = "jazzy"


def require_supported_ros() -> None:
    name = os.environ.get("ROS_DISTRO", "")
    is_ros_1 = os.environ.get("ROS_VERSION") == "1"
    if name and (is_ros_1 or name < _OLDEST):
        raise InputError(
            f"ROS {name.title()} is sourced, and the stack needs ROS 2 {_OLDEST.title()} or later. "
            f"Use a shell in which {name.title()} is not sourced, and see 'Humble' in docs/deployment.md"
        )
