"""`auv up` in one process and the operator's commands in others, as in a terminal."""

import signal
import subprocess
import time
import uuid
from contextlib import contextmanager

import psutil
import pytest
import yaml

from support.files import AUV, auv, auv_json, write

pytestmark = pytest.mark.realtime


@contextmanager
def stack(monkeypatch, *words, ros=()):
    monkeypatch.setenv("AUV_NAMESPACE", namespace := f"t{uuid.uuid4().hex[:8]}")
    with subprocess.Popen([*AUV, "up", *words, "--ros-args", "-r", f"__ns:=/{namespace}", *ros]) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def status_when(condition):
    for _ in range(15):
        if (done := auv("status", "--json")).returncode == 0 and condition(found := yaml.safe_load(done.stdout)):
            return found
    raise AssertionError(done)


def test_a_dive_from_the_command_line(monkeypatch, tmp_path):
    mission, saved = write(tmp_path, "m.csv", "x,y,depth\n6,0,18\n"), tmp_path / "tuned.yaml"
    with stack(monkeypatch, ros=["-p", "real_time_factor:=3"]) as process:
        assert not status_when(lambda found: not found["not_ready"])["armed"]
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
    with stack(monkeypatch, ros=["--params-file", str(saved)]):
        assert not status_when(lambda found: "pid_controller" in found["nodes"])["emergency_stop"]
        assert "kd: 2 -> 1" in auv("set", "pid", "kd", "1").stdout


def test_on_a_vehicle_it_waits_disarmed_on_pid_and_its_driver_does_not_outlive_it(monkeypatch, tmp_path):
    with stack(monkeypatch, "--sim", "none", "--vehicle", "bluerov2-heavy") as process:
        found = status_when(lambda found: "thruster_driver" in found["nodes"])
        assert "no usable odometry" in found["not_ready"] and found["nodes"]["supervisor"]["controller"] == "pid"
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


def test_the_latency_benchmark_runs_and_no_node_spins_or_swells():
    found = auv_json("bench", "latency", "--ticks", 50)
    assert found["stack"]["ticks"] > 40 and found["relay"]["ticks"] > 40
    assert all(node["cpu_percent"] < 10 and node["memory_mb"] < 150 for node in found["nodes"].values())
