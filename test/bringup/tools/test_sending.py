import pytest

from auv_bringup.tools.sending import place_on_datum, send_mission
from auv_core.errors import InputError
from auv_core.missions import load_mission
from support.files import write


def test_a_geographic_mission_is_flown_about_the_stacks_datum(composed, tmp_path):
    client = composed("pid", datum=[60.0, 5.0]).client
    path = write(tmp_path, "m.csv", "lat,lon,depth\n60.00002,5,20\n")
    mission = place_on_datum(client, path, load_mission(path))
    assert mission.waypoints[0].position == pytest.approx((0, 2.23, -20), abs=0.01)
    notes = []
    assert send_mission(client, path, mission, wait=True, note=notes.append)
    assert notes == ["going to waypoint 1 of 1, 2 m left"]

    client.disarm()
    with pytest.raises(InputError, match=r"m\.csv: error \d+: "):
        send_mission(client, path, mission, wait=True, note=notes.append)
