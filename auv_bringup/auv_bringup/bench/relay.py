"""The least that rclpy can do on one hop of the control path: hear a message and send one."""

import contextlib
import sys

import rclpy
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException

from auv_interfaces.msg import ControllerCommand, ThrusterCommand
from auv_runtime.ros.qos import RELIABLE, SENSOR

_HOPS = {
    "first": (Odometry, "odom", ControllerCommand, "relayed"),
    "second": (ControllerCommand, "relayed", ThrusterCommand, "thruster_command"),
}


def main(hop: str) -> None:
    rclpy.init()
    heard, source, sent, target = _HOPS[hop]
    node, answer = rclpy.create_node(f"relay_{hop}"), sent(thrust=[0.0] * 6)
    publisher = node.create_publisher(sent, target, RELIABLE)

    def relay(message: Odometry) -> None:
        answer.header = message.header
        publisher.publish(answer)

    node.create_subscription(heard, source, relay, SENSOR)
    with contextlib.suppress(ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main(sys.argv[1])
