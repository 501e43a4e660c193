"""A learning curve: how the training episodes went, in blocks of so many."""

from typing import Any

import numpy as np

from auv_core.arrays import Array
from auv_sim.tasks.episodes import Ending


class Curve:
    def __init__(self, vehicles: int, every: int) -> None:
        self.steps = self.episodes = 0
        self.points: list[dict[str, Any]] = []
        self._every = every
        self._returns = np.zeros(vehicles)
        self._block: list[tuple[bool, float]] = []

    def add(self, reward: Array, ending: Array) -> None:
        """One step of every vehicle."""
        self.steps += len(reward)
        self._returns += reward
        ended = ending != Ending.FLYING
        self._block += zip((ending[ended] == Ending.SUCCESS).tolist(), self._returns[ended].tolist(), strict=True)
        self._returns[ended] = 0.0
        self.episodes += int(ended.sum())
        while len(self._block) >= self._every:
            success, gained = np.mean(self._block[: self._every], axis=0).tolist()
            del self._block[: self._every]
            done = self.episodes - len(self._block)
            self.points.append({"episodes": done, "steps": self.steps, "success": success, "return": gained})

    def restore(self, points: list[dict[str, Any]]) -> None:
        """Go on from the last of these."""
        self.points = points
        if points:
            self.steps, self.episodes = points[-1]["steps"], points[-1]["episodes"]
