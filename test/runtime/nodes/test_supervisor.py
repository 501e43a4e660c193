import copy
import re

import numpy as np
import pytest
import yaml
from std_msgs.msg import Bool, Empty

from auv_bringup.tools.commissioning import commission
from auv_core import frames
from auv_core.errors import InputError
from auv_core.faults import Fault, Response
from auv_core.vehicle.loading import SHIPPED
from auv_interfaces.action import FollowWaypoints
from auv_runtime.ros import conversions
from support.composed import transition
from support.files import edited_vehicle, linear_policy

Result = FollowWaypoints.Result
FAR = (200.0, 0.0, -20.0)
ASTRAY = {Fault.OUTSIDE_ENVELOPE, Fault.OFF_TRACK, Fault.OSCILLATION}


def tamper(rig, change):
    """Let `change` edit each odometry on its way out of the simulator."""
    publisher = rig.simulator._odometry_out
    publish = type(publisher).publish

    def edited(odometry):
        odometry = copy.deepcopy(odometry)
        change(odometry)
        publish(publisher, odometry)

    publisher.publish = edited


def publisher(rig, kind, topic):
    made = rig.client.create_publisher(kind, topic, 1)
    assert rig.wait(5, made.get_subscription_count)
    return made


def test_it_starts_disarmed_and_holds_where_it_is_armed(composed):
    rig = composed(arm=False)
    rig.wait(60, lambda: rig.client.status and not rig.client.status.not_ready)
    assert rig.outcome(rig.send(FAR), 60).error_code == Result.NOT_ARMED
    assert rig.commands and not rig.thrusts().any()
    rig.client.arm()
    assert rig.holds_near(rig.position, 0.5)


@pytest.mark.parametrize("controller", ["sac", "pid"])
def test_armed_at_the_surface_it_stays_there_quietly(composed, controller):
    rig = composed(controller, start=[0.0, 0.0, -1.08], current=[0, 0, 0], noise=0.2)
    assert rig.holds_near((0, 0, -1.08), 0.3, seconds=30) and rig.supervision.fallbacks == 0
    assert np.abs(rig.thrusts(-100)).mean() < 200


def test_nothing_resumes_after_a_disarm_or_an_emergency_stop(composed):
    rig = composed()
    result = rig.send(FAR)
    rig.wait(3)
    rig.client.emergency_stop()
    assert rig.outcome(result, 1).error_code == Result.DISARMED
    rig.wait(0.3)
    assert not rig.simulator.thrust.any() and rig.commands[-1].source == "emergency_stop"
    with pytest.raises(InputError, match="emergency stop is latched"):
        rig.client.arm()
    rig.client.reset_emergency_stop()
    rig.wait(3)
    assert not rig.simulator.thrust.any()
    rig.client.arm()
    assert rig.holds_near(rig.position, 0.5)


@pytest.mark.parametrize(
    ("gain", "bias", "why", "codes"),
    [
        (0.0, [1540, 1540, 1540, 1540, -1540, 1540], "envelope|rocking", ASTRAY),  # saturated wrong thrust
        (0.0, [0] * 6, "no progress|off the leg", {Fault.NO_PROGRESS, Fault.OFF_TRACK}),
        (-3000.0, [300] * 6, "keeps reversing", {Fault.OSCILLATION}),  # each thrust is the opposite of the last
        (3e38, [0] * 6, "not finite", {Fault.INVALID_COMMAND}),
    ],
)
def test_pid_takes_over_from_a_bad_policy_and_finishes_the_mission(composed, rexrov, tmp_path, gain, bias, why, codes):
    rig, weights = composed(), np.vstack([np.zeros((29, 6)), gain * np.eye(6)])
    result = rig.send((25, 0, -20))
    rig.wait(4)
    rig.change("sac_controller", policy=linear_policy(tmp_path / "bad.onnx", rexrov, weights, np.array(bias)))
    assert rig.wait(40, lambda: rig.supervision.fallbacks)
    detected = len(rig.commands)
    assert rig.outcome(result).error_code == Result.NONE
    assert {command.source for command in rig.commands[detected + 1 :]} == {"pid"}
    assert Fault(rig.client.status.last_fault_code) in codes and re.search(why, rig.client.status.last_fault)
    assert rig.holds_near((25, 0, -20), 0.3) and np.abs(rig.thrusts(-50)).max() < 900


