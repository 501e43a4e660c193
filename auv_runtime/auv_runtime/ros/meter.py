"""Rates and averages for diagnostics."""

import time
from typing import NamedTuple

_SHORTEST_INTERVAL = 1e-3  # s; two readings in a row must not divide by zero


class Reading(NamedTuple):
    rate: float  # Hz of wall time
    mean: float
    maximum: float


class Meter:
    """Collects values between two readings."""

    _maximum: float

    def __init__(self) -> None:
        self._reset()

    def add(self, value: float = 0.0) -> None:
        self._count += 1
        self._sum += value
        self._maximum = max(self._maximum, value)

    def read(self) -> Reading:
        """Reading starts it again."""
        interval = max(time.monotonic() - self._started_at, _SHORTEST_INTERVAL)
        reading = Reading(self._count / interval, self._sum / max(self._count, 1), self._maximum)
        self._reset()
        return reading

    def _reset(self) -> None:
        self._started_at = time.monotonic()
        self._count = 0
        self._sum = 0.0
        self._maximum = 0.0
