"""Finds a thruster's test wave in the motion. It is a lock-in amplifier, written as weighted least squares.

On each axis, with z the twist's innovation and A cos(phase) the wave:

    z = A Re(G exp(i phase)) + b^T x + slow motion + noise

G is the phasor that is sought. x has what the other commands should have done, and b is known only roughly. The control
law answers a wave that moves the vehicle, so x then follows the wave too, and the error of G grows to allow for that.
The slow motion is a spline. A jump of the current is quicker than that, and can be several times the wave, so each
sample is weighted by how well the fit explains its neighbours.
"""

import math

import numpy as np

from auv_core.arrays import Array

_KNOT_SPACING = 0.8  # cycles; closer knots would take up a part of the wave
_SPLINE_SPREAD = 10.0  # V or rad/T; far more than any motion, so it only keeps the equations regular
LEAST_SAMPLES = 12  # fewer would say too little of the noise
_REWEIGHTINGS = 2  # a third changes little
_NEIGHBOURHOOD = 0.25  # cycles, one standard deviation, over which the size of the residual is averaged
_LEAST_NOISE = 0.004  # V or rad/T; no model is better than this, however good the sensors are
_WHITE_MARGIN = 1.3  # times the white noise's variance; a residual under this is chance
_CORRELATION = 0.25  # cycles; what is more than the white noise is smooth, and gives one new sample in this time
_MEDIAN_OF_SQUARE = 0.455  # of a normal variable, over its variance
_THIRD_DIFFERENCE_GAIN = 20.0  # on the variance of white noise

_WAVE_TERMS = 2  # the cosine and the sine, which come first among the regressors


def fit_wave(
    cycles: Array, amplitude: Array, z: Array, x: Array, b_mean: Array, b_spread: Array
) -> tuple[Array, Array]:
    """Each axis's complex G, and the variance of either of its parts. It needs `LEAST_SAMPLES` samples.

    `cycles` and `amplitude` have an entry for each sample. z is samples x axes, and x is samples x axes x terms.
    `b_mean` and `b_spread` are the mean and the standard deviation of each term's b, before the fit.
    """
    axes = z.shape[1]
    phase = 2 * math.pi * cycles
    wave = amplitude[:, None] * np.column_stack([np.cos(phase), -np.sin(phase)])
    spline = _spline_basis(cycles)
    shared = np.column_stack([wave, spline])
    regressors = np.concatenate([np.broadcast_to(shared, (axes, *shared.shape)), x.swapaxes(0, 1)], axis=2)
    target = (z - x @ b_mean).T[..., None]
    prior = np.diag(np.concatenate([np.zeros(_WAVE_TERMS), np.full(spline.shape[1], _SPLINE_SPREAD**-2), b_spread**-2]))

    variance = np.broadcast_to(_white_variance(target), target.shape)
    for reweighting in range(_REWEIGHTINGS + 1):
        weighted = (regressors / variance).swapaxes(1, 2)
        covariance = np.linalg.inv(weighted @ regressors + prior)
        fit = covariance @ (weighted @ target)
        if reweighting < _REWEIGHTINGS:
            variance = _noise_variance(cycles, target - regressors @ fit)
    return fit[:, 0, 0] + 1j * fit[:, 1, 0], (covariance[:, 0, 0] + covariance[:, 1, 1]) / 2


def _spline_basis(cycles: Array) -> Array:
    """Quadratic B-splines with evenly spaced knots, as samples x splines."""
    intervals = max(1, round((cycles[-1] - cycles[0]) / _KNOT_SPACING))
    position = (cycles - cycles[0]) / (cycles[-1] - cycles[0]) * intervals
    distance = np.abs(position[:, None] - (np.arange(intervals + 2) - 0.5))
    return np.where(distance < 0.5, 0.75 - distance**2, 0.5 * np.maximum(1.5 - distance, 0.0) ** 2)


def _white_variance(signal: Array) -> Array:
    """From the third differences, in which little is left of anything smooth. `signal` is axes x samples x 1."""
    typical_square = np.median(np.diff(signal, 3, axis=1) ** 2, axis=1, keepdims=True)
    return np.asarray(typical_square / (_MEDIAN_OF_SQUARE * _THIRD_DIFFERENCE_GAIN) + _LEAST_NOISE**2)


def _noise_variance(cycles: Array, residual: Array) -> Array:
    """The variance of the white noise that would mislead the fit as much as `residual` does, at each sample."""
    kernel = np.exp(-0.5 * ((cycles[:, None] - cycles) / _NEIGHBOURHOOD) ** 2)
    local_square = kernel / kernel.sum(1, keepdims=True) @ residual**2
    white = _white_variance(residual)
    correlated_samples = max(1.0, _CORRELATION * len(cycles) / (cycles[-1] - cycles[0]))
    return white + correlated_samples * np.maximum(local_square - _WHITE_MARGIN * white, 0.0)
