"""QGroundControl's .plan and Cockpit's .cmp."""

import json
import math

import numpy as np
import pytest
import shapely

from auv_core.errors import InputError
from auv_core.missions import Datum, load_mission
from support.files import write

SQUARE = [[59.999, 4.998], [59.999, 5.002], [60.001, 5.002], [60.001, 4.998]]  # 111 m to each side of 60 N 5 E


def simple_item(latitude, altitude=-2, **keys):
    return {"type": "SimpleItem", "command": 16, "frame": 3, "params": [0, 0, 0, None, latitude, 5, altitude]} | keys


def plan(folder, items, fence=None, name="m.plan", **mission):
    data = {"fileType": "Plan", "mission": {"items": items} | mission, "geoFence": fence or {}}
    return write(folder, name, json.dumps(data))


def circle(latitude, radius, inclusion):
    return {"inclusion": inclusion, "circle": {"center": [latitude, 5], "radius": radius}}


def test_a_plan_is_flattened_about_the_given_datum(tmp_path):
    survey = {"type": "ComplexItem", "TransectStyleComplexItem": {"Items": [simple_item(60.001), simple_item(60.002)]}}
    mission = load_mission(plan(tmp_path, [simple_item(60.0), survey], name="m.txt"), Datum(59.999, 5))
    np.testing.assert_allclose([each.position[1] for each in mission.waypoints], [111.41, 222.82, 334.24], atol=0.01)


def test_a_plan_has_its_own_home_and_numbers_for_jumps(tmp_path):
    jump = simple_item(0, command=177, params=[7, 1, 0, 0, 0, 0, 0])
    items = [simple_item(60, 366, frame=0), simple_item(60.001, doJumpId=7), jump, simple_item(0, command=20)]
    mission = load_mission(plan(tmp_path, items, plannedHomePosition=[59.999, 5, 372]))
    expected = [(0, -6), (111.41, -2), (111.41, -2), (-111.41, 0)]
    np.testing.assert_allclose([each.position[1:] for each in mission.waypoints], expected, atol=0.01)


def test_a_fence_is_inside_every_inclusion_and_outside_every_exclusion(tmp_path):
    fence = {
        "polygons": [{"inclusion": True, "polygon": SQUARE}],
        "circles": [circle(60, 130, inclusion=True), circle(60.0005, 10, inclusion=False)],
    }
    area = load_mission(plan(tmp_path, [simple_item(60)], fence)).fence
    inside = {(0, 0): True, (110, 0): True, (113, 0): False, (100, 100): False, (9.9, 55.7): False, (10.1, 55.7): True}
    assert {point: shapely.contains_xy(area, *point) for point in inside} == inside


@pytest.mark.parametrize(
    ("fence", "message"),
    [
        ({"polygon": SQUARE}, "waypoint 2 .* is outside the fence"),
        ({"circles": [circle(60.001, 5, inclusion=False)]}, "waypoint 2 .* crosses the fence"),
        ({"circles": [circle(60, 5, inclusion=True), circle(60.002, 5, inclusion=True)]}, "leaves nowhere to be"),
        ({"polygon": [SQUARE[index] for index in (0, 2, 1, 3)]}, "polygon 1: its sides cross"),
    ],
)
def test_a_plan_that_breaks_its_own_fence_is_refused(tmp_path, fence, message):
    with pytest.raises(InputError, match=message):
        load_mission(plan(tmp_path, [simple_item(60), simple_item(60.002)], fence))


def command(name, *params, kind="MAVLINK_NON_NAV_COMMAND"):
    return {"type": kind, "command": f"MAV_CMD_{name}"} | {f"param{n}": value for n, value in enumerate(params, 1)}


GO = command("NAV_WAYPOINT", 0, 5, 0, 999, kind="MAVLINK_NAV_COMMAND")


def cockpit(folder, *commands, reference="Relative to home"):
    """A waypoint for each list of commands, 111 m apart."""
    waypoints = [
        {"coordinates": [60 + n / 1000, 5], "altitude": -4, "altitudeReferenceType": reference, "commands": each}
        for n, each in enumerate(commands)
    ]
    data = {"version": 0, "settings": {"mapCenter": [60, 5], "defaultCruiseSpeed": 0.4}, "waypoints": waypoints}
    return write(folder, "m.cmp", json.dumps(data))


def test_a_cockpit_mission_is_flown_as_cockpit_uploads_it(tmp_path):
    slow, back_to_second = command("DO_CHANGE_SPEED", 1, 0.2), command("DO_JUMP", 3, 1)
    mission = load_mission(cockpit(tmp_path, [GO], [], [GO, slow, back_to_second, command("NAV_LAND")]))
    flown = [(round(each.position[1]), each.position[2], each.speed) for each in mission.waypoints]
    assert flown == [(0, -4, 0.4), (111, -4, 0.4), (223, -4, 0.4), (111, -4, 0.2), (223, -4, 0.2), (223, 0, 0.2)]
    assert all(math.isnan(each.heading) and each.radius == 0 for each in mission.waypoints)


@pytest.mark.parametrize(
    ("commands", "reference", "message"),
    [
        ([GO], "Relative to terrain", "relative to the terrain"),
        ([GO], "Absolute (relative to mean sea level)", "does not give the home's"),
        ([GO, command("DO_ORBIT")], "Relative to home", "waypoint 1: DO_ORBIT is not a command that we fly"),
    ],
)
def test_a_cockpit_mission_that_cannot_be_flown_says_why(tmp_path, commands, reference, message):
    with pytest.raises(InputError, match=message):
        load_mission(cockpit(tmp_path, commands, reference=reference))
