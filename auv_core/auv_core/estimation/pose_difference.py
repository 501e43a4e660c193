"""Stands in for a twist that was not measured, where a signal is needed that owes nothing to the vehicle's model."""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.frames import quat_at, rotation_between, scale, set_vec, sub, to_body, vec_at
from auv_core.kernel import Rows, kernel
from auv_core.state import ATTITUDE, POSITION, RATE, STATE_SIZE, VELOCITY

_ELAPSED = VELOCITY  # a row of memory has the last pose, and then the seconds since it


class PoseDifference:
    def __init__(self, count: int) -> None:
        self.in_use = np.zeros((count, STATE_SIZE - VELOCITY), dtype=bool)  # by axis, at the latest odometry
        self._memory = np.full((count, _ELAPSED + 1), np.nan)

    def restart(self, rows: Mask) -> None:
        self._memory[rows] = np.nan

    def twist(self, measured: Array, dt: float) -> Array:
        """The measured twist, or else the mean since the last pose. It is NaN for odometry that was lost."""
        was_heard = ~np.isnan(measured[:, POSITION, None])
        np.copyto(self.in_use, np.isnan(measured[:, VELOCITY:STATE_SIZE]), where=was_heard)
        twist = np.full(self.in_use.shape, np.nan)
        _fill(twist, self._memory, measured, dt)
        return twist


@kernel(outputs=2)
def _fill(twists: Rows, memories: Rows, measurements: Rows, dt: float) -> None:
    for i in range(len(twists)):
        memory, measured = memories[i], measurements[i]
        memory[_ELAPSED] += dt
        if math.isnan(measured[POSITION]):
            continue
        q, velocity, rate = quat_at(measured, ATTITUDE), vec_at(measured, VELOCITY), vec_at(measured, RATE)
        if math.isnan(velocity[0]):
            travel = sub(vec_at(measured, POSITION), vec_at(memory, POSITION))
            velocity = scale(to_body(q, travel), 1 / memory[_ELAPSED])
        if math.isnan(rate[0]) and not math.isnan(memory[_ELAPSED]):
            rate = scale(rotation_between(quat_at(memory, ATTITUDE), q), 1 / memory[_ELAPSED])
        set_vec(twists[i], 0, velocity)
        set_vec(twists[i], RATE - VELOCITY, rate)
        for column in range(_ELAPSED):
            memory[column] = measured[column]
        memory[_ELAPSED] = 0.0
