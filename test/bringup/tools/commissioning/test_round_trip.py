import numpy as np
import pytest

from auv_bringup.tools.commissioning import commission
from auv_bringup.tools.commissioning.findings import true_wiring
from auv_bringup.tools.commissioning.vehicle_file import write_wiring
from auv_core.errors import InputError
from auv_core.vehicle.loading import load_vehicle
from support.files import wired_vehicle

SPARSE = {index: {"channel": 2 * index + 1} for index in range(8)}
# Thrusters 0 and 3 are swapped, 4, 5 and 6 are each one along, and three motors are wired backwards.
MISWIRED = SPARSE | {
    0: {"channel": 7},
    2: {"channel": 5, "invert": True},
    3: {"channel": 1, "invert": True},
    4: {"channel": 11},
    5: {"channel": 13, "invert": True},
    6: {"channel": 9},
}


def disarmed(composed, vehicle, **parameters):
    rig = composed("sac", vehicle, arm=False, start=[0, 0, -20], noise=0.5, **parameters)
    assert rig.wait(60, lambda: rig.client.status and not rig.client.status.not_ready)
    return rig


@pytest.mark.slow
def test_a_miswired_vehicle_will_not_arm_until_its_file_is_put_right_and_then_flies_the_shipped_policy(
    composed, tmp_path
):
    plant = wired_vehicle(tmp_path / "plant", MISWIRED)
    file = wired_vehicle(tmp_path, SPARSE | {7: {"channel": 15, "invert": True}})
    rig = disarmed(composed, file, plant=str(plant))
    findings = commission(rig.client, 0.2)
    assert [finding.thruster for finding in findings if finding.passed] == [1]
    with pytest.raises(InputError, match="commissioning failed"):
        rig.client.arm()

    write_wiring(str(file), true_wiring(findings), file)
    assert load_vehicle(file).wiring == load_vehicle(plant).wiring
    with pytest.raises(InputError, match="restart the stack"):  # or the correction would be made twice
        commission(rig.client, 0.2)

    rig = disarmed(composed, file, plant=str(plant))
    assert all(finding.passed for finding in commission(rig.client, 0.2))
    rig.client.arm()
    assert rig.wait(5, lambda: rig.nodes["mission"].status.armed)
    goal = rig.position + np.array([3, -2, 1])
    assert rig.outcome(rig.send(tuple(goal))).error_code == 0 and rig.holds_near(goal, 0.2, seconds=3)
    assert (rig.client.status.controller, rig.client.status.fault_count) == ("sac", 0)


def test_a_failure_counts_even_if_the_run_is_interrupted(composed):
    rig = disarmed(composed, "bluerov2-heavy", thruster_health=[-1.0, *[1.0] * 7])

    def interrupt_at_the_second_thruster():
        rig.session.interrupted |= bool(rig.simulator.thrust[0, 1])

    rig.simulator.on_step = interrupt_at_the_second_thruster
    with pytest.raises(KeyboardInterrupt):
        commission(rig.client, 0.2)
    rig.simulator.on_step, rig.session.interrupted = lambda: None, False
    with pytest.raises(InputError, match="commissioning failed"):
        rig.client.arm()


def test_a_disabled_thruster_does_not_keep_the_vehicle_from_arming(composed):
    rig = disarmed(composed, "bluerov2-heavy", disabled_thrusters=[1, 2, 3, 4, 5, 6])
    rig.client.report_commissioning(False)
    assert [finding.disabled for finding in commission(rig.client, 0.2)] == [False, *[True] * 6, False]
    assert "armed" in rig.client.arm()
