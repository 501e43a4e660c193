"""Follows the mission server's feedback during a simulated flight: to show progress, and to notice its absence."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from auv_bringup.simulation.judge import Judge
from auv_core.guidance.route import Waypoint
from auv_core.vehicle.base import VehicleBase

_MIN_PROGRESS = 0.1  # vehicle lengths; less could be noise in the position
# The wait for progress is long enough for the stack to hand over, and for the fallback to have its turn too.
_PATIENCE = 60.0  # time scales
_MIN_PATIENCE = 60.0  # s


class StallDetector:
    """Tells when a flight has stopped getting anywhere. Its times are simulated seconds from the start."""

    def __init__(self, vehicle: VehicleBase, waypoints: Sequence[Waypoint]) -> None:
        self.reached = 0  # by the mission server's count
        self._waypoints = waypoints
        self._min_progress = _MIN_PROGRESS * vehicle.length_scale
        self._patience = max(_MIN_PATIENCE, _PATIENCE * vehicle.time_scale)
        self._least_remaining = math.inf
        self._last_progress_time = 0.0

    def update(self, feedback: Any, now: float) -> None:
        came_closer = feedback.remaining < self._least_remaining - self._min_progress
        if came_closer or feedback.reached > self.reached or feedback.paused:
            self._least_remaining = feedback.remaining
            self._last_progress_time = now
        self.reached = feedback.reached

    def stalled(self, now: float) -> bool:
        target = self._waypoints[min(self.reached, len(self._waypoints) - 1)]
        return now - self._last_progress_time > target.dwell + self._patience


class ProgressBar:
    """Shows the fraction of the route's length that has been flown."""

    def __init__(self, bar: "tqdm[Any]", judge: Judge, waypoint_count: int) -> None:
        self._bar = bar
        self._judge = judge
        self._waypoint_count = waypoint_count
        self._route_length = 0.0  # m; the most that has ever remained

    def update(self, feedback: Any) -> None:
        self._route_length = max(self._route_length, feedback.remaining)
        self._show(1 - feedback.remaining / self._route_length if self._route_length else 1.0)

    def complete(self) -> None:
        self._show(1.0)

    def _show(self, fraction: float) -> None:
        text = f"{self._judge.reached}/{self._waypoint_count} waypoints, {self._judge.duration:.0f} s simulated"
        self._bar.set_postfix_str(text, refresh=False)
        self._bar.update(max(0.0, min(fraction, 1.0) - self._bar.n))  # it never moves back


@contextmanager
def progress_bar(judge: Judge, waypoint_count: int) -> Iterator[ProgressBar]:
    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}{postfix}"
    with tqdm(total=1.0, desc="flying", bar_format=layout, mininterval=1.0) as bar:
        yield ProgressBar(bar, judge, waypoint_count)
