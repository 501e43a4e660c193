"""From a ranging sensor's scan, of any resolution, to the rays that a policy was trained on."""

import math
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from auv_core.arrays import Array
from auv_core.errors import InputError

_MIN_RANGE_FRACTION = 0.99  # of the policy's range, that the sensor must reach; under 1 to allow for rounding
_MIN_READING = 1e-3  # m; many drivers report an error as a range of 0
_MAX_BLIND_FRACTION = 0.1  # of the rays; a few gaps are interpolated, but more could hide an obstacle


@runtime_checkable
class ScanController(Protocol):
    """A control law that steers by a ranging sensor."""

    rays: int  # evenly spaced all round, anticlockwise from the bow
    reach: float  # m; the longest range that it uses

    def set_ranges(self, ranges: Array) -> None:
        """Take the latest ranges in metres, as vehicles x rays."""


def scan_to_rays(
    ranges: Sequence[float], first: float, step: float, limits: tuple[float, float], rays: int, reach: float
) -> Array:
    """The range along each of `rays` rays, up to `reach` metres: the least of the readings that are nearest to it.

    The scan is as in a LaserScan: `first` is its angle_min, `step` its angle_increment, and `limits` its range_min and
    range_max. As REP 117 defines, +inf is no echo, -inf is too near to measure and NaN is an error.
    """
    range_min, range_max = limits
    if math.isnan(range_max) or range_max < _MIN_RANGE_FRACTION * reach:
        raise InputError(f"it reaches {range_max:g} m, and the policy needs {reach:g}")
    if not (math.isfinite(first) and 0 < abs(step) < math.pi):
        raise InputError("its angles are not usable")

    readings = np.asarray(ranges, dtype=float)
    valid = (readings >= max(range_min, _MIN_READING)) | (readings == -math.inf)
    angles = first + step * np.flatnonzero(valid)
    nearest_ray = np.rint(angles * rays / (2 * math.pi)).astype(int) % rays
    least = np.full(rays, math.inf)
    np.minimum.at(least, nearest_ray, np.clip(readings[valid], 0.0, reach))

    covered = np.flatnonzero(least < math.inf)
    if len(covered) < (1 - _MAX_BLIND_FRACTION) * rays:
        raise InputError(f"it has readings for {len(covered)} of the {rays} directions all round")
    return np.interp(np.arange(rays), covered, least[covered], period=rays)
