"""From a ranging sensor's scan, of any resolution, to the rays that a policy was trained on."""

import math
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from auv_core.arrays import Array
from auv_core.errors import InputError


@runtime_checkable
class ScanController(Protocol):
    """A law that steers by a ranging sensor: so many rays, evenly all round from the bow, that reach so far."""

    rays: int
    reach: float

    def see(self, ranges: Array) -> None:
        """Take the latest ranges, as vehicles x rays."""


_BLIND = 0.1  # the share of the rays that may have no reading


def rays_of(
    ranges: Sequence[float], first: float, step: float, limits: tuple[float, float], rays: int, reach: float
) -> Array:
    """The nearest reading about each ray. As REP 117 has it, +inf is no echo, -inf is too near and NaN is an error."""
    if not limits[1] >= 0.99 * reach:
        raise InputError(f"it reaches {limits[1]:g} m, and the policy needs {reach:g}")
    if not (math.isfinite(first) and 0 < abs(step) < math.pi):
        raise InputError("its angles are not usable")
    readings = np.asarray(ranges, dtype=float)
    sound = (readings >= max(limits[0], 1e-3)) | (readings == -math.inf)  # many drivers give 0 for an error
    nearest_ray = np.rint((first + step * np.flatnonzero(sound)) * rays / (2 * math.pi)).astype(int) % rays
    found = np.full(rays, math.inf)
    np.minimum.at(found, nearest_ray, np.clip(readings[sound], 0.0, reach))
    seen = np.flatnonzero(found < math.inf)
    if len(seen) < (1 - _BLIND) * rays:
        raise InputError(f"it has readings for {len(seen)} of the {rays} directions all round")
    return np.interp(np.arange(rays), seen, found[seen], period=rays)
