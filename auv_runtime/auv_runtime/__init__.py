"""The ROS 2 nodes that every vehicle runs, and what they share."""

from auv_runtime.distribution import require_supported_ros

require_supported_ros()  # here, as importing any node fails on an older rclpy, and without naming the cause
