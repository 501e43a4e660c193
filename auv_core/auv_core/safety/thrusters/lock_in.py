"""A lock-in amplifier: the amplitude and the phase of a known wave in a noisy signal."""

import math

import numpy as np

from auv_core.arrays import Array, Mask

_TERMS = 5  # the cosine and the sine of the phase, 1, the phase and its square
_CONSTANT = 2  # the index of the term 1, whose sum of squares counts the samples
_LEAST_SPARE_SAMPLES = 5  # fewer would say too little of the noise
_RECENT_SAMPLES = 8  # about half a cycle, at the usual odometry rates
_CALM = 0.35  # of the mean square; a steady wave's recent mean square stays above this


class LockIn:
    """Fits a sine wave and a parabola to each vehicle's signal, by least squares. The parabola takes up slow motion."""

    def __init__(self, count: int) -> None:
        self._sums = np.zeros((count, _TERMS + 1, _TERMS + 1))  # of the products of the terms and the signal
        self._recent_square = np.zeros(count)  # of the signal, low-passed

    def clear(self, rows: Mask | int) -> None:
        self._sums[rows] = 0.0
        self._recent_square[rows] = 0.0

    def add(self, signal: Array, amplitude: Array, phase: Array, rows: Mask) -> None:
        amplitude, phase = amplitude[rows], phase[rows]
        terms = np.column_stack(
            [amplitude * np.cos(phase), amplitude * np.sin(phase), np.ones(len(phase)), phase, phase**2, signal[rows]]
        )
        self._sums[rows] += terms[:, :, None] * terms[:, None, :]
        self._recent_square[rows] += (signal[rows] ** 2 - self._recent_square[rows]) / _RECENT_SAMPLES

    def has_calmed(self, row: int) -> bool:
        """Whether the signal has of late been far smaller than it was before."""
        sums = self._sums[row]
        return bool(self._recent_square[row] * sums[_CONSTANT, _CONSTANT] < _CALM * sums[-1, -1])

    def read(self, row: int) -> tuple[complex, float]:
        """The wave's phasor for each unit of amplitude, and its standard error: infinite with too few samples."""
        sums = self._sums[row]
        normal_matrix, moments, signal_squared = sums[:-1, :-1], sums[:-1, -1], sums[-1, -1]
        samples = normal_matrix[_CONSTANT, _CONSTANT]
        if samples < _TERMS + _LEAST_SPARE_SAMPLES:
            return 0j, math.inf
        inverse = np.linalg.pinv(normal_matrix, hermitian=True)
        fit = inverse @ moments
        noise = max(signal_squared - fit @ moments, 0.0) / (samples - _TERMS)
        return complex(fit[0], -fit[1]), math.sqrt(noise * (inverse[0, 0] + inverse[1, 1]) / 2)
