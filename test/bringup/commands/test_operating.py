"""`auv up` in one process and the operator's commands in others, as in a terminal."""

import json
import os
import time
import uuid

import psutil
import pytest

from auv_core.vehicle.loading import load_vehicle
from support.auv_up import auv_up, children_of
from support.files import auv, wired_vehicle, write

pytestmark = pytest.mark.realtime


def status_when(condition):
    for _ in range(15):
        done = auv("status", "--json")
        if done.returncode == 0 and condition(json.loads(done.stdout)):
            return json.loads(done.stdout)
    raise AssertionError(done)


def test_a_dive_from_the_command_line(monkeypatch, tmp_path):
    mission, saved = write(tmp_path, "m.csv", "x,y,depth\n6,0,18\n"), tmp_path / "tuned.yaml"
    with auv_up(monkeypatch, ros=["-p", "real_time_factor:=3"]) as process:
        assert not status_when(lambda status: not status["not_ready"])["armed"]
        assert "error 3: the vehicle is not armed" in auv("send", mission).stderr
        assert auv("arm").returncode == 0
        assert auv("set", "simulator", "current", "[0, -0.2, 0]", "buoyancy", "-0.01").returncode == 0
        assert auv("set", "pid", "kd", "2").returncode == 0
        assert "kd: Input should be greater than 0" in auv("set", "pid", "kd", "-2").stderr
        assert "Reached all 1" in auv("send", mission, "--wait").stdout
        assert auv("save", saved).returncode == 0 and "File exists" in auv("save", saved).stderr
        assert auv("stop").returncode == 0 and "latched" in auv("arm").stderr
        children = children_of(process).values()
    assert process.returncode == 0 and not any(child.is_running() for child in children)
    with auv_up(monkeypatch, ros=["--params-file", str(saved)]):
        assert not status_when(lambda status: "pid_controller" in status["nodes"])["emergency_stop"]
        assert "kd: 2 -> 1" in auv("set", "pid", "kd", "1").stdout


def test_on_a_vehicle_it_waits_disarmed_on_pid_and_its_children_do_not_outlive_it(monkeypatch, tmp_path):
    with auv_up(monkeypatch, "--sim", "none", "--vehicle", "bluerov2-heavy") as process:
        status = status_when(lambda status: "thruster_driver" in status["nodes"])
        assert "no usable odometry" in status["not_ready"] and status["nodes"]["supervisor"]["controller"] == "pid"
        assert "no usable odometry" in auv("arm").stderr
        assert (
            "needs the navigation filter's datum"
            in auv("send", write(tmp_path, "m.csv", "lat,lon,depth\n60,5,3")).stderr
        )
        children = children_of(process)
        process.kill()
        time.sleep(0.5)
        assert children["thruster_driver"].status() != psutil.STATUS_ZOMBIE
        time.sleep(2.5)
        assert all(not child.is_running() or child.status() == psutil.STATUS_ZOMBIE for child in children.values())


def test_a_second_stack_is_refused_and_the_first_flies_on(monkeypatch):
    with auv_up(monkeypatch, "--mission", "example"):
        status_when(lambda status: status["armed"])
        second = auv("up", "--ros-args", "-r", f"__ns:=/{os.environ['AUV_NAMESPACE']}")
        assert second.returncode == 1 and "a stack is already running" in second.stderr
        status = status_when(lambda status: "going to waypoint" in status["nodes"]["mission"]["message"])
        assert status["armed"] and not status["last_fault"]


def test_a_bad_parameter_of_a_child_ends_the_stack():
    done = auv("up", "--ros-args", "-r", f"__ns:=/t{uuid.uuid4().hex[:8]}", "-p", "cruise_speed:=-1")
    assert done.returncode == 1 and "cruise_speed" in done.stderr and "mission could not run" in done.stderr


def test_a_huge_mission_does_not_hold_up_control(monkeypatch, tmp_path):
    rows = "".join(f"{10 + index % 2 * 10},{index / 100},20\n" for index in range(100_000))
    mission = write(tmp_path, "m.csv", "x,y,depth\n" + rows)
    with auv_up(monkeypatch, "--mission", str(mission)):
        status_when(lambda status: "of 100000" in status["nodes"]["mission"]["message"])
        assert "Flying 100000" in auv("send", mission).stdout
        status = status_when(lambda status: "of 100000" in status["nodes"]["mission"]["message"])
        assert status["armed"] and not status["last_fault"]


def test_commissioning_writes_a_copy_of_a_shipped_vehicle(monkeypatch, tmp_path):
    plant = wired_vehicle(tmp_path, {0: {"channel": 1, "invert": True}, 1: {"channel": 0}})
    options = ["--vehicle", "bluerov2-heavy", "--plant", str(plant)]
    with auv_up(monkeypatch, *options, ros=["-p", "real_time_factor:=3", "-p", "noise:=0.5"]):
        status_when(lambda status: not status["not_ready"])
        assert "needs --out" in auv("commission", "--write").stderr
        done = auv("commission", "--write", "--out", tmp_path / "mine.yaml")
        assert done.returncode == 1 and "give thruster 0 'channel: 1' and 'invert: true'" in done.stdout
        assert load_vehicle(tmp_path / "mine.yaml").wiring == load_vehicle(plant).wiring
        assert "commissioning failed" in auv("arm").stderr
        assert auv("arm", "--overrule-commissioning").returncode == 0
