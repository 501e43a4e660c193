"""A machine that has never simulated."""

import os
import subprocess
import sys

import pytest

FIRST_FLIGHT = """
import sys
import numpy as np
from numba.core import event
from auv_core.vehicle.loading import load_vehicle
from auv_sim.scenes.factory import make_scene
from auv_sim.scenes.settings import SceneSettings

settings = SceneSettings(delay=0.1, dropout=0.1, stuck_thruster=1, pull=[5, 0, 0], start=[0, 0, -3])
scene = make_scene(load_vehicle("bluerov2-heavy"), settings)
with event.install_recorder("numba:compile") as compilations:
    scene.prepare(settings, {"mass"})()
    for _ in range(5):
        scene.step(np.ones((1, 8)))
        scene.measured
print(len(compilations.buffer))
"""


@pytest.mark.slow
def test_a_scene_compiles_before_it_flies_and_says_so_only_when_it_must(tmp_path):
    def fly():
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
        return subprocess.run([sys.executable, "-c", FIRST_FLIGHT], env=environment, capture_output=True, text=True)

    first, second = fly(), fly()
    assert first.stdout == "0\n" and first.stderr.count("Compiling the simulator") == 1
    assert second.stdout == "0\n" and second.stderr == ""
    smallest = min(tmp_path.rglob("*.nbc"), key=lambda path: path.stat().st_size)
    smallest.write_bytes(b"")  # as a loss of power leaves it
    third = fly()
    assert third.stdout == "0\n" and third.stderr.count("Compiling the simulator") == 1
