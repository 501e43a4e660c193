"""A real Gazebo as the plant, through its own thruster, hydrodynamics and odometry systems."""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from auv_core import frames
from auv_core.arrays import Array, Mask
from auv_core.errors import InputError
from auv_core.state import ATTITUDE, POSITION, RATE, VELOCITY
from auv_core.vehicle.underwater import Vehicle
from auv_sim.gazebo import world_files
from auv_sim.physics.plant import NO_PULL, Pull, level_states

PYTHON_VARIABLE = "AUV_GAZEBO_PYTHON"

_LOG_TAIL = 500  # characters of Gazebo's output that are shown when it fails
# Gazebo's odometry finds the twist by differences, which are wild at times. Beyond these limits it is not believed.
_MAX_TURN_PER_STEP = 0.3  # rad in one physics step, which is far more than any vehicle turns
_MAX_SPEED = 10  # of the vehicle's top speed


def worker_environment(python: str) -> dict[str, str]:
    """A sourced ROS has Gazebo's bindings on its search paths, for the Python that our environment was made from.

    To any other Python, such as conda's, the libraries on those paths are foreign.
    """
    environment = os.environ | {"GZ_IP": "127.0.0.1", "GZ_PARTITION": f"auv{os.getpid()}"}
    if Path(shutil.which(python) or python).resolve() != Path(sys.executable).resolve():
        environment.pop("LD_LIBRARY_PATH", None)
        environment.pop("PYTHONPATH", None)
    return environment


class _Worker:
    """The process that runs `worker.py` under Gazebo's own Python."""

    def __init__(self) -> None:
        python = os.environ.get(PYTHON_VARIABLE) or sys.executable
        script = Path(__file__).with_name("worker.py").read_text()
        self.folder = tempfile.TemporaryDirectory(prefix="auv")
        # DART warns at length of every full added-mass matrix, so its output is shown only on failure.
        self._log = Path(self.folder.name) / "gazebo.log"
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [python, "-c", script],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                bufsize=1,
                env=worker_environment(python),
                cwd=self.folder.name,
                start_new_session=True,
            )
        atexit.register(self._close)
        try:
            self._read_reply()
        except InputError as error:
            raise InputError(
                f"{error}. './run' installs Gazebo when given --sim gazebo; otherwise set "
                f"{PYTHON_VARIABLE} to a Python that has gz.sim, gz.transport and gz.msgs"
            ) from None

    def call(self, method: str, **arguments: Any) -> list[float]:
        """Call that method of the worker's `Gazebo`."""
        print(json.dumps([method, arguments]), file=self._process.stdin)
        return self._read_reply()

    def _read_reply(self) -> list[float]:
        assert self._process.stdout
        line = self._process.stdout.readline()
        if not line:
            raise InputError(f"Gazebo ended unexpectedly: {self._log.read_text(errors='replace')[-_LOG_TAIL:]}")
        reply = json.loads(line)
        if isinstance(reply, str):
            raise InputError(f"Gazebo: {reply}")
        return list(reply)

    def _close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self.folder.cleanup()


@cache
def _shared_worker() -> _Worker:
    """One serves episode after episode, as it takes a second to start."""
    return _Worker()


class GazeboPlant:
    """One vehicle. Placing or varying it loads a new world, so it then starts from rest."""

    def __init__(self, vehicle: Vehicle, count: int = 1) -> None:
        if count != 1:
            raise InputError("Gazebo simulates one vehicle at a time")
        self.state = level_states(1)
        self._nominal = vehicle
        self._vehicle = vehicle
        self._loaded = False
        self._worker = _shared_worker()

    def place(self, rows: Mask, state: Array) -> None:
        self.state[rows] = state
        self._loaded = False

    def vary(self, rows: Mask, mass: Array, added_mass: Array, drag: Array, buoyancy: Array) -> None:
        self._vehicle = world_files.varied(self._nominal, mass[0], added_mass[0], drag[0], buoyancy[0])
        self._loaded = False

    def step(self, thrust: Array, current: Array, dt: float, pull: Pull | None = None) -> None:
        if pull is not None and pull.force.any():
            raise InputError(NO_PULL)
        physics_step = world_files.physics_step(self._vehicle)
        if not self._loaded:
            self._load(physics_step)
        physics_steps = round(dt / physics_step)
        substep_thrust = _resample(self._vehicle.to_hardware(thrust[0]), physics_steps)
        state = self._worker.call(
            "step",
            thrust=substep_thrust.tolist(),
            current=current[0].tolist(),
            steps=physics_steps // len(substep_thrust),
        )
        self._repair_twist(state, dt, physics_step)
        self.state[0] = state

    def _repair_twist(self, state: list[float], dt: float, physics_step: float) -> None:
        """Replace a wild twist in the new `state` by the change of pose since the last one."""
        previous = self.state[0]
        attitude = frames.quat_at(state, ATTITUDE)
        if frames.norm(frames.vec_at(state, RATE)) > _MAX_TURN_PER_STEP / physics_step:
            # Gazebo's odometry counts a flip of the quaternion's sign as a whole turn.
            turned = frames.rotation_between(frames.quat_at(previous, ATTITUDE), attitude)
            frames.set_vec(state, RATE, frames.scale(turned, 1 / dt))
        if frames.norm(frames.vec_at(state, VELOCITY)) > _MAX_SPEED * self._vehicle.speed_scale:
            # It also counts being spawned as a movement from the origin.
            moved = frames.sub(frames.vec_at(state, POSITION), frames.vec_at(previous, POSITION))
            frames.set_vec(state, VELOCITY, frames.to_body(attitude, frames.scale(moved, 1 / dt)))

    def _load(self, physics_step: float) -> None:
        state = self.state[0]
        pose = [*frames.vec_at(state, POSITION), *frames.to_euler(frames.quat_at(state, ATTITUDE))]
        model = world_files.Model("auv", self._vehicle, pose)
        path = Path(self._worker.folder.name) / "world.sdf"
        path.write_text(world_files.world_sdf([model], interactive=False))
        self._worker.call(
            "load",
            world=str(path),
            physics_step=physics_step,
            odometry_topic=model.odometry_topic,
            current_topic=model.current_topic,
            thrust_topics=[model.thrust_topic(index) for index in range(self._vehicle.thrusters)],
        )
        self._loaded = True


def _resample(thrust: Array, physics_steps: int) -> Array:
    """Average substeps x thrusters into as many substeps as can each be a whole number of physics steps."""
    given = len(thrust)
    substeps = max(count for count in range(1, given + 1) if physics_steps % count == 0)
    return np.asarray(np.repeat(thrust, substeps, axis=0).reshape(substeps, given, -1).mean(axis=1))
