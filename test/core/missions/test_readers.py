import math

import pytest

from auv_core.errors import InputError
from auv_core.guidance.geofence import Geofence, OutOfBounds
from auv_core.guidance.route import MAX_WAYPOINTS
from auv_core.missions import load_mission
from support.files import sample, write

POINTS = [(1.5, 2.0, -10.0), (-3.25, 4.0, -12.5)]
CSV = "x,y,z\n1.5,2,-10\n-3.25,4,-12.5\n"


def points(path):
    return [waypoint.position for waypoint in load_mission(path).waypoints]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.csv", CSV),
        ("m.csv", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("m.csv", CSV.encode("utf-16")),
        ("m.csv", CSV.replace("-", "\N{MINUS SIGN}") + "# a note\n# 9,9,-9\n"),
        ("m.csv", "Relevé nord\n".encode("cp1252") + CSV.encode()),
        ("m.csv", "X;Y;Z\n1,5;2;-10\n;;\n-3,25;4;-12,5\n"),
        ("m.tsv", "Survey of x y z\n\nEast (m)\tNorth (m)\tDepth (m)\n1.5\t2\t10\n\n-3.25\t4\t12.5"),
        ("m.txt", "# x y z\n1.5  2   -10\n-3.25 4 -12.5 \n"),
        ("m.csv", 'depth, name, y, x\n10,"a, b",2,1.5\n12.5,c,4,-3.25,\n'),
        ("m.csv", "x,y,depth\n(m),m,m\n1.5,2,10\n-3.25,4,12.5\n"),
        ("m.csv", "x,y,z,name\n1.5,2,-10,Причал\n-3.25,4,-12.5,Северный буй\n".encode("cp1251")),
        ("m.yaml", "-\N{NO-BREAK SPACE}point:\N{NO-BREAK SPACE}[1.5, 2, -10]\n- point: [-3.25, 4, -12.5]\n---\n"),
        (
            "m.yaml",
            "/**:\n ros__parameters:\n  waypoints: {wp9: {point: [1.5, 2, -10]}, wp10: {point: [-3.25, 4, -12.5]}}",
        ),
        ("m.yaml", "waypoints:\n- point: [1.5, 2, -1e1]\n- Point: [-3.25, 4, -12.5]\n"),
        ("m.yaml", "- {point: [1.5, 2, -10], heading: 0, use_fixed_heading: False}\n- point: [-3.25, 4, -12.5]"),
        ("m.YML", "inertial_frame_id: world_ned\nwaypoints:\n- point: [2, 1.5, 10]\n- point: [4, -3.25, 12.5]\n"),
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, name, text):
    assert points(write(tmp_path, name, text)) == POINTS


def test_ned_and_enu_give_one_heading(tmp_path):
    entry = "waypoints: [{point: [0, 0, 0], heading: %r, use_fixed_heading: true}]"
    enu = load_mission(write(tmp_path, "a.yaml", entry % 0.3)).waypoints[0]
    ned = load_mission(write(tmp_path, "b.yaml", "inertial_frame_id: world_ned\n" + entry % (math.pi / 2 - 0.3)))
    assert ned.waypoints[0].heading == pytest.approx(enu.heading)


@pytest.mark.parametrize(
    ("frame", "yaws"), [("world", [0.5, 0.5, math.pi / 2 + 0.5]), ("world_ned", [math.pi / 2 - 0.5] * 2 + [-0.5])]
)
def test_a_heading_that_is_not_fixed_is_added_to_the_legs_direction(tmp_path, frame, yaws):
    legs = [("[5, 0, 0]", 0.5), ("[5, 0, 1]", 0.5), ("[5, 5, 1]", 0.5), ("[9, 5, 1]", 0)]
    entries = [f"- {{point: {point}, heading: {angle}, use_fixed_heading: false}}" for point, angle in legs]
    mission = load_mission(
        write(tmp_path, "m.yaml", "\n".join([f"inertial_frame_id: {frame}", "waypoints:", *entries]))
    )
    assert [waypoint.heading for waypoint in mission.waypoints] == pytest.approx([*yaws, math.nan], nan_ok=True)


def test_the_first_legs_direction_is_from_the_vehicle(tmp_path):
    path = write(tmp_path, "m.yaml", "- {point: [5, 0, -2], heading: 0.25, use_fixed_heading: false}")
    mission = load_mission(path, start=(5, -3, -2))
    assert mission.depends_on_start and mission.waypoints[0].heading == pytest.approx(math.pi / 2 + 0.25)


def test_a_row_of_units_applies_to_its_columns(tmp_path):
    (waypoint,) = load_mission(write(tmp_path, "m.csv", "x,y,depth_ft,heading\n-,ft,ft,deg\n1,10,10,90\n")).waypoints
    assert (*waypoint.position, waypoint.heading) == pytest.approx((1, 3.048, -3.048, 0))


