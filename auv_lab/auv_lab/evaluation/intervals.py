"""Estimates with their 95% confidence intervals."""

import math

from auv_core.arrays import Array

_Z = 1.96  # 95% of a normal distribution lies within this many standard deviations of its mean
_PROPORTIONS = ("success", "collision")  # the measures that are 0 or 1 in each episode

Interval = tuple[float, float, float]  # the estimate, its lower bound and its upper bound


def mean_interval(values: Array) -> Interval:
    mean = float(values.mean())
    half_width = _Z * float(values.std()) / math.sqrt(max(len(values) - 1, 1))
    return mean, mean - half_width, mean + half_width


def wilson_interval(proportion: float, count: int) -> Interval:
    """Wilson's score interval. The normal interval of a proportion would shrink to nothing at 100%."""
    denominator = 1 + _Z**2 / count
    centre = (proportion + _Z**2 / (2 * count)) / denominator
    half_width = _Z * math.sqrt(proportion * (1 - proportion) / count + _Z**2 / (4 * count**2)) / denominator
    # Rounding must not take a bound outside 0 to 1, or past the estimate.
    low = min(proportion, max(0.0, centre - half_width))
    high = max(proportion, min(1.0, centre + half_width))
    return proportion, low, high


def intervals_of(episodes: dict[str, Array]) -> dict[str, Interval]:
    """For each measure of a trial's `per_episode`."""
    return {
        name: wilson_interval(float(values.mean()), len(values)) if name in _PROPORTIONS else mean_interval(values)
        for name, values in episodes.items()
    }


def bracketed(interval: Interval, format_spec: str = ".3g", factor: float = 1.0) -> str:
    """As "value [low, high]". A plus sign in `format_spec` is for the value alone."""
    value, low, high = (factor * number for number in interval)
    bound_spec = format_spec.lstrip("+")
    return f"{value:{format_spec}} [{low:{bound_spec}}, {high:{bound_spec}}]"
