from dataclasses import replace

import numpy as np
import pytest

from auv_core.errors import InputError
from auv_core.vehicle import Vehicle, load_vehicle
from auv_core.vehicle.schema import Curve
from auv_core.vehicle.snapshot import VehicleSnapshot
from auv_core.vehicle.wiring import Connection, miswiring
from auv_sac_controller.policy import shipped_policy
from auv_sim.gazebo.world_files import Model, bridge_config
from support.files import edited_vehicle, wired_vehicle

WIRING = {0: {"channel": 15, "invert": True}, 1: {"channel": 0}, 7: {"invert": True}}


@pytest.fixture
def wired(tmp_path):
    return load_vehicle(wired_vehicle(tmp_path, WIRING))


def test_a_channel_names_the_topics_and_invert_changes_the_signs(wired):
    command = np.full(8, 17.9)
    pwm, rotor_speed = wired.derived_outputs()
    assert [each.topic for each in wired.actuators[:3]] == [f"thrusters/id_{n}/thrust" for n in (15, 0, 2)]
    assert (pwm.topics[0], rotor_speed.topics[1]) == ("thrusters/id_15/pwm", "thrusters/id_0/rotor_speed")
    assert wired.to_hardware(command).tolist() == [-17.9, *[17.9] * 6, -17.9]
    assert wired.to_hardware(wired.to_hardware(command)).tolist() == command.tolist()
    assert rotor_speed.convert(command)[:2] == pytest.approx([-217, 217], abs=0.1)


@pytest.mark.parametrize(("thrust", "pulses"), [(17.9, [1300, 1700]), (-14.1, [1700, 1300]), (0.0, [1500, 1500])])
def test_an_inverted_pulse_width_is_mirrored_and_keeps_the_propellers_own_curve(wired, thrust, pulses):
    assert wired.derived_outputs()[0].convert(np.full(8, thrust))[:2].tolist() == pulses


def test_a_mirrored_pulse_width_stays_within_the_curve(wired):
    lopsided = replace(wired, curve=Curve(pwm=[1200, 1500, 1900], thrust=[-40, 0, 50]))
    assert lopsided.derived_outputs()[0].convert(np.full(8, 50.0))[:2].tolist() == [1200, 1900]


def test_wiring_leaves_the_geometry_and_the_policy_alone_and_is_recorded(wired, bluerov):
    assert (wired.allocation == bluerov.allocation).all()
    assert shipped_policy(wired).path == shipped_policy(bluerov).path
    stored = VehicleSnapshot.model_validate_json(wired.snapshot().model_dump_json())
    assert Vehicle.from_snapshot(stored).wiring == wired.wiring


def test_a_file_with_a_matrix_has_a_list_of_its_own(rexrov, tmp_path):
    matrix = {"thrusters": None, "allocation": rexrov.allocation.tolist()}
    vehicle = load_vehicle(edited_vehicle(tmp_path, **matrix, wiring=[{"channel": 9}, {"invert": True}, *[{}] * 4]))
    assert vehicle.wiring[:3] == (Connection(9), Connection(1, invert=True), Connection(2))
    with pytest.raises(InputError, match="wiring: has 1 entries, and allocation has 6"):
        load_vehicle(edited_vehicle(tmp_path, **matrix, wiring=[{}]))
    with pytest.raises(InputError, match="wiring: goes with allocation"):
        load_vehicle(edited_vehicle(tmp_path, wiring=[{}] * 6))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"channel": 3}, "thrusters 0 and 3 are both on channel 3"),
        ({"channel": -1}, "entry 1, channel: Input should be greater"),
        ({"channel": 1.5}, "entry 1, channel: Input should be a valid integer"),
        ({"invert": -1}, "entry 1, invert: Input should be a valid boolean"),
    ],
)
def test_impossible_wiring_is_refused(tmp_path, keys, cause):
    with pytest.raises(InputError, match=cause):
        load_vehicle(wired_vehicle(tmp_path, {0: keys}))


def test_a_command_goes_to_whichever_thruster_is_on_its_channel(wired, bluerov):
    command = np.arange(1.0, 9.0)
    assert (command @ miswiring(bluerov.wiring, wired.wiring)).tolist() == [0, 1, 3, 4, 5, 6, 7, -8]
    assert (command @ miswiring(wired.wiring, wired.wiring)).tolist() == command.tolist()


def test_the_gazebo_bridge_joins_each_channel_to_its_thruster(wired):
    bridged = {each["gz_topic_name"]: each["ros_topic_name"] for each in bridge_config([Model("a", wired, [0] * 6)])}
    assert bridged["/model/a/joint/thruster_0/cmd_thrust"].endswith("/thrusters/id_15/thrust")
