"""The waypoint task with the action and the reward of Sola et al. 2022 (their equation 18)."""

import numpy as np

from auv_core.arrays import Array
from auv_core.guidance.reference import END
from auv_sim.tasks.episodes import Ending
from auv_sim.tasks.waypoint_task import Outcome, WaypointTask


class SolaTask(WaypointTask):
    """An action is each rotor's share of its top speed. As in their code, success is not terminal."""

    terminal = (Ending.COLLISION,)

    def step(self, action: Array) -> Outcome:
        before = self._seen_distance()
        self._fly(action * np.abs(action))
        distance, ending = self._seen_distance(), self._endings()
        reward = np.where(distance < before, 40.0 * np.exp(-distance / 20.0), -10.0)
        reward[ending == Ending.SUCCESS] = 500.0
        reward[ending == Ending.COLLISION] = -550.0
        return Outcome(reward, ending)

    def _seen_distance(self) -> Array:
        return np.asarray(np.linalg.norm(self.reference[:, END : END + 3] - self._filter.estimate[:, :3], axis=1))
