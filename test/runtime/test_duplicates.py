"""A second stack, or a second source of odometry, under the name of one that is flying. Each node is a process."""

import copy

import pytest
from nav_msgs.msg import Odometry

from auv_core.errors import InputError
from auv_core.faults import Fault
from auv_runtime.ros import conversions

pytestmark = pytest.mark.realtime


def assert_undisturbed(rig, result):
    assert rig.driven and all(is_moving for _, is_moving in rig.driven), rig.status.last_fault
    assert {command.source for command in rig.commands if command.instance == rig.status.instance} == {"sac"}
    assert not result.done() and rig.status.armed and rig.status.fallbacks == rig.fallbacks
    assert rig.world.state[0, 7] > 1.2  # still flat out


def test_a_second_stack_leaves_a_flight_alone_and_refuses_the_next(apart):
    result = apart.full_thrust()
    apart.driven.clear()
    doubled = apart.stack.nodes
    for name in doubled:
        apart.start(name, key=f"second {name}")
    seconds = [apart.processes.pop(f"second {name}") for name in doubled]

    def are_all_heard():
        nodes = apart.client.get_node_names_and_namespaces()
        return all(nodes.count((name, f"/{apart.namespace}")) == 2 for name in doubled)

    try:
        assert apart.wait(30, are_all_heard)
        apart.wait(11)  # past the time for which a new driver is quiet in any case
        assert_undisturbed(apart, result)
        for service in ("disarm", "emergency_stop", "cancel", "follow_waypoints/_action/send_goal"):
            assert apart.client.count_services(apart.client.resolve_service_name(service)) == 1
        apart.client.disarm()
        assert apart.wait(2, lambda: apart.status.not_ready_code == Fault.DUPLICATE_STACK)
        assert all(f"second {name}" in apart.status.not_ready for name in doubled)
    finally:
        for process in seconds:
            process.terminate()
        assert apart.wait(10, lambda: all(process.poll() is not None for process in seconds))
    assert apart.wait(5, lambda: not apart.status.not_ready)


def test_a_flight_keeps_to_its_odometry_and_never_turns_to_the_second_source(apart):
    publisher = apart.client.create_publisher(Odometry, "odom", 1)

    def echo(odometry):
        other = copy.deepcopy(odometry)
        other.header.stamp = conversions.stamp_of(conversions.seconds(odometry.header.stamp) + 0.05)
        other.pose.pose.position.y += 50.0
        publisher.publish(other)
        return [(0.0, odometry)]

    result = apart.full_thrust()
    apart.driven.clear()
    try:
        apart.tamper = echo
        apart.wait(5)
        assert_undisturbed(apart, result)
        assert apart.status.last_fault_code == Fault.DUPLICATE_STACK and abs(apart.world.state[0, 1]) < 1
        apart.tamper = lambda odometry: echo(odometry)[:0]  # the first source dies
        assert apart.wait(1, lambda: not apart.thrust.any()) and not apart.wait(1.5, apart.thrust.any)
        apart.tamper = echo
        assert apart.wait(2, apart.thrust.any)
        apart.client.disarm()
        with pytest.raises(InputError, match="second source of odometry"):
            apart.client.arm()
        apart.tamper = lambda odometry: [(0.0, odometry)]  # the second is still in the graph, as a killed one would be
        assert apart.wait(5, lambda: not apart.status.not_ready), apart.status.not_ready
    finally:
        apart.client.destroy_publisher(publisher)