def test_a_requested_switch_is_no_fallback_and_a_faulty_controller_cannot_be_chosen(composed):
    rig = composed()
    rig.client.select_controller("pid")
    rig.wait(2)
    assert (rig.commands[-1].source, rig.supervision.fallbacks) == ("pid", 0)
    assert transition(rig.client, "sac_controller", "deactivate")
    rig.wait(3)
    for name, why in (("sac", "is inactive"), ("mpc", "not one of pid, sac")):
        with pytest.raises(InputError, match=why):
            rig.client.select_controller(name)


@pytest.mark.parametrize(("gap", "code"), [(1.5, Result.NONE), (3.0, Result.ODOMETRY_LOST)])
def test_a_short_gap_in_odometry_is_flown_through_and_a_long_one_ends_the_mission(composed, gap, code):
    rig = composed()
    result = rig.send((15, 0, -20))
    rig.wait(4)
    rig.change("simulator", dropout=1)
    assert rig.wait(1, lambda: not rig.simulator.thrust.any())
    silence = rig.simulator.time - rig.simulator.odometry_time
    assert silence <= 0.6 + 1e-6
    rig.wait(gap - silence)
    assert rig.commands[-1].source == "no_odometry"
    rig.change("simulator", dropout=0)
    assert rig.outcome(result).error_code == code
    assert rig.holds_near(rig.position, 0.6) and rig.supervision.fallbacks == 0


def test_control_resumes_at_once_when_the_clock_goes_back(composed):
    rig = composed()
    result = rig.send((25, 0, -20))
    rig.wait(12)
    rig.simulator._steps, rig.simulator._last_command_step[:], seen = 0, 0, len(rig.commands)
    rig.wait(0.5)
    after = [each for each in rig.commands[seen:] if conversions.seconds(each.header.stamp) < 5]
    assert len(after) >= 4 and all(each.source == "sac" and any(each.thrust) for each in after)
    assert rig.outcome(result).error_code == Result.NONE and rig.supervision.fallbacks == 0


def test_a_lost_velocity_log_pauses_the_mission_and_only_depth_is_held(composed):
    rig, drift = composed(current=[0, 0, 0], navigation_timeout=60), [0.0]
    result = rig.send((20, 0, -20))
    rig.wait(5)

    def lost(odometry):
        drift[0] += 0.05
        odometry.pose.pose.position.y += drift[0]
        odometry.twist.twist.linear.y += 0.5
        odometry.pose.covariance[0] = odometry.pose.covariance[7] = 100.0

    tamper(rig, lost)
    rig.wait(30)
    force = rig.thrusts(-150).mean(0) @ rig.nodes["supervisor"]._vehicle.allocation[:3].T
    assert np.hypot(*force[:2]) < 25 and abs(rig.position[2] + 20) < 0.3 and abs(rig.position[1]) < 1.5
    assert rig.client.status.navigation_lost and not result.done()
    tamper(rig, lambda _: None)
    assert rig.outcome(result).error_code == Result.NONE
    rig.client.disarm()
    tamper(rig, lost)
    rig.wait(1)
    with pytest.raises(InputError, match="covariance"):
        rig.client.arm()


@pytest.mark.parametrize("controller", ["sac", "pid"])
def test_a_position_correction_gives_no_kick(composed, controller):
    rig = composed(controller, noise=0.1)
    rig.wait(15)
    seen = len(rig.commands)
    tamper(rig, lambda odometry: setattr(odometry.pose.pose.position, "x", odometry.pose.pose.position.x + 2))
    assert rig.holds_near((-2, 0, -20), 0.25, seconds=25) and rig.supervision.fallbacks == 0
    assert np.abs(np.diff(rig.thrusts(seen - 1), axis=0)).max() < 0.2 * 1540


def test_a_twist_in_the_world_frame_is_diagnosed_or_selected(composed):
    def to_world(odometry):
        state = conversions.state_of(odometry)
        state[7:] = [*frames.to_world(state[3:7], state[7:10]), *frames.to_world(state[3:7], state[10:])]
        conversions.fill_state(odometry, state)

    for frame, diagnosed in (("body", True), ("world", False)):
        rig = composed("pid", twist_frame=frame)
        tamper(rig, to_world)
        rig.send((30, 40, -20))
        assert rig.wait(25, lambda rig=rig: "twist" in rig.supervision.last_fault.text) is diagnosed
        rig.client.disarm()


