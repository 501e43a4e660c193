"""Notices odometry that comes too seldom to fly by."""

import statistics
from collections import deque

from auv_core.faults import Fault, FaultReport
from auv_core.vehicle.base import VehicleBase

SAMPLES_PER_TIME_SCALE = 3.7  # with 3, the PID no longer holds a BlueROV2 in its place
_LEAST_IN_FLIGHT = 2.4  # samples in a time scale; with 2.1, either controller spins a BlueROV2 and may capsize it

_JITTER = 0.15  # of the period, by which odometry may be late without passing its timeout
_INTERVALS = 9  # that are remembered; few, so that a rate that has recovered is soon believed
_FEWEST_INTERVALS = 2  # that give a rate
_TOLERATED_GAPS = 1  # among those remembered; one is an outage, and more are a habit
_ROUNDING = 1e-3  # of the rate


class RateMonitor:
    def __init__(self, vehicle: VehicleBase) -> None:
        self._vehicle = vehicle
        self._intervals: deque[float] = deque(maxlen=_INTERVALS)

    @property
    def period(self) -> float | None:
        """The usual interval between stamps, s; None until that is known."""
        return statistics.median_low(self._intervals) if len(self._intervals) >= _FEWEST_INTERVALS else None

    @property
    def is_unflyable(self) -> bool:
        """Whether feedback at this rate would do more harm than no thrust."""
        return (self.period or 0.0) * _LEAST_IN_FLIGHT > self._vehicle.time_scale

    def add(self, dt: float) -> None:
        if dt > 0:
            self._intervals.append(dt)

    def check(self, odometry_timeout: float) -> FaultReport | None:
        period = self.period
        if period is None:
            return FaultReport(Fault.ODOMETRY_RATE, "the odometry's rate is not known yet")
        needed, needed_by = max(
            ((1 + _JITTER) / odometry_timeout, f"an odometry_timeout of {odometry_timeout:g} s"),
            (SAMPLES_PER_TIME_SCALE / self._vehicle.time_scale, self._vehicle.name),
        )
        measured = f"the odometry's rate is {1 / period:.3g} Hz"
        if 1 / period < needed * (1 - _ROUNDING):
            return FaultReport(Fault.ODOMETRY_RATE, f"{measured}, and {needed_by} needs {needed:.3g} Hz")
        gaps = [interval for interval in self._intervals if interval > odometry_timeout * (1 + _ROUNDING)]
        if len(gaps) > _TOLERATED_GAPS:
            text = f"{measured} with gaps of {min(gaps):.2g} s or more, and odometry_timeout is {odometry_timeout:g} s"
            return FaultReport(Fault.ODOMETRY_RATE, text)
        return None
