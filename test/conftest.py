import gc
import os
import sys
from pathlib import Path

os.environ |= {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_DOMAIN_ID": str(20 + os.getpid() % 80),
    "GZ_IP": "127.0.0.1",
    "GZ_PARTITION": f"test{os.getpid()}",
    "OPENBLAS_NUM_THREADS": "1",
}
os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)

import hypothesis
import pytest

from auv_core.vehicle.loading import load_vehicle
from auv_runtime.ros import transport

transport.declare_new_process()
pytest_plugins = ["support.composed", "support.apart"]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    lines = Path(__file__).with_name("exhaustive.txt").read_text().splitlines()
    endings = tuple(line for line in lines if line and not line.startswith("#"))
    for item in items:
        if item.name.endswith(endings):
            item.add_marker(pytest.mark.exhaustive)


def pytest_collection_finish():
    """With every test module imported, one garbage collection takes a third of a second.

    A test that plays the vehicle would send no odometry meanwhile, and the stack would rightly stop the thrusters.
    """
    gc.freeze()


@pytest.fixture(autouse=True)
def private_ros_home(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))


@pytest.fixture(scope="session")
def rexrov():
    return load_vehicle("rexrov2")


@pytest.fixture(scope="session")
def bluerov():
    return load_vehicle("bluerov2-heavy")
