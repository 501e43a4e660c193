import sys
from pathlib import Path

from auv_sim.gazebo.plant import worker_environment

SOURCED = {
    "PYTHONPATH": "/opt/ros/jazzy/opt/gz_sim_vendor/lib/python",
    "LD_LIBRARY_PATH": "/opt/ros/jazzy/opt/gz_sim_vendor/lib",
}


def test_only_the_python_that_ros_is_for_gets_the_paths_of_ros(monkeypatch, tmp_path):
    for name, value in SOURCED.items():
        monkeypatch.setenv(name, value)
    system_python = str(Path(sys.executable).resolve())  # the one that this virtual environment was made from
    assert worker_environment(system_python).items() >= SOURCED.items()
    assert not worker_environment(str(tmp_path / "conda/bin/python")).keys() & SOURCED.keys()
