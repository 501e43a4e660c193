"""What each command and frame means, through QGC WPL files."""

import math

import numpy as np
import pytest

from auv_core.errors import InputError
from auv_core.missions import load_mission
from support.files import write

STEP = 11.1412  # m in a ten-thousandth of a degree of the WGS 84 meridian, at 60 degrees


def item(command, *params, north=None, altitude=0, frame=3):
    """`north` is in steps from 60 N 5 E."""
    position = (0, 0) if north is None else (60 + north / 1e4, 5)
    return (0, frame, command, *params, *[0] * (4 - len(params)), *position, altitude, 1)


def waypoint(north, altitude=-4, *params, frame=3):
    return item(16, *params, north=north, altitude=altitude, frame=frame)


HOME = waypoint(-2, 0, frame=0)


@pytest.fixture
def read(tmp_path):
    def read_items(*items, home=HOME, start=None):
        rows = enumerate([home, *items]) if home else enumerate(items, 1)
        lines = ["\t".join(map(str, (number, *row))) for number, row in rows]
        return load_mission(write(tmp_path, "m.waypoints", "\r\n".join(["QGC WPL 110", *lines])), start=start)

    return read_items


def track(mission):
    """Each waypoint as (steps north of the first, z)."""
    return [(round(each.position[1] / STEP, 3), each.position[2]) for each in mission.waypoints]


def compass(mission):
    return [(90 - math.degrees(each.heading)) % 360 for each in mission.waypoints]


@pytest.mark.parametrize("home", [waypoint(9, -0.3, frame=0), waypoint(9, -1), waypoint(-9e5, 584, frame=0), item(0)])
def test_row_0_is_always_the_home(read, home):
    mission = read(waypoint(0), waypoint(1), home=home)
    assert track(mission) == [(0, -4), (1, -4)] and mission.datum == (60, 5)
    assert mission.ignored == ["line 2: the home position"]


@pytest.mark.parametrize("surface", [-28, 0, 371.994])
def test_an_altitude_above_sea_level_counts_from_the_homes(read, surface):
    items = waypoint(0, surface - 5, frame=0), waypoint(1, -5), waypoint(1, round(surface, 2), frame=5)
    assert track(read(*items, home=waypoint(0, surface, frame=0))) == [(0, -5), (1, -5), (1, 0)]


@pytest.mark.parametrize(
    ("items", "rest"),
    [
        ([waypoint(1, 0)], [(1, 0)]),
        ([item(21)], [(0, 0)]),
        ([item(21, north=3, altitude=-9), waypoint(4)], [(3, -4), (3, 0), (4, -4)]),
        ([item(20, frame=2)], [(-2, 0)]),
        ([item(17, north=2, altitude=-6), item(2501)], [(2, -6)]),
        ([item(17, altitude=-6)], [(0, -6)]),
        ([waypoint(None, -7), waypoint(1)], [(0, -7), (1, -4)]),
        ([waypoint(1), item(179, 1), waypoint(2), item(20)], [(1, -4), (2, -4), (1, 0)]),
        ([item(179, north=5), item(20)], [(5, 0)]),
    ],
)
def test_navigation_commands_go_where_ardusub_goes(read, items, rest):
    assert track(read(waypoint(0), *items)) == [(0, -4), *rest]


def test_a_first_waypoint_with_no_position_is_where_the_vehicle_is(read):
    mission = read(waypoint(None, -3), waypoint(0), start=(7.0, 8.0, -0.2))
    np.testing.assert_allclose([each.position for each in mission.waypoints], [(7, 8, -3), (0, 0, -4)], atol=1e-6)
    assert mission.depends_on_start and not read(waypoint(0)).depends_on_start
    dip = read(item(19, 30, altitude=-3), item(21), start=(7.0, 8.0, -0.2))
    assert [each.position for each in dip.waypoints] == [(7, 8, -3), (7, 8, 0)] and dip.datum is None


