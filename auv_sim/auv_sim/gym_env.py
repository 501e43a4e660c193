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
from auv_core.surface.vessel import require_vessel
from auv_core.vehicle.loading import load_any_vehicle, load_vehicle
from auv_sim.port.protocol import load_port_protocol
from auv_sim.port.task import PortTask
from auv_sim.protocol import load_protocol
from auv_sim.tasks.episodes import Ending
from auv_sim.tasks.mission_task import MissionTask
from auv_sim.tasks.waypoint_task import WaypointTask

# Rewards are mostly negative, so ending an episode by a collision would be a way out of them unless it cost more.
_COLLISION_STEPS = 30  # a collision is charged its step's cost this many times over
_COLLISION_STEP_COST = 1.0  # added to that cost, so that a collision on a perfect step is not free

_SEED_LIMIT = 2**63  # a task's seed is drawn from the environment's generator, as a non-negative int64


class _TaskVectorEnv(VectorEnv[Observations, Array, Any]):
    """A batched task. An episode that ends is restarted within the same step."""

    def __init__(self, task: WaypointTask | PortTask, num_envs: int) -> None:
        self.task = task
        self.num_envs = num_envs
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.single_observation_space = Box(-np.inf, np.inf, self.task.observe().shape[1:], np.float32)
        self.single_action_space = Box(-1.0, 1.0, (self.task.action_size,), np.float32)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        self.task.reset(int(self.np_random.integers(_SEED_LIMIT)))
        return self.task.observe(), {}

    def step(self, actions: Array) -> tuple[Observations, Array, Mask, Mask, dict[str, Any]]:
        reward, ending = self.task.step(actions)
        observation = self.task.observe()
        ended = ending != Ending.RUNNING
        reward, terminated = self._reward_and_termination(reward, ending)
        info: dict[str, Any] = {}
        if ended.any():
            # In Gymnasium's vector infos, `_key` is the mask of the environments that have `key`.
            final = {"is_success": ending == Ending.SUCCESS, "_is_success": ended}
            info = {"final_obs": observation, "_final_obs": ended, "final_info": final, "_final_info": ended}
            self.task.restart(ended)
            observation = self.task.observe()
        truncated = ended & ~terminated
        return observation, reward, terminated, truncated, info

    def _reward_and_termination(self, reward: Array, ending: Array) -> tuple[Array, Mask]:
        """The reward to give, and which episodes are terminated."""
        return reward, np.isin(ending, self.task.terminal)


class WaypointVectorEnv(_TaskVectorEnv):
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
        task_class = MissionTask if missions else WaypointTask
        task = task_class(load_vehicle(vehicle), load_protocol(protocol), num_envs, speed=speed, **options)
        super().__init__(task, num_envs)

    def _reward_and_termination(self, reward: Array, ending: Array) -> tuple[Array, Mask]:
        """Arriving ends the episode but not the mission, so its value goes on: it is a truncation."""
        collided = ending == Ending.COLLISION
        collision_reward = _COLLISION_STEPS * (np.minimum(reward, 0.0) - _COLLISION_STEP_COST)
        return np.where(collided, collision_reward, reward), collided


class PortVectorEnv(_TaskVectorEnv):
    def __init__(
        self, num_envs: int = 1, vehicle: str | Path = "port-vessel", protocol: str | Path = "paper", **options: Any
    ) -> None:
        vessel = require_vessel(load_any_vehicle(vehicle))
        super().__init__(PortTask(vessel, load_port_protocol(protocol), num_envs, **options), num_envs)


class _SingleEnv(gymnasium.Env[Observations, Array]):
    """A vector environment of one vehicle."""

    def __init__(self, vector_env: _TaskVectorEnv) -> None:
        self._vector_env = vector_env
        self.observation_space = self._vector_env.single_observation_space
        self.action_space = self._vector_env.single_action_space
        # The first observation of an episode that the vector environment has begun and `reset` has yet to return.
        self._next_start: Observations | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or self._next_start is None:
            self._next_start, _ = self._vector_env.reset(seed=int(self.np_random.integers(_SEED_LIMIT)))
        observation = self._next_start[0]
        self._next_start = None
        return observation, {}

    def step(self, action: Array) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self._vector_env.step(np.asarray(action)[None])
        self._next_start = None
        if terminated[0] or truncated[0]:
            self._next_start = observation
            observation = info["final_obs"]
            info = {"is_success": bool(info["final_info"]["is_success"][0])}
        return observation[0], float(reward[0]), bool(terminated[0]), bool(truncated[0]), info


class WaypointEnv(_SingleEnv):
    def __init__(self, **options: Any) -> None:
        super().__init__(WaypointVectorEnv(1, **options))


class PortEnv(_SingleEnv):
    def __init__(self, **options: Any) -> None:
        super().__init__(PortVectorEnv(1, **options))
