import pytest

from auv_core.faults import Fault
from auv_core.safety.supervision.instances import InstanceChoice
from support.supervision import Rig

NODES = {"mission", "pid_controller", "sac_controller", "thruster_driver"}


def flying():
    rig = Rig(arm=False, require_driver=True)
    rig.supervision.on_driver_status(7, False, 0)
    pass_time(rig, 0.1)
    rig.supervision.arm(rig.now)
    return rig


def pass_time(rig, seconds, silent=""):
    for _ in range(round(10 * seconds)):
        for node in NODES - {silent}:
            rig.supervision.peers.hear(node)
        rig.supervision.check_peers(0.1)


def test_a_silent_driver_disarms_after_two_seconds():
    rig = flying()
    pass_time(rig, 1.8, silent="thruster_driver")
    assert rig.supervision.armed
    pass_time(rig, 0.3, silent="thruster_driver")
    assert not rig.supervision.armed and rig.supervision.peers.missing == ["thruster_driver"]
    assert rig.supervision.response_code is rig.supervision.arming_blocker(rig.now).code is Fault.DRIVER_NOT_RUNNING


def test_a_busy_mission_server_is_not_missing_and_each_loss_is_one_event():
    rig = flying()
    pass_time(rig, 5, silent="mission")
    assert not rig.log
    for node in ("mission", "sac_controller", "mission"):
        pass_time(rig, 10, silent=node)
        assert rig.supervision.peers.missing == [node] and node in rig.log[-1].text
    assert rig.codes == [Fault.NODE_MISSING] * 3 and rig.supervision.armed


def test_a_node_that_never_started_is_missing_without_an_event():
    rig = Rig()
    pass_time(rig, 10, silent="mission")
    assert rig.supervision.peers.missing == ["mission"] and not rig.log


def test_a_second_supervisor_ends_no_flight_but_refuses_the_next():
    rig = flying()
    for _ in range(3):
        rig.supervision.on_second_supervisor(2, is_driving=False, arming=None)
    assert rig.tick().source == "sac" and rig.codes == [Fault.DUPLICATE_STACK]
    rig.supervision.disarm()
    assert rig.supervision.arming_blocker(rig.now).code is Fault.DUPLICATE_STACK
    pass_time(rig, 2.1)
    assert rig.supervision.arming_blocker(rig.now) is None


def test_of_two_armed_supervisors_only_the_later_disarms_and_it_stands_aside():
    first, second = flying().supervision, flying().supervision
    first.on_second_supervisor(2, is_driving=True, arming=second.arming)
    second.on_second_supervisor(1, is_driving=True, arming=first.arming)
    assert first.armed and not first.stands_aside
    assert not second.armed and second.stands_aside and second.response_code is Fault.DUPLICATE_STACK


def test_a_supervisor_stands_aside_for_as_long_as_any_other_is_heard_driving():
    rig = Rig(arm=False)
    rig.supervision.on_second_supervisor(1, is_driving=True, arming=5)
    rig.supervision.on_second_supervisor(2, is_driving=False, arming=None)
    assert rig.supervision.stands_aside
    pass_time(rig, 2.1)
    assert not rig.supervision.stands_aside


@pytest.mark.parametrize("node", sorted(NODES))
def test_a_second_node_is_not_heeded_and_refuses_the_next_flight_until_it_has_gone(node):
    rig = flying()
    peers = rig.supervision.peers
    for _ in range(10):
        assert peers.accepts(node, 1) and not peers.accepts(node, 2)
        pass_time(rig, 0.5)
    assert rig.tick().source == "sac" and rig.codes == [Fault.DUPLICATE_STACK]
    rig.supervision.disarm()
    assert f"second {node}" in rig.supervision.arming_blocker(rig.now).text
    pass_time(rig, 2.1)
    assert rig.supervision.arming_blocker(rig.now) is None


def test_a_restarted_node_is_heeded_once_the_last_is_silent_and_is_no_second():
    rig = flying()
    heeded = []
    for instance in (1, 2, 2, 2, 2):
        heeded.append(rig.supervision.peers.accepts("mission", instance))
        pass_time(rig, 0.7)
    assert heeded == [True, False, False, True, True] and not rig.log


def test_a_node_keeps_to_its_supervisor_while_that_lives():
    choice = InstanceChoice()
    heard = [(1, False, 0.0), (2, False, 0.1), (2, True, 0.2), (1, False, 0.3), (1, True, 2.0), (1, False, 2.3)]
    assert [choice.accepts(instance, now, driving) for instance, driving, now in heard] == [
        True,
        False,
        True,
        False,
        False,
        True,
    ]
