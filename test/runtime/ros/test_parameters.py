import math
import os
import threading
import time

import numpy as np
import pytest
from rcl_interfaces.srv import DescribeParameters

from auv_core.errors import InputError
from auv_sac_controller.policy import SHIPPED
from support.composed import transition
from support.files import write

FAR = (200.0, 0.0, -20.0)


def speed(rig, seconds=10):
    rig.wait(6)
    start = rig.position
    rig.wait(seconds)
    return math.dist(start, rig.position) / seconds


def test_integers_are_taken_for_doubles_at_the_start_and_live(composed):
    rig = composed("pid", kp=1, current=[1, 0, 0])
    rig.change("pid_controller", heading_kp=3)
    rig.change("simulator", current=[0, 1, 0])
    rig.wait(0.3)
    assert (rig.nodes["pid_controller"].settings.kp, rig.nodes["pid_controller"].settings.heading_kp) == (1.0, 3.0)
    np.testing.assert_allclose(rig.simulator.world.current[0], [0, 1, 0], atol=1e-12)


@pytest.mark.parametrize(
    ("node", "changes", "why"),
    [
        ("pid_controller", {"kp": 2.0, "kd": -1.0}, "kd: Input should be greater than 0"),
        ("pid_controller", {"kp": math.nan}, "kp: Input should be a finite number"),
        ("pid_controller", {"kp": "high"}, "kp: Input should be a valid number"),
        ("pid_controller", {"vehicle": "bluerov2-heavy"}, "vehicle: cannot change while"),
        ("supervisor", {"thrust_limit": 0.5, "disabled_thrusters": [6]}, "has thrusters 0 to 5"),
        ("supervisor", {"on_abort": "panic"}, "'hold', 'surface' or 'disarm'"),
        ("supervisor", {"use_sim_time": False}, "use_sim_time: cannot change"),
        ("mission", {"fence": [0, 0, 9, 9, 9, 0, 0, 9]}, "fence: its sides cross"),
        ("mission", {"max_depth": 2000}, "rated to 1000 m"),
        ("sac_controller", {"policy": "nowhere.onnx"}, "nowhere.onnx: cannot be read"),
        ("sac_controller", {"policy": str(SHIPPED / "bluerov2-heavy.onnx")}, "it drives 8 thrusters"),
        ("sac_controller", {"execution_provider": "CUDAExecutionProvider"}, "CUDAExecutionProvider is missing"),
        ("simulator", {"mass": 2.0, "thruster_health": [1.0]}, "should be 6 numbers"),
    ],
)
def test_a_bad_change_is_refused_whole_with_a_reason_and_no_effect(composed, node, changes, why):
    rig = composed()
    before = (rig.client.read_parameters(node), rig.nodes[node].settings)
    with pytest.raises(InputError, match=why):
        rig.change(node, **changes)
    rig.wait(1)
    assert (rig.client.read_parameters(node), rig.nodes[node].settings) == before
    assert rig.commands[-1].source == "sac"


def test_speed_limits_and_disabled_thrusters_change_in_flight(composed):
    rig = composed("pid")
    rig.send(FAR)
    rig.change("mission", cruise_speed=1.1)
    assert speed(rig) == pytest.approx(1.1, rel=0.1)
    rig.change("mission", max_speed=0.4)
    rig.change("supervisor", disabled_thrusters=[2], thrust_limit=0.5)
    seen = len(rig.commands) + 1
    assert speed(rig) == pytest.approx(0.4, rel=0.15)
    assert not rig.thrusts(seen)[:, 2].any() and np.abs(rig.thrusts(seen)).max() <= 770
    rig.change("supervisor", disabled_thrusters=[])
    rig.wait(1)
    assert rig.commands[-1].thrust[2]


def test_sac_flies_around_a_disabled_thruster(composed):
    rig = composed(disabled_thrusters=[4])
    assert rig.outcome(rig.send((15, 5, -24))).error_code == 0 and rig.supervision.fallbacks == 0


def test_gains_take_effect_in_flight(composed):
    rig = composed("pid")
    rig.wait(10)
    calm = rig.thrusts(-50).std(0).mean()
    rig.change("pid_controller", kd=5.0)
    rig.wait(10)
    assert rig.thrusts(-50).std(0).mean() > 1.5 * calm


def test_the_simulated_body_changes_live(composed):
    rig = composed("pid")
    rig.client.disarm()
    rig.change("simulator", buoyancy=-0.05, drag=0.5, current=[0, 0, 0])
    rig.wait(30)
    sinking = (-364.2 + math.sqrt(364.2**2 + 4 * 910.5 * (0.05 * 1862.87 * 9.81 - 263.4))) / (2 * 910.5)
    assert (rig.track[-11][2] - rig.track[-1][2]) == pytest.approx(sinking, rel=0.05)


def test_a_slow_policy_file_loads_while_the_old_policy_flies(composed, tmp_path):
    rig, path = composed(use_events_executor=False), tmp_path / "slow.onnx"
    os.mkfifo(path)
    seen = len(rig.commands)

    def deliver_once_it_has_flown_on():
        give_up_at = time.monotonic() + 8
        while len(rig.commands) <= seen + 30 and time.monotonic() < give_up_at:
            time.sleep(0.05)
        path.write_bytes((SHIPPED / "rexrov2.onnx").read_bytes())

    threading.Thread(target=deliver_once_it_has_flown_on).start()
    rig.change("sac_controller", policy=str(path))
    assert len(rig.commands) > seen + 30
    rig.wait(1)
    assert rig.health().values["law"] == str(path) and rig.supervision.fallbacks == 0


def test_descriptors_come_from_the_one_declaration(composed):
    request = DescribeParameters.Request(names=["odometry_timeout"])
    (found,) = composed().client.call("supervisor/describe_parameters", DescribeParameters, request).descriptors
    assert found.description.endswith("[s]") and found.additional_constraints == "double, >= 0.05, <= 2"


def test_an_illegal_transition_fails_and_the_node_lives(composed):
    rig = composed(use_events_executor=False)
    for request in ({"label": "configure"}, {"number": 1}, {"number": 200}, {"label": "nonsense"}):
        assert not transition(rig.client, "sac_controller", **request)
    rig.wait(1)
    assert rig.commands[-1].source == "sac"


def test_a_failed_configure_says_why_and_can_be_corrected(composed, tmp_path, capfd):
    rig = composed("pid")
    for label in ("deactivate", "cleanup"):
        assert transition(rig.client, "sac_controller", label)
    rig.change("sac_controller", policy=str(tmp_path / "late.onnx"))
    for _ in range(2):
        assert not transition(rig.client, "sac_controller", "configure")
    assert "late.onnx: cannot be read (No such file or directory)" in capfd.readouterr().err
    rig.change("sac_controller", policy=str(write(tmp_path, "ok.onnx", (SHIPPED / "rexrov2.onnx").read_bytes())))
    assert transition(rig.client, "sac_controller", "configure") and transition(
        rig.client, "sac_controller", "activate"
    )
    rig.wait(1)
    rig.change("supervisor", controller="sac")
    rig.wait(2)
    assert rig.commands[-1].source == "sac"
