"""Weighs a thruster's measured gain g at its test wave: does it work, give nothing, or push the wrong way?

    g is near 1 if it works, near 0 if it is dead or stuck, and near -1 if it is reversed.

A working thruster's g is not known well, as its strength, the vehicle's mass and the loop's delay are not. So its
likelihood is averaged over a grid of sizes and phases.
"""

import math
from typing import NamedTuple

import numpy as np

from auv_core.arrays import Array

_WEAKEST, _STRONGEST = 0.45, 4.0  # the first is two thirds of its thrust, on a vehicle half as heavy again as its file
_SIZE_SPREAD = 0.45  # one standard deviation of the logarithm
_PHASE_SPREAD = math.radians(38)  # the same of the phase; it is 0.1 s of delay at the quickest wave
_MAX_PHASE = math.radians(98)
_LEAST_ERROR = 0.05  # of g; it stands for all that the fit leaves out
_GRID_BLUR = 0.1  # of each point's size; it fills the gaps between them
_DEGREES_OF_FREEDOM = 20  # of Student's t, as the error of g is itself an estimate

_SIZES, _PHASES = np.meshgrid(np.geomspace(_WEAKEST, _STRONGEST, 13), np.linspace(-_MAX_PHASE, _MAX_PHASE, 15))
_WORKING_GAINS = (_SIZES * np.exp(1j * _PHASES)).ravel()
_WEIGHTS = np.exp(-0.5 * ((np.log(_SIZES) / _SIZE_SPREAD) ** 2 + (_PHASES / _PHASE_SPREAD) ** 2)).ravel()
_WEIGHTS /= _WEIGHTS.sum()


class LogOdds(NamedTuple):
    """Of each hypothesis, against the likelier of the other two."""

    works: float
    no_response: float
    reversed: float


def weigh(gain: complex, error: float) -> LogOdds:
    """`error` is the standard error of either part of `gain`."""
    variance = error**2 + _LEAST_ERROR**2
    blurred = variance + np.abs(_GRID_BLUR * _WORKING_GAINS) ** 2
    works = math.log(_WEIGHTS @ _density(gain - _WORKING_GAINS, blurred))
    no_response = math.log(_density(np.array(gain), np.array(variance)))
    backwards = math.log(_WEIGHTS @ _density(gain + _WORKING_GAINS, blurred))
    return LogOdds(
        works - max(no_response, backwards), no_response - max(works, backwards), backwards - max(works, no_response)
    )


def _density(deviation: Array, variance: Array) -> Array:
    """Student's t in two dimensions, up to a constant factor."""
    distance = np.abs(deviation) ** 2 / variance
    return np.asarray((1 + distance / _DEGREES_OF_FREEDOM) ** -(_DEGREES_OF_FREEDOM / 2 + 1) / variance)
