"""Traces a sudden, unexplained turn of the vehicle to one thruster, within a fraction of a second.

Whatever is wrong with thruster j, the motion that the commands do not explain lies along its own acceleration s_j:

    r = s_j f(t)

So the thruster whose s_j explains most of the recent r is the one to do without. Two thrusters opposite each other give
the same torque, and are told apart by the force. V and T are the vehicle's speed and time scales.
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.vehicle.underwater import Vehicle

_MEMORY = 0.5  # T
_NOISE = np.repeat([0.05, 0.2], 3)  # V and rad/T; the rates' is mostly the error of the model
_LEAST_EXPLAINED = 0.8  # of the square of r
_LEAST_IMPULSE = 0.04  # T at full thrust; the innovation of a step to full thrust peaks at 0.3


class JoltTracer:
    """`signatures` has the row s_j of each thruster, in the units of r."""

    def __init__(self, vehicle: Vehicle, signatures: Array, count: int) -> None:
        scaled = signatures / _NOISE
        size = np.linalg.norm(scaled, axis=1)
        self._directions = scaled / size[:, None]
        self._least_square = (_LEAST_IMPULSE * vehicle.time_scale * vehicle.max_thrust * size) ** 2
        self._resemblance = np.zeros((count, len(signatures)))  # the mean square of r along each direction
        self._total = np.zeros((count, 1))

    def add(self, r: Array, step: float) -> None:
        """Take each vehicle's r, `step` time scales after the last."""
        scaled = r / _NOISE
        weight = -math.expm1(-step / _MEMORY)
        self._resemblance += weight * ((scaled @ self._directions.T) ** 2 - self._resemblance)
        self._total += weight * ((scaled**2).sum(1, keepdims=True) - self._total)

    def culprits(self) -> Mask:
        """By vehicle and thruster. A vehicle has one at most."""
        is_best = self._resemblance == self._resemblance.max(1, keepdims=True)
        explains_it = self._resemblance > _LEAST_EXPLAINED * self._total
        return np.asarray(is_best & explains_it & (self._resemblance > self._least_square))
