"""Counter-based random numbers, addressed by episode, purpose and time.

Each episode has a key. A key, a purpose and a time give a stream, and a stream and an index give a number. No number
depends on those before it, so every controller meets the same goals, currents and noise, whatever the batch size and
however long its other episodes last.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import auv_sim.jit  # noqa: F401
from auv_core.arrays import Array, Mask
from auv_core.kernel import Row, Rows, jitable, kernel

Keys = NDArray[np.uint64]

# The purposes. Their values decide which episodes a seed gives, so they cannot change.
EPISODE, LEG, CURRENT, SENSOR, ACTION, NAVIGATION, PORT = range(7)
_MAX_PURPOSES = 8

# Within a stream, each kind of number has a purpose of its own.
_UNIFORM, _GAUSSIAN, _GAUSSIAN_RETRY = range(3)

_MAX_SAMPLES = 24  # a `Sampler` makes this many at once, to save calls; raising it changes none of them
_GOLDEN_GAMMA = 0x9E3779B97F4A7C15  # SplitMix64's increment: 2^64 over the golden ratio


@jitable
def _mix(x: np.uint64) -> np.uint64:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@jitable
def substream(key: np.uint64, purpose: int, counter: int) -> np.uint64:
    """A stream that is independent of every other purpose and counter. `key` may itself be a stream."""
    return _mix(key + np.uint64(counter * _MAX_PURPOSES + purpose + 1) * np.uint64(_GOLDEN_GAMMA))


@jitable
def stream_at(key: np.uint64, purpose: int, time: float) -> np.uint64:
    """The stream of a moment. It is counted in milliseconds, so that worlds with different steps agree on it."""
    return substream(key, purpose, round(time * 1000))


@jitable
def uniform(stream: np.uint64, index: int, low: float, high: float) -> float:
    top_53_bits = substream(stream, _UNIFORM, index) >> np.uint64(11)
    return low + (high - low) * float(top_53_bits) / 2.0**53


@jitable
def _bit_field(bits: np.uint64, first: int, width: int) -> float:
    return float((bits >> np.uint64(first)) & np.uint64((1 << width) - 1))


@jitable
def gaussian_pair(stream: np.uint64, index: int, low: float, high: float) -> tuple[float, float]:
    """Two Gaussian values by Marsaglia's polar method, each with its own sigma from U(low, high).

    One 64-bit word serves for all of it: 24 bits for each coordinate of the point, and 8 for each sigma.
    """
    bits = substream(stream, _GAUSSIAN, index)
    while True:
        x = _bit_field(bits, 0, 24) / 2.0**23 - 1.0
        y = _bit_field(bits, 24, 24) / 2.0**23 - 1.0
        radius_squared = x * x + y * y
        if 0.0 < radius_squared < 1.0:
            break
        bits = substream(bits, _GAUSSIAN_RETRY, 0)
    factor = math.sqrt(-2.0 * math.log(radius_squared) / radius_squared)
    x_sigma = low + (high - low) * ((_bit_field(bits, 48, 8) + 0.5) / 2.0**8)
    y_sigma = low + (high - low) * ((_bit_field(bits, 56, 8) + 0.5) / 2.0**8)
    return x * factor * x_sigma, y * factor * y_sigma


def episode_keys(seed: int, episodes: NDArray[np.int64]) -> Keys:
    """The keys of a seed's episodes with those numbers."""
    base = np.random.SeedSequence(seed).generate_state(1, np.uint64)
    numbers: Any = episodes.astype(np.uint64)
    return np.asarray(_mix(base[0] + _mix(numbers)))


class KeySource:
    """A seed's episodes, one after another."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._taken = 0

    def take(self, rows: Mask) -> Keys:
        """A new key for each of the chosen rows."""
        first = self._taken
        self._taken += int(rows.sum())
        return episode_keys(self._seed, np.arange(first, self._taken))


class Sampler:
    """Successive uniform samples for a batch of episodes, one value for each key.

    The order of the calls decides which episodes a seed gives, so a new sample goes after all the others.
    """

    def __init__(self, keys: Keys, purpose: int) -> None:
        samples = np.empty((_MAX_SAMPLES, len(keys)))
        _fill_uniform(samples, keys, purpose)
        self._samples = iter(samples)

    def unit(self) -> Array:
        """From U(0, 1)."""
        return next(self._samples)

    def units(self, width: int) -> Array:
        """`width` values from U(0, 1) for each key, as keys x width."""
        return np.column_stack([self.unit() for _ in range(width)])

    def between(self, span: tuple[float, float]) -> Array:
        low, high = span
        return low + (high - low) * self.unit()

    def chance(self, probability: float) -> Mask:
        return self.unit() < probability


@kernel(outputs=1, on_board=False)
def _fill_uniform(samples: Rows, keys: Row, purpose: int) -> None:
    for i in range(len(keys)):
        stream = substream(keys[i], purpose, 0)
        for index in range(len(samples)):
            samples[index, i] = uniform(stream, index, 0.0, 1.0)
