"""A real Gazebo as the plant, through its own thruster, hydrodynamics and odometry systems."""

import atexit
import json
import os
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
from auv_core.state import ATTITUDE, POSITION, RATE, STATE_SIZE, VELOCITY
from auv_core.vehicle.underwater import Vehicle
from auv_sim.gazebo import world_files

PYTHON_VARIABLE = "AUV_GAZEBO_PYTHON"


class _Worker:
    def __init__(self) -> None:
        python = os.environ.get(PYTHON_VARIABLE) or sys.executable
        environment = os.environ | {"GZ_IP": "127.0.0.1", "GZ_PARTITION": f"auv{os.getpid()}"}
        if python != sys.executable:  # our libraries are not that Python's
            environment = {k: v for k, v in environment.items() if k not in ("LD_LIBRARY_PATH", "PYTHONPATH")}
        script = Path(__file__).with_name("worker.py").read_text()
        self.folder = tempfile.TemporaryDirectory(prefix="auv")
        # DART warns at length of every full added-mass matrix, so its output is shown only on failure.
        self._log = Path(self.folder.name) / "gazebo.log"
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [python, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True,
                bufsize=1, env=environment, cwd=self.folder.name, start_new_session=True,
            )  # fmt: skip
        atexit.register(self._end)
        try:
            self._reply()
        except InputError as error:
            raise InputError(
                f"{error}. './run' installs Gazebo when given --sim gazebo; otherwise set "
                f"{PYTHON_VARIABLE} to a Python that has gz.sim, gz.transport and gz.msgs"
            ) from None

    def ask(self, name: str, **arguments: Any) -> list[float]:
        print(json.dumps([name, arguments]), file=self._process.stdin)
        return self._reply()

    def _reply(self) -> list[float]:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise InputError(f"Gazebo ended unexpectedly: {self._log.read_text(errors='replace')[-500:]}")
        reply = json.loads(line)
        if isinstance(reply, str):
            raise InputError(f"Gazebo: {reply}")
        return list(reply)

    def _end(self) -> None:
        self._process.kill()
        self._process.communicate()
        self.folder.cleanup()


_worker = cache(_Worker)  # one serves episode after episode, as it takes a second to start


class GazeboPlant:
    """One vehicle. Placing or varying it loads a new world, so it then starts from rest."""

    def __init__(self, vehicle: Vehicle, count: int = 1) -> None:
        if count != 1:
            raise InputError("Gazebo simulates one vehicle at a time")
        self.state = np.zeros((1, STATE_SIZE))
        self.state[:, ATTITUDE + 3] = 1.0
        self._nominal = self._vehicle = vehicle
        self._loaded = False
        self._worker = _worker()

    def place(self, rows: Mask, state: Array) -> None:
        self.state[rows], self._loaded = state, False

    def vary(self, rows: Mask, mass: Array, added_mass: Array, drag: Array, buoyancy: Array) -> None:
        self._vehicle = world_files.varied(self._nominal, mass[0], added_mass[0], drag[0], buoyancy[0])
        self._loaded = False

    def step(self, thrust: Array, current: Array, dt: float) -> None:
        step = world_files.physics_step(self._vehicle)
        if not self._loaded:
            self._load(step)
        # The thrust's parts must be whole numbers of physics steps.
        total = round(dt / step)
        parts = max(n for n in range(1, thrust.shape[1] + 1) if total % n == 0)
        rows = np.repeat(thrust[0], parts, axis=0).reshape(parts, thrust.shape[1], -1).mean(1)
        state = self._worker.ask("step", thrust=rows.tolist(), current=current[0].tolist(), steps=total // parts)
        if frames.norm(frames.vec_at(state, RATE)) > 0.3 / step:
            # Gazebo's odometry counts a flip of the quaternion's sign as a whole turn.
            turned = frames.rotation_between(frames.quat_at(self.state[0], ATTITUDE), frames.quat_at(state, ATTITUDE))
            state[RATE:] = frames.scale(turned, 1 / dt)
        if frames.norm(frames.vec_at(state, VELOCITY)) > 10 * self._vehicle.speed_scale:
            # It also counts being spawned as a journey from the origin.
            moved = frames.sub(frames.vec_at(state, POSITION), frames.vec_at(self.state[0], POSITION))
            state[VELOCITY:RATE] = frames.to_body(frames.quat_at(state, ATTITUDE), frames.scale(moved, 1 / dt))
        self.state[0] = state

    def _load(self, step: float) -> None:
        pose = [*self.state[0, :3], *frames.to_euler(frames.quat_at(self.state[0], ATTITUDE))]
        model = world_files.Model("auv", self._vehicle, pose)
        path = Path(self._worker.folder.name) / "world.sdf"
        path.write_text(world_files.world_sdf([model], watched=False))
        thrusters = [model.thrust_topic(index) for index in range(self._vehicle.thrusters)]
        topics = {"odometry": model.odometry_topic, "current": model.current_topic, "thrusters": thrusters}
        self._worker.ask("load", world=str(path), step=step, **topics)
        self._loaded = True
