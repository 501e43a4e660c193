"""The least that rclpy can do on one hop of the control path: receive a message and send one."""

import sys
from typing import Any, NamedTuple

import rclpy
from nav_msgs.msg import Odometry
from rclpy.signals import SignalHandlerOptions

from auv_interfaces.msg import ControllerCommand, ThrusterCommand
from auv_runtime.ros.qos import RELIABLE, SENSOR

_THRUSTERS = 6  # so that the message is the size of a real one


class Hop(NamedTuple):
    input_type: Any
    input_topic: str
    output_type: Any
    output_topic: str


HOPS = {
    "first": Hop(Odometry, "odom", ControllerCommand, "relayed"),  # in a controller's place
    "second": Hop(ControllerCommand, "relayed", ThrusterCommand, "thruster_command"),  # in the supervisor's
}


def main(hop_name: str) -> None:
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)  # with rclpy's handler, a SIGTERM can go unnoticed
    hop = HOPS[hop_name]
    node = rclpy.create_node(f"relay_{hop_name}")
    publisher = node.create_publisher(hop.output_type, hop.output_topic, RELIABLE)
    output = hop.output_type(thrust=[0.0] * _THRUSTERS)

    def relay(message: Any) -> None:
        output.header = message.header
        publisher.publish(output)

    node.create_subscription(hop.input_type, hop.input_topic, relay, SENSOR)
    rclpy.spin(node)


if __name__ == "__main__":
    main(sys.argv[1])
