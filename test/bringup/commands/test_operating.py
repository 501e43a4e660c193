"""`auv up` in one process and the operator's commands in others, as in a terminal."""

import json
import signal
import subprocess
import time
import uuid
from contextlib import contextmanager

import psutil
import pytest

from support.files import AUV, auv, write

pytestmark = pytest.mark.realtime


@contextmanager
def auv_up(monkeypatch, *words, ros=()):
    namespace = f"t{uuid.uuid4().hex[:8]}"
    monkeypatch.setenv("AUV_NAMESPACE", namespace)
    with subprocess.Popen([*AUV, "up", *words, "--ros-args", "-r", f"__ns:=/{namespace}", *ros]) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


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
        (driver,) = psutil.Process(process.pid).children()
    assert process.returncode == 0 and not driver.is_running()
    with auv_up(monkeypatch, ros=["--params-file", str(saved)]):
        assert not status_when(lambda status: "pid_controller" in status["nodes"])["emergency_stop"]
        assert "kd: 2 -> 1" in auv("set", "pid", "kd", "1").stdout


def test_on_a_vehicle_it_waits_disarmed_on_pid_and_its_driver_does_not_outlive_it(monkeypatch, tmp_path):
    with auv_up(monkeypatch, "--sim", "none", "--vehicle", "bluerov2-heavy") as process:
        status = status_when(lambda status: "thruster_driver" in status["nodes"])
        assert "no usable odometry" in status["not_ready"] and status["nodes"]["supervisor"]["controller"] == "pid"
        assert "no usable odometry" in auv("arm").stderr
        assert (
            "needs the navigation filter's datum"
            in auv("send", write(tmp_path, "m.csv", "lat,lon,depth\n60,5,3")).stderr
        )
        (driver,) = psutil.Process(process.pid).children()
        process.kill()
        time.sleep(0.5)
        assert driver.status() != psutil.STATUS_ZOMBIE
        time.sleep(2.5)
        assert not driver.is_running() or driver.status() == psutil.STATUS_ZOMBIE
