"""Estimates with their 95% bounds."""

import math

from auv_core.arrays import Array

_Z = 1.96
_RATES = ("success", "collision")

Interval = tuple[float, float, float]  # the estimate, and its bounds


def mean_interval(values: Array) -> Interval:
    mean, half = float(values.mean()), _Z * float(values.std()) / math.sqrt(max(len(values) - 1, 1))
    return mean, mean - half, mean + half


def wilson_interval(share: float, count: int) -> Interval:
    """For a share, where the normal interval would shrink to nothing at 100%."""
    centre = (share + _Z**2 / (2 * count)) / (1 + _Z**2 / count)
    half = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2)) / (1 + _Z**2 / count)
    return share, min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half))


def intervals_of(episodes: dict[str, Array]) -> dict[str, Interval]:
    """For each measure of a trial's `per_episode`."""
    return {
        name: wilson_interval(float(values.mean()), len(values)) if name in _RATES else mean_interval(values)
        for name, values in episodes.items()
    }


def bracketed(interval: Interval, shape: str = ".3g", factor: float = 1.0) -> str:
    value, low, high = (factor * each for each in interval)
    plain = shape.lstrip("+")
    return f"{value:{shape}} [{low:{plain}}, {high:{plain}}]"
