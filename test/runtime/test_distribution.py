import os
import subprocess
import sys

import pytest

from auv_core.errors import InputError
from auv_runtime.distribution import require_supported_ros
from support.files import AUV, ROOT

REFUSAL = "ROS Humble is sourced, and the stack needs ROS 2 Jazzy or later"


@pytest.mark.parametrize(
    "command",
    [
        [ROOT / "run", "fly"],
        [*AUV, "fly"],
        [*AUV, "node", "supervisor"],
        [sys.executable, "-c", "import auv_runtime.nodes.supervisor"],
        [sys.executable, "-c", "import auv_pid_baseline.node"],
    ],
)
def test_humble_is_refused_before_anything_is_installed_or_started(command, tmp_path):
    environment = os.environ | {"ROS_DISTRO": "humble", "ROS_VERSION": "2", "AUV_VENV": str(tmp_path / "venv")}
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and REFUSAL in done.stderr.splitlines()[-1]
    assert ("Traceback" in done.stderr) == ("-c" in command)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "version"), [("foxy", "2"), ("iron", "2"), ("noetic", "1")])
def test_other_old_releases_are_refused_by_name(name, version, monkeypatch, tmp_path):
    monkeypatch.setenv("ROS_DISTRO", name)
    monkeypatch.setenv("ROS_VERSION", version)
    monkeypatch.setenv("AUV_VENV", str(tmp_path))
    with pytest.raises(InputError, match=name.title()) as error:
        require_supported_ros()
    assert subprocess.run([ROOT / "run", "fly"], capture_output=True, text=True).stderr == f"run: {error.value}\n"


@pytest.mark.parametrize("name", ["", "jazzy", "kilted", "rolling"])
def test_jazzy_and_later_are_accepted(name, monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", name)
    require_supported_ros()
