"""Notices odometry that arrives later and later."""

import math

from auv_core.estimation.odometry import OdometrySample

_MAX_CLOCK_DRIFT = 1e-3  # s/s by which two clocks may part without it counting as lag; ten times a poor crystal's


class LatencyMonitor:
    """Compares each odometry's delay with the shortest seen, so the sender's clock need not agree with ours."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._least_offset = math.inf

    def added_latency(self, sample: OdometrySample, received_at: float) -> float:
        """How much later than usual it arrived, in seconds."""
        offset = received_at - sample.stamp
        if sample.dt > 0:
            self._least_offset = min(self._least_offset + _MAX_CLOCK_DRIFT * sample.dt, offset)
        else:
            self._least_offset = offset
        return offset - self._least_offset
