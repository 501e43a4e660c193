"""A learning curve: the success rate and the mean return of each block of training episodes."""

from typing import Any

import numpy as np

from auv_core.arrays import Array
from auv_sim.tasks.episodes import Ending

CurvePoint = dict[str, Any]  # An entry of curve.json: episodes, steps, success and return.


class LearningCurve:
    def __init__(self, vehicles: int, episodes_per_point: int) -> None:
        self.steps = 0
        self.episodes = 0
        self.points: list[CurvePoint] = []
        self._episodes_per_point = episodes_per_point
        self._running_returns = np.zeros(vehicles)
        self._pending: list[tuple[bool, float]] = []  # The success and return of episodes that are in no point yet.

    def add(self, reward: Array, ending: Array) -> None:
        """Count one step of every vehicle."""
        self.steps += len(reward)
        self._running_returns += reward
        done = ending != Ending.RUNNING
        succeeded = ending[done] == Ending.SUCCESS
        self._pending += zip(succeeded.tolist(), self._running_returns[done].tolist(), strict=True)
        self._running_returns[done] = 0.0
        self.episodes += int(done.sum())
        while len(self._pending) >= self._episodes_per_point:
            self._add_point()

    def restore(self, points: list[CurvePoint]) -> None:
        """Carry on from the last of `points`."""
        self.points = points
        if points:
            self.steps = points[-1]["steps"]
            self.episodes = points[-1]["episodes"]

    def _add_point(self) -> None:
        success_rate, mean_return = np.mean(self._pending[: self._episodes_per_point], axis=0).tolist()
        del self._pending[: self._episodes_per_point]
        episodes = self.episodes - len(self._pending)
        self.points.append({"episodes": episodes, "steps": self.steps, "success": success_rate, "return": mean_return})
