import json

import pytest

from auv_bringup.tools.sending import see_through
from auv_core.errors import InputError
from support.files import write


def test_a_geographic_mission_is_flown_about_the_stacks_datum(composed, tmp_path):
    client = composed("pid", datum=[60.0, 5.0]).client
    path = write(tmp_path, "m.csv", "lat,lon,depth\n60.00002,5,20\n")
    mission = client.load_mission(path)
    assert mission.waypoints[0].position == pytest.approx((0, 2.23, -20), abs=0.01)
    notes = []
    assert see_through(client.follow(mission), path.name, wait=True, note=notes.append)
    assert notes == ["going to waypoint 1 of 1, 2 m left"]

    client.disarm()
    with pytest.raises(InputError, match=r"m\.csv: error \d+: "):
        see_through(client.follow(mission), path.name, wait=True, note=notes.append)


def test_a_plan_dives_where_the_vehicle_is_and_its_fence_binds(composed, tmp_path):
    rig = composed("pid", datum=[60.0, 5.0], start=[0.0, 3.0, -20.0], current=[0, 0, 0])
    positions = ([0, 0, -21], [60.0002, 5, -21])
    items = [{"type": "SimpleItem", "command": 16, "frame": 3, "params": [0, 0, 0, 0, *each]} for each in positions]
    corners = [[60, 4.99995], [60, 5.00005], [60.0003, 5.00005], [60.0003, 4.99995]]  # 2.8 m to each side
    fence = {"polygons": [{"inclusion": True, "polygon": corners}]}
    path = write(tmp_path, "m.plan", json.dumps({"mission": {"items": items}, "geoFence": fence}))
    mission = rig.client.load_mission(path)
    assert mission.waypoints[0].position == pytest.approx((0, 3, -21), abs=0.5)

    rig.change("simulator", current=[3, 0, 0])
    with pytest.raises(InputError, match=r"error 9: .* fence"):
        see_through(rig.client.follow(mission), path.name, wait=True, note=lambda _: None)
    assert rig.client.read_parameters("mission")["next_goal_fence"] == ""
