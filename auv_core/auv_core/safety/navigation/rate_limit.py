"""Thins out odometry that comes faster than control needs it."""

import math


class RateLimit:
    """Passes the first stamp in each interval of 1 / `rate`. It goes by the stamps, so all nodes pass the same ones."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._passed = -math.inf

    def passes(self, stamp: float) -> bool:
        """A stamp that does not advance passes too, for the odometry gate to refuse by name."""
        is_too_soon = stamp > self._passed and math.floor(stamp * self._rate) <= self._passed * self._rate
        if not is_too_soon:
            self._passed = stamp
        return not is_too_soon
