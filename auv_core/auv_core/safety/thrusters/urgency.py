"""Ranks the thrusters by how much each needs a test.

A thruster's urgency is the log-likelihood ratio from `suspicion`, raised or lowered by what else is known.
T is the vehicle's time scale.
"""

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.safety.thrusters.suspicion import MEMORY

THRESHOLD = 4.5  # that starts a test; lower finds a failure sooner, and tests more that work

# A dead thruster is soon driven to its limit, where its command no longer changes and nothing more can be seen. So a
# thruster that works hard needs less to be tested, unless it has been lately.
_HARD_WORK_BONUS = 2.0  # at full thrust
# Testing a spare thruster, one that the others can stand in for, costs little. So that needs less still.
_SPARE_BONUS, _SPARE_HARD_WORK_BONUS = 0.8, 4.0
# One that hardly turns the vehicle looks just like a current when it is dead, and is tested for hard work alone.
_HARD_WORK = 0.4  # of its limit
_WORK_SMOOTHING = 2.0  # T
# The ratio sees little of a steady push, so these are added for the signs of one.
_STUCK_BONUS, _IDLE_BONUS = 8.0, 4.0

_PASS_CREDIT = 3.0  # after a pass, the ratio must rise by this much more before the next test
# A pass is also a sign that the cause is outside, as a tether is. So for a while it takes more to test any other.
_SHARED_CREDIT = 2.0
_PASS_MEMORY = 15.0  # T
_PASS_VALIDITY = 60.0  # s
_RETEST_PERIOD = 20.0  # s after which a thruster that has failed is tested again


class Urgency:
    """Every array is by vehicle and thruster. `signatures` has each thruster's acceleration for one newton."""

    def __init__(self, signatures: Array, time_scale: float, count: int) -> None:
        per_thruster = (count, len(signatures))
        self.work = np.zeros(per_thruster)  # the thrust as a fraction of its limit, low-passed
        self._time_scale = time_scale
        pushing, turning = np.linalg.norm(signatures.reshape(-1, 2, 3), axis=2).T
        self._pushes_straight = pushing > turning
        self._credit = np.zeros(per_thruster)
        self._passes = np.zeros((count, 1))  # recent ones, of any thruster
        self._since_test = np.full(per_thruster, np.inf)  # s

    @property
    def untested(self) -> Mask:
        return self._since_test > _PASS_VALIDITY

    def advance(self, thrust_fraction: Array, step: float) -> None:
        """Let `step` time scales pass."""
        self._since_test += step * self._time_scale
        self._passes *= max(0.0, 1 - step / _PASS_MEMORY)
        self._credit *= max(0.0, 1 - step / MEMORY)
        self.work += min(1.0, step / _WORK_SMOOTHING) * (thrust_fraction - self.work)

    def note_tested(self, which: Mask | tuple[int, int]) -> None:
        self._since_test[which] = 0.0

    def note_pass(self, which: tuple[int, int], log_ratio: Array) -> None:
        row, _ = which
        self._passes[row] += 1
        self.give_credit(which, log_ratio)

    def give_credit(self, which: Mask | tuple[int, int], log_ratio: Array) -> None:
        """The suspicion that those are under now is not to start a test."""
        self._credit[which] = np.maximum(log_ratio[which], 0.0) + _PASS_CREDIT

    def rank(self, log_ratio: Array, failed: Mask, spare: Mask, looks_stuck: Mask, looks_idle: Mask) -> Array:
        untested, work = self.untested, np.abs(self.work)
        bonus = np.where(spare, _SPARE_BONUS + _SPARE_HARD_WORK_BONUS * work, _HARD_WORK_BONUS * work)
        credit = self._credit + _SHARED_CREDIT * self._passes
        urgency = log_ratio - credit + untested * (bonus + _IDLE_BONUS * looks_idle) + _STUCK_BONUS * looks_stuck
        overworked = untested & self._pushes_straight & (work > _HARD_WORK)
        urgency = np.where(overworked, np.maximum(urgency, THRESHOLD), urgency)
        return np.where(failed, (self._since_test > _RETEST_PERIOD) * THRESHOLD, urgency)
