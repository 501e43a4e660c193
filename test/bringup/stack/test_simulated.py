"""A simulation keeps away from real thrusters, and `auv up` from whatever already has its name."""

import uuid
from functools import partial

import pytest
from nav_msgs.msg import Odometry
from rclpy.node import Node

from auv_bringup.stack.composition import Stack
from auv_bringup.stack.neighbours import discovering
from auv_core.errors import InputError
from auv_runtime.session import Session
from support.files import write


@pytest.mark.parametrize(("vehicle", "topics"), [("bluerov2-heavy", 24), ("port-vessel", 2)])
def test_a_simulated_driver_publishes_on_no_topic_of_the_hardware(composed, vehicle, topics):
    rig = composed("sac", vehicle, arm=False)
    namespace = rig.client.get_namespace()
    published = [name for name, _ in rig.client.get_publisher_names_and_types_by_node("thruster_driver", namespace)]
    outputs = [name for name in published if "thrusters/" in name or "rudder" in name]
    assert len(outputs) == topics and all(name.startswith(f"{namespace}/simulated/") for name in outputs)


@pytest.mark.parametrize("nodes", ["/**", "/**/thruster_driver"])
def test_the_vehicles_own_parameter_file_does_not_undo_that(tmp_path, nodes):
    file = write(tmp_path, "p.yaml", f"{nodes}:\n  ros__parameters:\n    simulated: false\n")
    with Stack("rexrov2", "pid").running_privately("warn", ["--params-file", str(file)]) as (_, running):
        assert all(node.settings.simulated for node in running.values())


def test_a_stack_is_refused_beside_another_or_beside_other_odometry_but_not_under_another_name():
    taken, navigating, free = (f"/t{uuid.uuid4().hex[:8]}" for _ in range(3))
    nodes = Stack("rexrov2", "pid").nodes
    with Session() as others:
        others.add(partial(Node, "supervisor", namespace=taken))
        others.add(partial(Node, "ekf", namespace=navigating)).create_publisher(Odometry, "odom", 1)
        with (
            discovering(["--ros-args", "-r", f"__ns:={taken}"]) as beside_stack,
            discovering(["--ros-args", "-r", f"__ns:={navigating}"]) as beside_filter,
            discovering(["--ros-args", "-r", f"__ns:={free}"]) as alone,
            discovering(["--ros-args", "-r", f"__ns:={free}", "-r", f"odom:={navigating}/odom"]) as remapped,
        ):
            with pytest.raises(InputError, match=r"already running .* with supervisor.* ROS_DOMAIN_ID"):
                beside_stack.require_room(nodes, publishes_odometry=False)
            for neighbours in (beside_filter, remapped):
                with pytest.raises(InputError, match=f"ekf already publishes {navigating}/odom"):
                    neighbours.require_room(nodes, publishes_odometry=True)
            beside_filter.require_room(nodes, publishes_odometry=False)
            alone.require_room(nodes, publishes_odometry=True)