def test_jumps_repeat_and_an_inner_loop_starts_afresh(read):
    mission = read(waypoint(0), waypoint(1), waypoint(2), item(177, 2, 1), item(177, 1, 1), waypoint(3))
    assert [north for north, _ in track(mission)] == [0, 1, 2, 1, 2, 0, 1, 2, 1, 2, 3]
    tagged = read(waypoint(0), item(600, 7), waypoint(1), item(203), waypoint(2), item(601, 7, 1))
    assert [north for north, _ in track(tagged)] == [0, 1, 2, 1, 2]
    assert tagged.ignored[1:] == ["line 6: command 203 (DO_DIGICAM_CONTROL)"]


def test_a_speed_of_any_type_lasts_until_a_positive_one_replaces_it(read):
    point = waypoint(0)
    mission = read(point, item(178, 1, 0.4), point, item(178, 1, -2), point, item(178, 2, 0.2), point)
    assert [each.speed for each in mission.waypoints] == [0, 0.4, 0.4, 0.2]


def test_a_yaw_command_applies_to_the_next_leg_or_delay_only(read):
    face_east, turn_left, wait = item(115, 90), item(115, 30, 0, -1, 1), item(93, 5)
    mission = read(face_east, waypoint(0), turn_left, wait, waypoint(1), item(115, 180))
    assert compass(mission) == pytest.approx([90, 60, math.nan, 180], nan_ok=True)
    assert track(mission) == [(0, -4), (0, -4), (1, -4), (1, -4)] and mission.waypoints[1].dwell == 5


def test_a_delay_holds_the_vehicle_and_a_condition_does_not(read):
    mission = read(waypoint(0, -4, 3), item(93, 4), item(112, 60), item(19, 5, altitude=-4), item(178, 1, 1))
    assert [each.dwell for each in mission.waypoints] == [7, 5]


def test_a_waypoints_own_radius_and_yaw_count_unless_they_are_cockpits_filler(read):
    mission = read(waypoint(0, -4, 0, 1, 0, 90), waypoint(1, -4, 0, 5, 0, 999))
    assert [each.radius for each in mission.waypoints] == [1, 0]
    assert compass(mission) == pytest.approx([90, math.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([item(18, 1, 0, 3, north=1, altitude=-6)], r"line 4: command 18 \(NAV_LOITER_TURNS\) is a circle"),
        ([waypoint(1, 2, frame=10)], "relative to the terrain"),
        ([waypoint(1, frame=1)], "not a global frame"),
        ([(0, 3, 16, 0, 0, 0, 0, "nan", 5, -4, 1)], "only one of a latitude and a longitude"),
        ([item(22, altitude=-2)], "ArduSub skips"),
        ([item(82, north=1, altitude=-2)], "ArduSub skips"),
        ([item(92, 1)], "another computer"),
        ([item(201, north=1)], "facing a point"),
        ([item(31010)], "command 31010 is not one that we fly"),
        ([item(17, altitude=-4), item(21)], "line 5: .* would never run"),
        ([item(177, 1, -1)], "repeats for ever"),
        ([item(177, 9, 1)], "goes to the number 9"),
        ([item(177, 2, 30000), item(177, 2, 30000)], "jumps make more than the limit"),
        ([item(93, -1, 12, 30)], "time of day"),
        ([item(115, 30, 0, 1, 1)], "absolute angle"),
        ([item(114, 5), item(178, 1, 0.2), waypoint(1)], "partway along a leg"),
        ([item(179, north=1, altitude=-3)], "off the surface"),
    ],
)
def test_what_moves_the_vehicle_and_is_not_flown_is_refused(read, items, message):
    with pytest.raises(InputError, match=message):
        read(waypoint(0), *items)


@pytest.mark.parametrize("home", [None, item(16, frame=0)])
@pytest.mark.parametrize(("last", "message"), [(item(20), "no home position"), (waypoint(1, frame=0), "sea level")])
def test_what_needs_a_home_is_refused_without_one(read, home, last, message):
    with pytest.raises(InputError, match=message):
        read(waypoint(0), last, home=home)
