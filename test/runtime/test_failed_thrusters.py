"""Failed thrusters and the PID's topics, through the nodes."""

import numpy as np
import pytest
from geometry_msgs.msg import Vector3Stamped, WrenchStamped

from auv_core.faults import Fault, Response
from auv_interfaces.action import FollowWaypoints
from support.closed_loop import tilt_deg
from support.files import HOVER, SMALL_AUV

Result = FollowWaypoints.Result


def is_up(rig):
    return rig.position[2] > -0.5


@pytest.mark.parametrize("thruster", [0, 4])
def test_a_reversed_thruster_is_named_within_a_few_lengths_and_the_mission_is_flown_without_it(composed, thruster):
    health = [-1.0 if index == thruster else 1.0 for index in range(8)]
    rig = composed("pid", SMALL_AUV, start=[0, 0, -3], thruster_health=health)
    result = rig.send((5, 0, -4), (5, 3, -3))
    assert rig.wait(12, lambda: rig.supervision.failed_thrusters)
    assert rig.supervision.failed_thrusters == {thruster: Fault.THRUSTER_REVERSED}
    assert rig.outcome(result, 40).error_code == Result.NONE
    assert (np.abs(np.array(rig.track) - (2.5, 1.5, -3.5)).max(0) < (4.5, 3.5, 2)).all()
    assert tilt_deg(rig.simulator.world.state[0]) < 10


def test_a_vertical_thruster_stuck_at_full_is_named_and_the_vehicle_comes_up(composed):
    rig = composed("sac", "bluerov2-heavy", start=[0, 0, -6])
    result = rig.send((30, 0, -6))
    rig.wait(3)
    rig.simulator.world.actuators.stuck[0, 5] = 1.0
    assert rig.outcome(result, 20).error_code == Result.GAVE_UP and rig.supervision.response is Response.SURFACE
    assert rig.wait(15, lambda: 5 in rig.supervision.failed_thrusters)
    assert rig.wait(60, lambda: is_up(rig))


@pytest.mark.slow
def test_with_no_thruster_to_spare_and_one_stuck_downwards_it_gives_up_before_it_has_sunk_far(composed):
    rig = composed("pid", HOVER, start=[0, 0, -3])
    result = rig.send((60, 0, -3))
    rig.wait(2)
    rig.simulator.world.actuators.stuck[0, 4] = -1.0
    assert rig.outcome(result, 20).error_code == Result.GAVE_UP
    assert (rig.supervision.response, rig.supervision.response_code) == (Response.SURFACE, Fault.SINKING)
    assert rig.wait(60, lambda: rig.position[2] > -1.2) and np.array(rig.track)[:, 2].min() > -8


@pytest.mark.slow
def test_with_its_only_sway_thruster_dead_a_vehicle_names_it_and_still_comes_up(composed):
    rig = composed("pid", HOVER, start=[0, 0, -6], current=[0.0, 0.4, 0.0], thruster_health=[1, 1, 0, 1, 1])
    assert rig.wait(20, lambda: rig.supervision.failed_thrusters)
    assert rig.supervision.failed_thrusters == {2: Fault.THRUSTER_DEAD}
    rig.client.surface()
    assert rig.wait(40, lambda: is_up(rig))


def test_the_pid_publishes_the_current_and_terms_that_add_up_to_its_thrust(composed, bluerov):
    rig, heard = composed("pid", "bluerov2-heavy", current=[0.2, -0.1, 0.0]), {}

    def listen(kind, topic):
        rig.client.create_subscription(kind, f"pid_controller/{topic}", lambda m: heard.update({topic: m}), 1)

    topics = [f"terms/{name}" for name in ("proportional", "integral", "derivative", "feed_forward")]
    listen(Vector3Stamped, "current")
    for topic in topics:
        listen(WrenchStamped, topic)
    rig.wait(10)
    assert rig.wait(10, lambda: len(heard) == 5 and len({str(m.header.stamp) for m in heard.values()}) == 1)
    current = heard["current"].vector
    assert (current.x, current.y, current.z) == pytest.approx((0.2, -0.1, 0.0), abs=0.06)
    forces = [heard[topic].wrench.force for topic in topics]
    total = np.sum([(force.x, force.y, force.z) for force in forces], axis=0)
    stamp = heard["current"].header.stamp
    rig.wait(0.2)
    (command,) = [each for each in rig.commands if each.header.stamp == stamp]
    assert bluerov.allocation[:3] @ command.thrust == pytest.approx(total, abs=0.01)