@pytest.mark.parametrize("controller", ["sac", "pid"])
def test_it_flies_on_odometry_with_no_twist(composed, controller):
    rig = composed(controller)
    tamper(rig, lambda odometry: setattr(odometry, "twist", type(odometry.twist)()))
    assert rig.outcome(rig.send((8, 0, -20), (8, 8, -23))).error_code == Result.NONE
    assert rig.holds_near((8, 8, -23), 0.4) and rig.supervision.fallbacks == 0


@pytest.mark.parametrize("response", ["surface", "hold", "disarm"])
def test_the_abort_input_leads_to_the_chosen_response(composed, response):
    rig = composed(start=[0, 0, -8], **({} if response == "surface" else {"on_abort": response}))
    result = rig.send((200, 0, -8))
    rig.wait(3)
    publisher(rig, Bool, "abort").publish(Bool(data=True))
    assert rig.outcome(result, 2).error_code == (Result.DISARMED if response == "disarm" else Result.ABORTED)
    x, y, z = rig.position
    if response == "disarm":
        assert not rig.wait(1) and not rig.simulator.thrust.any()
    else:
        assert (
            rig.holds_near((x, y, z), 0.5, seconds=30)
            if response == "hold"
            else rig.wait(30, lambda: rig.position[2] > -1.2)
        )
        assert rig.outcome(rig.send(FAR), 1).error_code == Result.NOT_ARMED and rig.supervision.fallbacks == 0


def test_a_heartbeat_matters_only_once_heard_and_the_dive_times_out(composed):
    rig = composed("pid", on_heartbeat_loss="hold", dive_timeout=25)
    assert not rig.wait(10, lambda: rig.supervision.response)
    publisher(rig, Empty, "heartbeat").publish(Empty())
    assert not rig.wait(4.5, lambda: rig.supervision.response)
    assert rig.wait(1.5, lambda: rig.supervision.response is Response.HOLD)
    assert (
        rig.wait(12, lambda: rig.supervision.response is Response.SURFACE)
        and "dive has lasted" in rig.supervision.last_fault.text
    )


@pytest.mark.parametrize("controller", ["sac", "pid"])
def test_with_a_failed_thruster_it_flies_on_and_says_so(composed, controller):
    rig = composed(controller)
    result = rig.send((30, 0, -20), (30, 20, -24))
    rig.wait(3)
    rig.change("simulator", thruster_health=[1, 1, 1, 1, 0, 1])
    assert rig.outcome(result, 200).error_code == Result.NONE and rig.supervision.fallbacks == 0
    assert "thruster 4 seems to give no thrust" in rig.supervision.last_fault.text


def test_diagnostics_carry_rates_latency_saturation_and_the_policy(composed):
    rig = composed()
    rig.client.listen_to_diagnostics()
    assert rig.session.spin(lambda: len(rig.client.diagnostics) == 6, timeout=10)
    values = {pair.key: pair.value for pair in rig.client.diagnostics["supervisor"].values}
    assert (values["controller"], values["law"]) == ("sac", "shipped policy for rexrov2")
    assert float(values["odometry_hz"]) > 1 and float(values["latency_ms"]) > 0 and float(values["saturation"]) < 0.5


@pytest.mark.parametrize("vehicle", ["rexrov2", "bluerov2-heavy"])
def test_commissioning_finds_swapped_reversed_and_dead_thrusters(composed, tmp_path, vehicle):
    thrusters = yaml.safe_load((SHIPPED / f"{vehicle}.yaml").read_text())["thrusters"]
    thrusters[4], thrusters[5] = thrusters[5], thrusters[4]
    plant = edited_vehicle(tmp_path, vehicle, thrusters=thrusters)
    health = [1, -1, 0, *[1] * (len(thrusters) - 3)]
    rig = composed("pid", vehicle, arm=False, plant=str(plant), thruster_health=health, start=[0, 0, -90], noise=0.5)
    rig.wait(60, lambda: rig.client.status and not rig.client.status.not_ready)
    verdicts = [each.verdict.split(":")[0] for each in commission(rig.client, 0.2)]
    assert verdicts[:6] == ["ok", "reversed", "no response", "ok", "acts as thruster 5", "acts as thruster 4"]
    assert (
        not rig.supervision.armed
        and np.abs(rig.nodes["supervisor"]._vehicle.fraction(rig.thrusts())).max() <= 0.2 + 1e-9
    )
