"""Rates and averages for diagnostics."""

import time


class Meter:
    """Counts values between two readings."""

    def __init__(self) -> None:
        self._since = time.monotonic()
        self._count, self._sum, self._most = 0, 0.0, 0.0

    def add(self, value: float = 0.0) -> None:
        self._count, self._sum, self._most = self._count + 1, self._sum + value, max(self._most, value)

    def read(self) -> tuple[float, float, float]:
        """The rate in hertz of wall time, the mean and the maximum; then it starts again."""
        now = time.monotonic()
        reading = (self._count / max(now - self._since, 1e-3), self._sum / max(self._count, 1), self._most)
        self._since, self._count, self._sum, self._most = now, 0, 0.0, 0.0
        return reading
