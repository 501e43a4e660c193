import json
import math
import subprocess
import sys

import numpy as np
import pytest
import yaml

from auv_lab.reports.flight_log import read_log
from auv_lab.reports.flight_report import write_report
from support.files import HOVER, ROOT, auv, auv_json, sample, write

both_controllers = pytest.mark.parametrize("controller", ["sac", "pid"])
WITH_A_BROKEN_RECORDER = """
import runpy
from mcap.writer import Writer
def finish(_):
    raise RuntimeError("no last chunk")
Writer.finish = finish
runpy.run_module("auv_bringup", run_name="__main__")
"""


def completed(summary, controller):
    return (summary["reached"], summary["controller"], summary["fallbacks"]) == (summary["waypoints"], controller, 0)


def true_track(summary):
    """Rows of x, y, z and the tilt in degrees."""

    def position_and_tilt(odometry):
        p, q = odometry.pose.pose.position, odometry.pose.pose.orientation
        return [p.x, p.y, p.z, math.degrees(2 * math.asin(math.hypot(q.x, q.y)))]

    return read_log(ROOT / summary["recording"]).table("/ground_truth", position_and_tilt)[:, 1:]


def test_with_no_arguments_it_flies_the_example_and_leaves_a_picture(tmp_path):
    done = auv("fly", cwd=tmp_path)
    assert done.returncode == 0 and "Reached 6 of 6 waypoints with sac" in done.stdout
    assert "Outcome: completed" in done.stdout
    assert sorted(path.suffix for path in tmp_path.glob("runs/*/*")) == [".html", ".mcap", ".png"]


@both_controllers
@pytest.mark.slow
def test_uuv_simulators_example_mission(tmp_path, controller):
    mission = sample("uuv_example_waypoints.yaml")
    summary = auv_json("fly", mission, "--controller", controller, "--out", tmp_path)
    assert completed(summary, controller) and summary["waypoints"] == 11 and summary["mean_deviation"] < 0.2
    track, start = true_track(summary)[:, :3], 0
    for waypoint in yaml.safe_load(mission.read_text())["waypoints"]:  # judged again, from the recording
        start += np.flatnonzero(np.linalg.norm(track[start:] - waypoint["point"], axis=1) < 0.5)[0]


@both_controllers
@pytest.mark.slow
@pytest.mark.parametrize("plant", ["bluerov2-heavy", "bluerov2-heavy-light"])
def test_the_bluerov_flies_a_box_one_metre_deep_with_delay(tmp_path, controller, plant):
    options = ["--vehicle", "bluerov2-heavy", "--plant", plant, "--controller", controller, "--out", tmp_path, "--json"]
    if controller == "sac":  # facing along the track, the shipped policy is slower: see docs/results.md
        options += ["--heading", "free"]
    done = auv(
        "fly", sample("orca5_box_mission.txt"), *options, "--ros-args", "-p", "delay:=0.12", "-p", "cruise_speed:=0.4"
    )
    summary = json.loads(done.stdout)
    track = true_track(summary)
    assert completed(summary, controller) and summary["duration"] == pytest.approx(40 / 0.4, rel=0.15)
    assert track[:, 3].max() < 20 and track[:, 2].max() < -0.5 and summary["watt_hours"] > 0
    assert summary["max_tilt_deg"] == pytest.approx(track[:, 3].max(), abs=1)
    assert summary["final_depth"] == pytest.approx(-track[-1, 2], abs=0.1)
    assert summary["outcome"] == "completed" and summary["mean_deviation"] < summary["max_deviation"] < 1


def test_a_vehicle_with_no_policy_flies_on_pid_and_paper_pid_flies_too(tmp_path):
    mission = write(tmp_path, "m.csv", "x,y,depth\n8,0,9\n8,8,12\n")
    assert completed(auv_json("fly", mission, "--vehicle", HOVER, "--controller", "pid", "--out", tmp_path), "pid")
    assert completed(auv_json("fly", mission, "--controller", "paper-pid", "--out", tmp_path), "paper-pid")


