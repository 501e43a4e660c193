"""The tasks for Gymnasium, as `auv/Waypoint-v0` and `auv/Port-v0`: one vehicle, or a batch."""

import math
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from auv_core.arrays import Array, Mask, Observations
from auv_core.errors import InputError
from auv_core.surface.vessel import Vessel
from auv_core.vehicle.loading import load_any_vehicle, load_vehicle
from auv_sim.port.protocol import load_port_protocol
from auv_sim.port.task import PortTask
from auv_sim.protocol import load_protocol
from auv_sim.tasks.episodes import Ending
from auv_sim.tasks.mission_task import MissionTask
from auv_sim.tasks.waypoint_task import WaypointTask

_HORIZON = 30  # steps of the last cost that a collision is charged, so that it is never a way out
_ALIVE = 1.0


class _Batch(VectorEnv[Observations, Array, Any]):
    def __init__(self, task: WaypointTask | PortTask, num_envs: int) -> None:
        self.task = task
        self.num_envs = num_envs
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.single_observation_space = Box(-np.inf, np.inf, self.task.observe().shape[1:], np.float32)
        self.single_action_space = Box(-1.0, 1.0, (self.task.actions,), np.float32)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        self.task.reset(int(self.np_random.integers(2**63)))
        return self.task.observe(), {}

    def step(self, actions: Array) -> tuple[Observations, Array, Mask, Mask, dict[str, Any]]:
        reward, ending = self.task.step(actions)
        observation, ended = self.task.observe(), ending != Ending.FLYING
        reward, terminated = self._judge(reward, ending)
        info: dict[str, Any] = {}
        if ended.any():
            final = {"is_success": ending == Ending.SUCCESS, "_is_success": ended}
            info = {"final_obs": observation, "_final_obs": ended, "final_info": final, "_final_info": ended}
            self.task.restart(ended)
            observation = self.task.observe()
        return observation, reward, terminated, ended & ~terminated, info

    def _judge(self, reward: Array, ending: Array) -> tuple[Array, Mask]:
        """The reward to give, and which episodes are terminated."""
        return reward, np.isin(ending, self.task.terminal)


class WaypointVectorEnv(_Batch):
    """`missions` trains on legs, corners and holds, as `auv train` does, in place of single goals."""

    def __init__(
        self,
        num_envs: int = 1,
        vehicle: str | Path = "rexrov2",
        protocol: str | Path = "paper",
        speed: float = math.inf,
        missions: bool = False,
        **options: Any,
    ) -> None:
        kind = MissionTask if missions else WaypointTask
        super().__init__(
            kind(load_vehicle(vehicle), load_protocol(protocol), num_envs, speed=speed, **options), num_envs
        )

    def _judge(self, reward: Array, ending: Array) -> tuple[Array, Mask]:
        """Arriving ends the episode but not the mission, so its value goes on: it is a truncation."""
        collided = ending == Ending.COLLISION
        return np.where(collided, _HORIZON * (np.minimum(reward, 0.0) - _ALIVE), reward), collided


class PortVectorEnv(_Batch):
    def __init__(
        self, num_envs: int = 1, vehicle: str | Path = "port-vessel", protocol: str | Path = "paper", **options: Any
    ) -> None:
        if not isinstance(vessel := load_any_vehicle(vehicle), Vessel):
            raise InputError(f"{vessel.name} is not a vessel")
        super().__init__(PortTask(vessel, load_port_protocol(protocol), num_envs, **options), num_envs)


class _Single(gymnasium.Env[Observations, Array]):
    def __init__(self, batch: _Batch) -> None:
        self._batch = batch
        self.observation_space = self._batch.single_observation_space
        self.action_space = self._batch.single_action_space
        self._next: Observations | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or self._next is None:
            self._next, _ = self._batch.reset(seed=int(self.np_random.integers(2**63)))
        observation, self._next = self._next[0], None
        return observation, {}

    def step(self, action: Array) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self._batch.step(np.asarray(action)[None])
        self._next = observation if info else None
        if info:
            observation, info = info["final_obs"], {"is_success": bool(info["final_info"]["is_success"][0])}
        return observation[0], float(reward[0]), bool(terminated[0]), bool(truncated[0]), info


class WaypointEnv(_Single):
    def __init__(self, **options: Any) -> None:
        super().__init__(WaypointVectorEnv(1, **options))


class PortEnv(_Single):
    def __init__(self, **options: Any) -> None:
        super().__init__(PortVectorEnv(1, **options))
