"""The waypoint task with the action and the reward of Sola et al. 2022 (their equation 18)."""

import numpy as np

from auv_core.arrays import Array
from auv_core.guidance.reference import ends_of
from auv_core.state import POSITION
from auv_sim.tasks.episodes import Ending
from auv_sim.tasks.waypoint_task import Outcome, WaypointTask

# These figures are the paper's.
_APPROACH_REWARD = 40.0  # for a step that comes nearer to the goal, times exp(-distance / _APPROACH_DISTANCE)
_APPROACH_DISTANCE = 20.0  # m
_RETREAT_REWARD = -10.0  # for any other step
_SUCCESS_REWARD = 500.0
_COLLISION_REWARD = -550.0


class SolaTask(WaypointTask):
    """An action is each rotor's speed as a fraction of its top speed. As in their code, success is not terminal."""

    terminal = (Ending.COLLISION,)

    def step(self, action: Array) -> Outcome:
        distance_before = self._measured_distance()
        self._run_period(action * np.abs(action))  # thrust goes with the square of the rotor speed
        distance = self._measured_distance()
        ending = self._endings()

        approach_reward = _APPROACH_REWARD * np.exp(-distance / _APPROACH_DISTANCE)
        reward = np.where(distance < distance_before, approach_reward, _RETREAT_REWARD)
        reward[ending == Ending.SUCCESS] = _SUCCESS_REWARD
        reward[ending == Ending.COLLISION] = _COLLISION_REWARD
        return Outcome(reward, ending)

    def _measured_distance(self) -> Array:
        """From where the policy sees itself to the goal."""
        position = self._loop.law_input[:, POSITION : POSITION + 3]
        return np.asarray(np.linalg.norm(ends_of(self.reference) - position, axis=1))