@pytest.mark.slow
def test_a_mission_that_cannot_be_finished_fails(tmp_path):
    mission = write(tmp_path, "m.csv", "x,y,depth\n30,0,20\n")
    done = auv("fly", mission, "--controller", "pid", "--current", "-3", "0", "0", "--out", tmp_path, "--json")
    assert done.returncode == 1 and json.loads(done.stdout)["reached"] == 0
    assert json.loads(done.stdout)["outcome"] == "off_track" and "off the leg" in done.stderr


def test_a_mission_that_the_stack_gives_up_names_the_fault_and_is_flown_to_the_surface(tmp_path):
    mission = write(tmp_path, "m.csv", "x,y,depth\n20,0,3\n")
    options = ["--vehicle", "bluerov2-heavy", "--out", tmp_path, "--json", "--ros-args", "-p", "dive_timeout:=5"]
    done = auv("fly", mission, *options)
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["outcome"], summary["reached"]) == (1, "dive_timeout", 0)
    assert [fault["code"] for fault in summary["faults"]] == ["dive_timeout"]
    assert summary["final_depth"] < 0.35 and summary["max_deviation"] < 0.5


@pytest.mark.parametrize("vehicle", ["rexrov2", "port-vessel"])
def test_a_flight_whose_recording_fails_is_no_success(tmp_path, vehicle):
    mission = [write(tmp_path, "m.csv", "x,y,depth\n5,0,20\n")] if vehicle == "rexrov2" else []
    words = ["fly", *mission, "--vehicle", vehicle, "--out", tmp_path, "--json"]
    done = subprocess.run([sys.executable, "-c", WITH_A_BROKEN_RECORDER, *words], capture_output=True, text=True)
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["outcome"]) == (1, "completed")
    assert "no last chunk" in summary["recording_problem"] and "flight.mcap is incomplete" in done.stderr


def test_a_plans_fence_binds_the_flight(tmp_path):
    items = [{"type": "SimpleItem", "command": 16, "frame": 3, "params": [0, 0, 0, 0, 60.0002, 5, -21]}]
    corners = [[59.9999, 4.99995], [59.9999, 5.00005], [60.0003, 5.00005], [60.0003, 4.99995]]  # 2.8 m to each side
    fence = {"polygons": [{"inclusion": True, "polygon": corners}]}
    plan = write(tmp_path, "m.plan", json.dumps({"mission": {"items": items}, "geoFence": fence}))
    done = auv("fly", plan, "--datum", 60, 5, "--current", 3, 0, 0, "--controller", "pid", "--out", tmp_path, "--json")
    assert (done.returncode, json.loads(done.stdout)["outcome"]) == (1, "left_bounds")


def test_a_mission_may_begin_and_end_at_the_surface(tmp_path):
    mission = write(tmp_path, "m.csv", "x,y,depth\n2,0,0\n4,0,2\n6,0,0\n")
    summary = auv_json("fly", mission, "--vehicle", "bluerov2-heavy", "--out", tmp_path)
    assert completed(summary, "sac") and summary["final_depth"] < 0.35
    assert true_track(summary)[0, 2] == pytest.approx(-0.135)


def test_a_vessel_sails_to_its_ports_goal_and_is_drawn(tmp_path):
    summary = auv_json("fly", "--vehicle", "port-vessel", "--out", tmp_path)
    assert (summary["reached"], summary["controller"], summary["fallbacks"], summary["problem"]) == (1, "sac", 0, None)
    assert summary["outcome"] == "completed"
    assert (tmp_path / "flight.png").read_bytes().startswith(b"\x89PNG")
    assert "is a vessel's recording" in auv("report", summary["recording"]).stderr


def test_the_terminal_and_any_report_give_the_same_figures(tmp_path):
    mission = write(tmp_path, "m.csv", "x,y,depth\n3,0,2\n3,2,3\n")
    summary = auv_json("fly", mission, "--vehicle", "bluerov2-heavy", "--out", tmp_path)
    write_report(tmp_path / "flight.mcap", tmp_path / "later.html")
    figures = "{watt_hours:.2f} Wh", "{energy:.1f} s at one", "{mean_deviation:.2f} m mean, {max_deviation:.2f} m most"
    for page in ("flight.html", "later.html"):
        assert all(figure.format(**summary) in (tmp_path / page).read_text() for figure in figures)
