import json
import math

import numpy as np
import pytest
import yaml

from auv_lab.reports.flight_log import read_log
from support.files import HOVER, ROOT, auv, auv_json, edited_vehicle, sample, write

BOTH = pytest.mark.parametrize("controller", ["sac", "pid"])


def completed(flown, controller):
    return (flown["reached"], flown["controller"], flown["fallbacks"]) == (flown["waypoints"], controller, 0)


def truth(flown):
    def pose(odometry):
        p, q = odometry.pose.pose.position, odometry.pose.pose.orientation
        return [p.x, p.y, p.z, math.degrees(2 * math.asin(math.hypot(q.x, q.y)))]

    return read_log(ROOT / flown["recording"]).table("/ground_truth", pose)[:, 1:]


def test_with_no_arguments_it_flies_the_example_and_leaves_a_picture(tmp_path):
    done = auv("fly", cwd=tmp_path)
    assert done.returncode == 0 and "Reached 6 of 6 waypoints with sac" in done.stdout
    assert sorted(path.suffix for path in tmp_path.glob("runs/*/*")) == [".html", ".mcap", ".png"]


@BOTH
def test_uuv_simulators_example_mission(tmp_path, controller):
    mission = sample("uuv_example_waypoints.yaml")
    flown = auv_json("fly", mission, "--controller", controller, "--out", tmp_path)
    assert completed(flown, controller) and flown["waypoints"] == 11 and flown["mean_deviation"] < 0.2
    track, start = truth(flown)[:, :3], 0
    for waypoint in yaml.safe_load(mission.read_text())["waypoints"]:  # judged again, from the recording
        start += np.flatnonzero(np.linalg.norm(track[start:] - waypoint["point"], axis=1) < 0.5)[0]


@BOTH
@pytest.mark.parametrize("plant", ["bluerov2-heavy", "bluerov2-heavy-light"])
def test_the_bluerov_flies_a_box_one_metre_deep_with_delay(tmp_path, controller, plant):
    options = ["--vehicle", "bluerov2-heavy", "--plant", plant, "--controller", controller, "--out", tmp_path, "--json"]
    done = auv(
        "fly", sample("orca5_box_mission.txt"), *options, "--ros-args", "-p", "delay:=0.12", "-p", "cruise_speed:=0.4"
    )
    flown = json.loads(done.stdout)
    track = truth(flown)
    assert completed(flown, controller) and flown["duration"] == pytest.approx(48 / 0.4, rel=0.15)
    assert track[:, 3].max() < 20 and track[:, 2].max() < -0.5 and flown["watt_hours"] > 0


def test_a_vehicle_with_no_policy_flies_on_pid_and_paper_pid_flies_too(tmp_path):
    mission = write(tmp_path, "m.csv", "x,y,depth\n8,0,9\n8,8,12\n")
    assert completed(auv_json("fly", mission, "--vehicle", HOVER, "--controller", "pid", "--out", tmp_path), "pid")
    assert completed(auv_json("fly", mission, "--controller", "paper-pid", "--out", tmp_path), "paper-pid")


def test_a_mission_that_cannot_be_finished_fails(tmp_path):
    mission = write(tmp_path, "m.csv", "x,y,depth\n30,0,20\n")
    done = auv("fly", mission, "--controller", "pid", "--current", "-3", "0", "0", "--out", tmp_path, "--json")
    assert done.returncode == 1 and json.loads(done.stdout)["reached"] == 0
    assert "not getting to waypoint 1" in done.stderr


def test_bad_input_gets_one_line_before_anything_moves(tmp_path):
    cases = {
        "none.yaml: cannot be read": ["fly", "none.yaml"],
        "m.csv: waypoint 2 at (1, 1, 5) is above the surface": [
            "fly",
            write(tmp_path, "m.csv", "x,y,z\n0,0,-5\n1,1,5\n"),
        ],
        "vehicle.yaml: mass: Input should be greater than 0": ["fly", "--vehicle", edited_vehicle(tmp_path, mass=0)],
        "p.onnx: is not a usable ONNX model": ["fly", "--controller", write(tmp_path, "p.onnx", "text")],
        "controller 'lqr' is not": ["evaluate", "--controller", "lqr"],
        "has 8 thrusters": ["evaluate", "--plant", "bluerov2-heavy"],
        "it needs --vehicle": ["up", "--sim", "none"],
        "needs the parameter 'vehicle'": ["node", "supervisor"],
        "m.csv: is not a recording": ["report", "m.csv"],
    }
    for why, words in cases.items():
        done = auv(*words, cwd=tmp_path)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1) and why in done.stderr
    assert not (tmp_path / "runs").exists()


def test_a_vessel_sails_to_its_ports_goal_and_is_drawn(tmp_path):
    flown = auv_json("fly", "--vehicle", "port-vessel", "--out", tmp_path)
    assert (flown["reached"], flown["controller"], flown["fallbacks"], flown["problem"]) == (1, "sac", 0, None)
    assert (tmp_path / "flight.png").read_bytes().startswith(b"\x89PNG")
    assert "is a vessel's recording" in auv("report", flown["recording"]).stderr
