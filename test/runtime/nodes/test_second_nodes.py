"""Nodes under one name, in the test's process. A node that is out of the executor stands for one that is not heard."""

import time
import uuid
from functools import partial

import pytest
from std_msgs.msg import Float64

from auv_bringup.stack.composition import Stack
from auv_bringup.stack.processes import node_factory
from auv_core.faults import Fault
from auv_core.topics import thruster_topic
from auv_interfaces.action import FollowWaypoints
from auv_interfaces.msg import Status
from auv_runtime.client import Client
from auv_runtime.ros.qos import LATCHED
from auv_runtime.session import Session

Result = FollowWaypoints.Result
FAR = (200.0, 0.0, -20.0)


@pytest.fixture
def flight(composed):
    return composed("pid", use_events_executor=False, real_time_factor=1.0)


def add_second(rig, name):
    return rig.session.add(node_factory(name, simulated=True))


def servers(rig, *services):
    return [rig.client.count_services(rig.client.resolve_service_name(name)) for name in services]


def test_a_second_mission_server_takes_no_request_until_the_supervisor_turns_to_it(flight):
    first, second = flight.nodes["mission"], add_second(flight, "mission")
    assert flight.wait(5, lambda: "standing by" in second.health().message)
    services = ("pause", "cancel", "follow_waypoints/_action/send_goal", "mission/set_parameters_atomically")
    assert servers(flight, *services) == [1] * 4
    result = flight.send(FAR)
    assert flight.wait(15, lambda: flight.position[0] > 2)
    assert "going to" in first.health().message and "standing by" in second.health().message

    flight.session.executor.remove_node(first)
    assert flight.wait(5, lambda: second.health().message == "holding")
    flight.wait(0.5)
    assert second.leg.end[0] > 2  # where the vehicle is, and not where it was when the second started
    flight.session.executor.add_node(first)
    assert flight.outcome(result, 5).error_code == Result.ABORTED
    assert flight.wait(5, lambda: servers(flight, *services) == [1] * 4)
    x, y, z = flight.position
    assert flight.outcome(flight.send((x, y + 1, z)), 30).error_code == Result.NONE
    assert "standing by" in first.health().message


def test_a_second_supervisor_offers_no_service_while_the_first_is_armed(flight):
    second = add_second(flight, "supervisor")
    assert flight.wait(5, lambda: second.supervision.stands_aside)
    services = ("arm", "disarm", "surface", "emergency_stop", "supervisor/set_parameters_atomically")
    assert servers(flight, *services) == [1] * 5
    assert flight.client.surface() == "surfacing" and flight.supervision.surfacing
    flight.client.disarm()
    assert flight.wait(5, lambda: servers(flight, *services) == [2] * 5)


@pytest.mark.parametrize(
    ("service", "code"),
    [("disarm", Fault.NONE), ("surface", Fault.SURFACE_REQUESTED), ("emergency_stop", Fault.EMERGENCY_STOP)],
)
def test_a_stop_that_reached_only_the_second_supervisor_is_passed_on(flight, service, code):
    second, supervision = add_second(flight, "supervisor"), flight.supervision
    (server,) = (each for each in second.services if each.srv_name == service)
    server.callback(server.srv_type.Request(), server.srv_type.Response())  # before it has heard the first
    assert supervision.armed and not supervision.surfacing
    assert flight.wait(5, lambda: supervision.surfacing or not supervision.armed)
    assert supervision.response_code is code


def test_a_supervisor_that_was_armed_before_it_heard_the_first_disarms(flight):
    second = add_second(flight, "supervisor").supervision
    second.driver_instance = flight.supervision.driver_instance
    second.armed, second.arming = True, time.time_ns()
    assert flight.wait(5, lambda: not second.armed) and second.response_code is Fault.DUPLICATE_STACK
    flight.wait(1)
    assert flight.supervision.armed and flight.nodes["thruster_driver"].health().values["armed"]


@pytest.fixture
def vehicle(tmp_path):
    """A client where a real stack may start, and what is written to the first thruster."""
    arguments = Stack("rexrov2", "pid", "none", {"state_folder": str(tmp_path), "arm": True}).arguments()
    with Session(arguments, namespace=f"t{uuid.uuid4().hex[:8]}") as session:
        client, written = session.add(partial(Client, session)), []
        client.create_subscription(Float64, thruster_topic(0), written.append, 10)
        yield client, written


def announce_a_flight(client):
    publisher = client.create_publisher(Status, "status", LATCHED)
    return client.create_timer(0.2, lambda: publisher.publish(Status(instance=1, armed=True, arming=1, driver=7)))


@pytest.mark.realtime
def test_a_stack_that_arms_itself_keeps_off_the_thrusters_of_a_flight_that_it_hears_late(vehicle):
    client, written = vehicle
    session = client.session
    session.add(node_factory("simulator", simulated=True))  # for its odometry
    for name in ("thruster_driver", "pid_controller", "sac_controller"):
        session.add(node_factory(name, simulated=False))
    supervisor = session.add(node_factory("supervisor", simulated=False))
    assert not session.spin(lambda: written, 7) and supervisor.ready()  # two announcements have been lost
    flight = announce_a_flight(client)
    assert not session.spin(lambda: written or supervisor.supervision.armed, 5)
    flight.cancel()
    assert session.spin(lambda: any(each.data for each in written), 10)


@pytest.mark.realtime
def test_a_spare_driver_sends_zero_once_the_flight_that_it_kept_out_of_is_no_longer_heard(vehicle):
    client, written = vehicle
    client.session.add(node_factory("thruster_driver", simulated=False))
    flight = announce_a_flight(client)
    assert not client.session.spin(lambda: written, 3)
    flight.cancel()
    assert client.session.spin(lambda: written, 4) and written[0].data == 0
