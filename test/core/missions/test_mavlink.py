import json
import math

import numpy as np
import pytest

from auv_core.missions import Datum, load_mission, mavlink
from support.files import write


def item(command, param1=0, param2=0, param4=0, latitude=60, longitude=5):
    frame = mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT
    return mavlink.MissionItem("here", frame, command, param1, param2, 0, param4, latitude, longitude, -2)


def interpret(*items):
    return mavlink.mission_from_items(items, "test", None, [])


def test_wpl_skips_a_far_home_and_lists_what_it_does_not_fly(tmp_path):
    rows = ["0 1 0 16 0 0 0 0 -35.36 149.16 584 1", "1 0 3 178 1 0.4 0 0 0 0 0 1", "2 0 3 16 5 1 0 90 60 5 -3 1"]
    rows += ["3 0 3 206 2 0 0 0 0 0 0 1", "4 0 3 16 0 0 0 0 60.001 5 -4 1", "5 0 3 20 0 0 0 0 0 0 0 1"]
    mission = load_mission(write(tmp_path, "m.waypoints", "\r\n".join(["QGC WPL 110", *rows]).replace(" 0 ", "\t0\t")))
    assert mission.datum == (60, 5)
    assert mission.waypoints[0][1:] == pytest.approx((0.4, 0.0, 1, 5))
    # A thousandth of a degree of the WGS 84 meridian at 60 degrees.
    assert mission.waypoints[1].position == pytest.approx((0, 111.412, -4), abs=2e-3)
    assert [line.split(": ")[1] for line in mission.ignored] == [
        "the home position",
        "command 206 (camera trigger distance)",
        "command 20 (return to launch)",
    ]


def test_a_plan_is_flattened_about_the_given_datum(tmp_path):
    def simple_item(latitude):
        return {"type": "SimpleItem", "command": 16, "frame": 3, "params": [0, 0, 0, None, latitude, 5, -2]}

    survey = {"type": "ComplexItem", "TransectStyleComplexItem": {"Items": [simple_item(60.001), simple_item(60.002)]}}
    path = write(tmp_path, "m.plan", json.dumps({"mission": {"items": [simple_item(60.0), survey]}}))
    north = [waypoint.position[1] for waypoint in load_mission(path, Datum(59.999, 5)).waypoints]
    np.testing.assert_allclose(north, [111.41, 222.82, 334.24], atol=0.01)


def test_a_speed_lasts_until_it_is_changed_or_restored():
    waypoint = item(mavlink.MAV_CMD_NAV_WAYPOINT)
    slow, unchanged, restored = (
        item(mavlink.MAV_CMD_DO_CHANGE_SPEED, mavlink.SPEED_TYPE_GROUNDSPEED, speed) for speed in (0.4, -1, -2)
    )
    mission = interpret(waypoint, slow, waypoint, unchanged, waypoint, restored, waypoint)
    assert [waypoint.speed for waypoint in mission.waypoints] == [0, 0.4, 0.4, 0]


def test_a_yaw_command_applies_to_the_next_waypoint_only():
    waypoint, face_north = item(mavlink.MAV_CMD_NAV_WAYPOINT), item(mavlink.MAV_CMD_CONDITION_YAW, 0)
    mission = interpret(face_north, waypoint, waypoint, face_north)
    assert mission.waypoints[0].heading == pytest.approx(math.pi / 2)
    assert math.isnan(mission.waypoints[1].heading)
    assert mission.ignored == ["the last yaw command, which no waypoint follows"]


def test_a_delay_and_a_loiter_with_no_position_stay_at_the_last_waypoint():
    first, second = interpret(
        item(mavlink.MAV_CMD_NAV_WAYPOINT, param1=3),
        item(mavlink.MAV_CMD_NAV_DELAY, param1=4),
        item(mavlink.MAV_CMD_NAV_LOITER_TIME, param1=5, latitude=0, longitude=0),
    ).waypoints
    assert (first.dwell, second.dwell) == (7, 5)
    assert second.position == first.position
