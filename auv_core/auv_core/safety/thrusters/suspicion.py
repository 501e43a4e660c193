"""How much the recent motion looks like that of a vehicle with one failed thruster.

This is a generalised likelihood ratio on the innovations of `auv_core.estimation.actuation.thrust_response`. For each
thruster j, and for h = 1 (it works), 0 (it gives nothing) and -1 (it is reversed), least squares fits a gain g on each
axis:

    z = g (phi - (1 - h) s_j u_j)

z is the twist's innovation, u the thrust's, s_j the acceleration from one newton of thruster j, and phi the sum of
s_j u_j. The gains take up an error in the mass. A change of the current raises the ratio too, so it can only say which
thruster is worth testing. V and T are the vehicle's speed and time scales.
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask

MEMORY = 6.0  # T, of the sums
_CORRELATION_TIME = 0.25  # T; model errors are not white, so only one sample in this time counts as independent
_LEAST_NOISE = 0.02  # V and rad/T; no model is better than this, however good the sensors are
_PRIOR_SAMPLES = 2.0  # of that noise, which the sums are taken to start with
_GAIN_SPREAD = 0.3  # one standard deviation, about a gain of 1
_MIN_GAIN, _MAX_GAIN = 0.5, 3.0

_Z, _PHI, _U = slice(0, 6), slice(6, 12), slice(12, None)  # the columns of the sums


class ThrusterSuspicion:
    """`signatures` has the row s_j of each thruster, in the units of z."""

    def __init__(self, signatures: Array, count: int) -> None:
        self._signatures = signatures
        columns = _U.start + len(signatures)
        self._sums = np.zeros((count, columns, columns))  # of the products of the signals
        self._samples = np.zeros(count)
        self._unsummed: list[Array] = []
        self._unsummed_time = 0.0  # T
        self.fit()

    def clear(self, rows: Mask) -> None:
        self._sums[rows] = 0.0
        self._samples[rows] = 0.0
        for signals in self._unsummed:
            signals[rows] = 0.0

    def add(self, z: Array, phi: Array, u: Array, counted: Mask, step: float) -> None:
        """Take the signals of the vehicles that are `counted`, `step` time scales after the last."""
        weight = counted * min(1.0, step / _CORRELATION_TIME)
        self._unsummed.append(np.sqrt(weight)[:, None] * np.concatenate([z, phi, u], axis=1))
        self._unsummed_time += step
        self._samples += weight

    def fit(self) -> None:
        """Bring the results up to date with the signals. Each is by vehicle and thruster."""
        if self._unsummed:  # one matrix product for several samples is much quicker than one for each
            signals = np.stack(self._unsummed, axis=1)
            decay = math.exp(-self._unsummed_time / MEMORY)
            self._sums += signals.swapaxes(1, 2) @ signals
            self._sums *= decay
            self._samples *= decay
            self._unsummed, self._unsummed_time = [], 0.0
        works, dead, backwards = self._log_likelihood(1.0), self._log_likelihood(0.0), self._log_likelihood(-1.0)
        self.log_ratio = np.maximum(dead, backwards) - works
        self.looks_reversed = (backwards > dead) & (self.log_ratio > 0)

    def _log_likelihood(self, health: float) -> Array:
        """By vehicle and thruster, if that thruster has this h and the others work."""
        sums = self._sums
        squares = np.einsum("nii->ni", sums)
        z_z, phi_phi, u_u = squares[:, None, _Z], squares[:, None, _PHI], squares[:, _U, None]
        z_phi = np.einsum("nii->ni", sums[:, _Z, _PHI])[:, None]
        # x is the right side of the equation, without its gain.
        lost = (1 - health) * self._signatures
        z_x = z_phi - lost * sums[:, _U, _Z]
        x_x = phi_phi - 2 * lost * sums[:, _U, _PHI] + lost**2 * u_u

        samples = self._samples[:, None, None] + _PRIOR_SAMPLES
        z_z = z_z + samples * _LEAST_NOISE**2
        prior = (z_z - 2 * z_x + x_x) / samples / _GAIN_SPREAD**2
        gains = np.clip((z_x + prior) / (x_x + prior), _MIN_GAIN, _MAX_GAIN)
        residual = z_z - 2 * gains * z_x + gains**2 * x_x + prior * (gains - 1) ** 2
        return -0.5 * (samples * np.log(residual)).sum(-1)
