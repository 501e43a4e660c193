"""Notices odometry that arrives later and later, and stamps that do not keep time."""

import math
import statistics
from collections import deque
from itertools import pairwise
from typing import NamedTuple

from auv_core.estimation.odometry import OdometrySample

MAX_DRIFT = 0.05  # s/s by which the stamps may part from our clock. A queue that grows slower looks just the same

_CRYSTAL_DRIFT = 1e-3  # s/s; ten times a poor crystal's
_WINDOW = 1.0  # s, of which only the promptest odometry is kept, as jitter only ever delays
_WINDOWS = 20
_FEWEST_SLOPES = 3  # between windows; the median of so many ignores one step in the delay
_JITTER = 0.15  # s by which the promptest odometry of two windows may differ by chance


class _Arrival(NamedTuple):
    offset: float  # from its stamp to its receipt
    received_at: float


class LatencyMonitor:
    """Compares each odometry's delay with the shortest seen, so the sender's clock need not agree with ours."""

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self.added_latency = 0.0  # s by which the last odometry was later than usual
        self.wrong_drift = 0.0  # s/s that the stamps lose, if that is past `MAX_DRIFT` either way; otherwise 0
        self._recent_drift = 0.0
        self._usual_offset = math.inf
        self._promptest: deque[_Arrival] = deque(maxlen=_WINDOWS)  # the last is of the window in progress
        self._window_start = -math.inf

    @property
    def is_falling_behind(self) -> bool:
        return self._recent_drift > MAX_DRIFT

    def update(self, sample: OdometrySample, received_at: float, max_latency: float) -> None:
        if sample.dt == 0:  # the first, or the clock went back
            self._reset()
        offset = received_at - sample.stamp
        self._measure_drift(_Arrival(offset, received_at))
        # While the odometry is too late, only the drift that was measured is allowed for, or waiting would excuse it.
        is_late = self.added_latency > max_latency
        allowed = min(max(self._recent_drift, _CRYSTAL_DRIFT), MAX_DRIFT) if is_late else MAX_DRIFT
        self._usual_offset = min(self._usual_offset + allowed * sample.dt / (1 - allowed), offset)
        self.added_latency = offset - self._usual_offset

    def accept_latency(self) -> None:
        """Take the present delay as the usual one."""
        self._usual_offset += self.added_latency
        self.added_latency = 0.0

    def _measure_drift(self, arrival: _Arrival) -> None:
        if arrival.received_at - self._window_start < _WINDOW:
            self._promptest[-1] = min(self._promptest[-1], arrival)
            return
        self._judge_drift()
        self._promptest.append(arrival)
        self._window_start = arrival.received_at

    def _judge_drift(self) -> None:
        pairs = [pair for pair in pairwise(self._promptest) if pair[1].received_at > pair[0].received_at]
        slopes = [_slope(earlier, later) for earlier, later in pairs]
        if len(slopes) < _FEWEST_SLOPES:
            return
        self._recent_drift = statistics.median(slopes[-_FEWEST_SLOPES:])
        first, last = self._promptest[0], self._promptest[-1]
        overall, usual = _slope(first, last), statistics.median(slopes)
        is_past_chance = abs(overall) > MAX_DRIFT + _JITTER / (last.received_at - first.received_at)
        # A step in the delay, or a queue that has drained, shows in the whole but not in most of its parts.
        direction = math.copysign(1.0, overall)
        is_steady = direction * usual > MAX_DRIFT and direction * self._recent_drift > 0
        self.wrong_drift = usual if is_past_chance and is_steady else 0.0


def _slope(earlier: _Arrival, later: _Arrival) -> float:
    return (later.offset - earlier.offset) / (later.received_at - earlier.received_at)
