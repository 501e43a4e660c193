"""Random numbers addressed by episode, purpose and time.

A draw does not depend on the draws before it, so every controller meets the same goals, currents
and noise, whatever the batch size and however long its other episodes last.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import auv_sim.jit  # noqa: F401
from auv_core.arrays import Array, Mask
from auv_core.kernel import Row, Rows, jitable, kernel

Keys = NDArray[np.uint64]

EPISODE, LEG, CURRENT, SENSOR, ACTION, NAVIGATION, PORT = range(7)


@jitable
def _mix(x: np.uint64) -> np.uint64:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@jitable
def stream(key: np.uint64, purpose: int, when: int) -> np.uint64:
    return _mix(key + np.uint64(when * 8 + purpose + 1) * np.uint64(0x9E3779B97F4A7C15))


@jitable
def uniform(source: np.uint64, index: int, low: float, high: float) -> float:
    return low + (high - low) * float(stream(source, 0, index) >> np.uint64(11)) / 2.0**53


@jitable
def noise(source: np.uint64, index: int, low: float, high: float) -> tuple[float, float]:
    """Two Gaussian values, each with its own sigma from U(low, high), by Marsaglia's polar method."""
    bits = stream(source, 1, index)
    while True:
        x = float(bits & np.uint64(0xFFFFFF)) / 2.0**23 - 1.0
        y = float((bits >> np.uint64(24)) & np.uint64(0xFFFFFF)) / 2.0**23 - 1.0
        radius = x * x + y * y
        if 0.0 < radius < 1.0:
            break
        bits = stream(bits, 2, 0)
    factor = math.sqrt(-2.0 * math.log(radius) / radius)
    first = (float((bits >> np.uint64(48)) & np.uint64(0xFF)) + 0.5) / 256.0
    second = (float(bits >> np.uint64(56)) + 0.5) / 256.0
    return x * factor * (low + (high - low) * first), y * factor * (low + (high - low) * second)


def episode_keys(seed: int, episodes: NDArray[np.int64]) -> Keys:
    base = np.random.SeedSequence(seed).generate_state(1, np.uint64)
    numbers: Any = episodes.astype(np.uint64)
    return np.asarray(_mix(base[0] + _mix(numbers)))


class KeySource:
    """A seed's episodes, one after another."""

    def __init__(self, seed: int) -> None:
        self._seed, self._taken = seed, 0

    def take(self, rows: Mask) -> Keys:
        first, self._taken = self._taken, self._taken + int(rows.sum())
        return episode_keys(self._seed, np.arange(first, self._taken))


def uniforms(keys: Keys, purpose: int, width: int) -> Array:
    """For each key, `width` draws from U(0, 1)."""
    out = np.empty((len(keys), width))
    _uniforms(out, keys, purpose)
    return out


def between(span: tuple[float, float], share: Array) -> Array:
    return span[0] + (span[1] - span[0]) * share


@kernel(outputs=1, on_board=False)
def _uniforms(out: Rows, keys: Row, purpose: int) -> None:
    for i in range(len(out)):
        source = stream(keys[i], purpose, 0)
        for j in range(len(out[i])):
            out[i][j] = uniform(source, j, 0.0, 1.0)
