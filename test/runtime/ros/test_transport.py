"""What a process of ours opens. The default range, SUBNET, is not tried, as tests stay on this machine."""

import os
import subprocess
import sys

import psutil

from auv_runtime.session import Session
from support.files import AUV

DISCOVERY_MULTICAST_PORT = 7400 + 250 * int(os.environ["ROS_DOMAIN_ID"])
PLAIN_LISTENER = """
import rclpy
from auv_interfaces.msg import DriverStatus
rclpy.init()
node, heard = rclpy.create_node("listener"), rclpy.Future()
node.create_subscription(DriverStatus, "/transport_test/thruster_driver/status", heard.set_result, 1)
rclpy.spin_until_future_complete(node, heard, timeout_sec=60)
print(heard.done())
"""


def test_a_node_uses_no_shared_memory_or_multicast_and_plain_ros_nodes_hear_it():
    arguments = ["--ros-args", "-p", "vehicle:=rexrov2", "-r", "__ns:=/transport_test"]
    with subprocess.Popen([*AUV, "node", "thruster_driver", *arguments]) as driver:
        try:
            listener = subprocess.run([sys.executable, "-c", PLAIN_LISTENER], capture_output=True, text=True)
            process = psutil.Process(driver.pid)
            mapped = [region.path for region in process.memory_maps() if region.path.startswith("/dev/shm/fast")]
            ports = {connection.laddr.port for connection in process.net_connections("udp")}
        finally:
            driver.terminate()
    assert listener.stdout.strip() == "True", listener.stderr
    assert mapped == [] and ports and DISCOVERY_MULTICAST_PORT not in ports


def test_child_processes_are_still_told_to_stay_on_loopback():
    with Session():
        assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