def test_csv_columns_carry_units(tmp_path):
    text = "x,y,depth_ft,speed (kn),heading_deg,radius,dwell,note\n0,0,10,1,180,2,30,hi\n1,1,10,,,,,\n"
    mission = load_mission(write(tmp_path, "m.csv", text))
    first, second = mission.waypoints
    assert (first.position[2], *first[1:5]) == pytest.approx((-3.048, 0.51444, -math.pi / 2, 2, 30), rel=1e-4)
    assert second.speed == 0 and math.isnan(second.heading)
    assert mission.ignored == ["the column 'note'"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.csv", "", "is empty"),
        ("m.csv", b"\x00\x01\x02\xff" * 9, "is not a text file"),
        ("m.csv", "1,2,3\n", "has no header row"),
        ("m.csv", "x,y,z\n", "has no waypoints"),
        ("m.csv", "x,y,z\n1,2,deep\n", "line 2: z: 'deep' is not a number"),
        ("m.csv", "x,y,z\n#VALUE!,2,-3\n1,2,-3\n", "line 2: x: '#VALUE!' is not a number"),
        ("m.csv", "x,y,z\n1,2,nan\n", "line 2: z: 'nan' is not a number"),
        ("m.csv", "x,y,z\n1,5,2,0,-3,0\n", "line 2: has 6 values under 3 columns"),
        ("m.csv", "x;y;z\n1,500;2;-3\n", "'1,500' could be a decimal or thousands"),
        ("m.csv", "x,y,depth\n1,2,-3\n", "depth is positive down"),
        ("m.csv", "x,y,z,depth\n1,2,-3,3\n", "both z and depth"),
        ("m.csv", "x,y,altitude\n1,2,3\n", "altitude above the seabed"),
        ("m.csv", "x,y,z,heading\n1,2,-3,3\n", "name it one of heading_deg"),
        ("m.csv", "lat,lon,depth\n122,47,3\n", "no latitude and longitude"),
        ("m.yaml", "waypoints: [", "not valid YAML"),
        ("m.yaml", "waypoints: []", "has no waypoints"),
        ("m.yaml", "- point: [1, 2]", "waypoint 1: point: List should have at least 3"),
        ("m.yaml", "- {point: [1, 2, -3], max_forward_speed: -1}", "waypoint 1: the speed should be from 0"),
        ("m.yaml", "- {point: [1, 2, -3], heading: 90}", "looks like degrees"),
        ("m.yaml", "- {point: [1, 2, -3], sped: 1}", "sped: unknown key"),
        ("m.txt", "QGC WPL 110\n1 0 10 16 0 0 0 0 47 8 -5 1\n", "line 2: .* relative to the terrain"),
        ("m.txt", "QGC WPL 110\n1 0 3 5001 3 0 0 0 47 8 0 1\n", "belongs to a fence"),
        ("m.txt", "QGC WPL 120\n", "not version 110"),
        ("m.csv", "name,x,y,depth\na,1,2,3\nTotal,1,2,3\n", "line 3: is a spreadsheet's 'Total' row"),
        ("m.yaml", "waypoints:\n\t- point: [1, 2, -3]", "line 2: .*indented with a tab"),
        ("m.kml", "<kml/>", "is a KML file, which we do not read"),
        ("m.txt", '<?xml version="1.0"?><gpx/>', "is XML or HTML, which we do not read"),
        ("m.csv", b"PK\x03\x04\x14\x00", "is a ZIP archive, such as a workbook"),
        ("m.json", '{"type": "FeatureCollection"}', "is a GeoJSON file"),
        ("m.mission", '{"groundStation": "QGroundControl", "items": []}', "old .mission"),
        ("m.plan", "{", "not valid JSON"),
    ],
)
def test_a_bad_mission_gets_one_message_with_file_place_and_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        load_mission(write(tmp_path, name, text))


def test_the_waypoint_limit_is_exact(tmp_path):
    assert len(points(write(tmp_path, "m.csv", "x,y,z\n" + "1,2,-3\n" * MAX_WAYPOINTS))) == MAX_WAYPOINTS
    for name, text in (("m.csv", "x,y,z\n" + "1,2,-3\n" * 200_000), ("m.yaml", "- point: [1, 2, -3]\n" * 200_000)):
        with pytest.raises(InputError, match="more than the limit"):
            load_mission(write(tmp_path, name, text))


def test_real_files_from_other_projects(rexrov):
    assert len(points(sample("uuv_example_waypoints.yaml"))) == 11
    box = points(sample("orca5_box_mission.txt"))
    assert len(box) == 5 and box[2] == pytest.approx((12, -8, -1), abs=0.02)
    with pytest.raises(OutOfBounds, match=r"waypoint 1 .* above the surface"):
        Geofence(rexrov).check(load_mission(sample("qgroundcontrol_sample_with_survey.plan")).waypoints)


def test_a_heading_may_be_free(tmp_path):
    rows = "x,y,depth,heading_deg\n1,0,3,Free\n2,0,3,\n3,0,3,90\n"
    waypoints = load_mission(write(tmp_path, "m.csv", rows)).waypoints
    assert [(each.free_heading, math.isnan(each.heading)) for each in waypoints] == [
        (True, True),
        (False, True),
        (False, False),
    ]
