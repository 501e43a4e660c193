"""Notices odometry that arrives later and later."""

import math

from auv_core.estimation.odometry import OdometrySample


class LatencyMonitor:
    """How much later than usual odometry arrives, with no need for the two clocks to agree."""

    _DRIFT = 1e-3  # s/s by which the clocks may part

    def __init__(self) -> None:
        self._usual = math.inf

    def forget(self) -> None:
        self._usual = math.inf

    def lag(self, fix: OdometrySample, received: float) -> float:
        offset = received - fix.stamp
        self._usual = min(self._usual + self._DRIFT * fix.dt, offset) if fix.dt else offset
        return offset - self._usual
