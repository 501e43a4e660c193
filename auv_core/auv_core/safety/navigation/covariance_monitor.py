"""Tells a navigation filter that is lost from one that is dead reckoning, by its covariance."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from auv_core.faults import Fault, FaultReport
from auv_core.settings import Settings, setting

_HYSTERESIS = 0.8  # of its limit, under which a sigma must fall before it is trusted again
_GROWTH_WINDOW = 1.0  # s over which the growth of the position's variance is measured
_STEADY_WINDOWS = 3  # in a row, that show a filter to be dead reckoning
_STEADY_RATIO = 4.0  # between the quickest and the slowest growth of those
_X, _Y, _Z, _ROLL, _PITCH, _YAW = 0, 7, 14, 21, 28, 35  # the variances in a 6 x 6 covariance, stored row by row


class CovarianceLimits(Settings):
    max_position_sigma: float = setting(
        3.0, "Horizontal standard deviation, beyond steady growth, at which navigation is lost.", "m", gt=0
    )
    max_variance_growth: float = setting(
        0.5, "The quickest growth of the horizontal variance that is still dead reckoning.", "m^2/s", ge=0
    )
    max_velocity_sigma: float = setting(0.5, "Standard deviation of the velocity that loses navigation.", "m/s", gt=0)
    max_depth_sigma: float = setting(1.0, "Standard deviation at which the depth is lost.", "m", gt=0)
    max_tilt_sigma: float = setting(0.5, "Standard deviation of roll or pitch that loses the attitude.", "rad", gt=0)


class Variances(NamedTuple):
    """Each is 0 if it is unknown."""

    position: float = 0.0  # m^2, horizontal
    velocity: float = 0.0  # m^2/s^2, horizontal
    depth: float = 0.0  # m^2
    tilt: float = 0.0  # rad^2
    heading: float = 0.0  # rad^2; it has no limit, as with a gyro alone it grows for ever

    @classmethod
    def from_covariances(cls, pose: Sequence[float], twist: Sequence[float]) -> "Variances":
        position, velocity = _largest(pose, _X, _Y), _largest(twist, _X, _Y)
        return cls(position, velocity, _largest(pose, _Z), _largest(pose, _ROLL, _PITCH), _largest(pose, _YAW))


def _largest(covariance: Sequence[float], *indices: int) -> float:
    """A negative variance means unknown. NaN is as bad as can be."""
    variances = [float(covariance[index]) for index in indices]
    return math.inf if math.isnan(sum(variances)) else max(0.0, *variances)


def _growth_from_heading(variances: Variances, speed: float) -> float:
    """An uncertain heading lets the position's sigma grow by the speed times its own sigma. In m^2/s."""
    growth = 2 * math.sqrt(variances.position) * speed * math.sqrt(variances.heading)
    return growth if math.isfinite(growth) else 0.0


class _SteadyGrowth:
    """Whether a variance has lately risen as dead reckoning makes it: evenly, and slowly."""

    def __init__(self) -> None:
        self.reached = 0.0  # the variance at the end of the last window
        self._rates: deque[float] = deque(maxlen=_STEADY_WINDOWS)
        self._last = 0.0
        self._elapsed = self._rise = self._fall = 0.0

    def add(self, variance: float, dt: float) -> None:
        change, self._last = variance - self._last, variance
        if dt == 0 or not math.isfinite(change):
            self._rates.clear()
            return
        self._elapsed += dt
        self._rise += change
        self._fall += max(0.0, -change)
        if self._elapsed >= _GROWTH_WINDOW:
            is_noise = self._fall >= self._rise
            self._rates.append(0.0 if is_noise else self._rise / self._elapsed)
            self.reached = variance
            self._elapsed = self._rise = self._fall = 0.0

    def is_slower_than(self, limit: float) -> bool:
        if len(self._rates) < _STEADY_WINDOWS:
            return False
        return 0 < max(self._rates) <= min(limit, _STEADY_RATIO * min(self._rates))


class CovarianceMonitor:
    def __init__(self, submerges: bool) -> None:
        """A vessel, which does not submerge, needs neither its depth nor its tilt."""
        self.faults: dict[Fault, FaultReport] = {}  # what is lost now
        self.unknown: list[str] = []  # the quantities whose loss would go unnoticed
        self._submerges = submerges
        self._growth = _SteadyGrowth()
        self._explained = 0.0  # m^2; the part of the position's variance that steady growth accounts for

    def update(self, variances: Variances, speed: float, dt: float, limits: CovarianceLimits) -> None:
        """`speed` is over the ground, or NaN if it is not known."""
        max_growth = limits.max_variance_growth + _growth_from_heading(variances, speed)
        faults = [self._check_horizontal(variances, max_growth, dt, limits)]
        known = {"position": variances.position or variances.velocity}
        if self._submerges:
            faults.append(self._check_depth(math.sqrt(variances.depth), limits))
            faults.append(self._check_tilt(math.sqrt(variances.tilt), limits))
            known |= {"depth": variances.depth, "attitude": variances.tilt}
        self.faults = {fault.code: fault for fault in faults if fault}
        self.unknown = [name for name, variance in known.items() if not variance]

    def _check_horizontal(
        self, variances: Variances, max_growth: float, dt: float, limits: CovarianceLimits
    ) -> FaultReport | None:
        code = Fault.NAVIGATION_LOST
        velocity_sigma = math.sqrt(variances.velocity)
        velocity_lost = self._exceeds(code, velocity_sigma, limits.max_velocity_sigma)
        self._growth.add(variances.position, dt)
        if not velocity_lost and self._growth.is_slower_than(max_growth) and code in self.faults:
            self._explained = self._growth.reached
        elif code not in self.faults:  # or a huge constant variance would in time be explained
            self._explained += max_growth * dt
        self._explained = min(self._explained, variances.position)
        unexplained_sigma = math.sqrt(variances.position - self._explained)
        if not velocity_lost and not self._exceeds(code, unexplained_sigma, limits.max_position_sigma):
            return None
        sigmas = f"{math.sqrt(variances.position):.3g} m and {velocity_sigma:.3g} m/s"
        return FaultReport(code, f"navigation is lost: the odometry's covariance gives sigmas of {sigmas}")

    def _check_depth(self, sigma: float, limits: CovarianceLimits) -> FaultReport | None:
        if not self._exceeds(Fault.DEPTH_LOST, sigma, limits.max_depth_sigma):
            return None
        text = f"the depth is lost: the odometry's covariance gives a sigma of {sigma:.3g} m"
        return FaultReport(Fault.DEPTH_LOST, text)

    def _check_tilt(self, sigma: float, limits: CovarianceLimits) -> FaultReport | None:
        if not self._exceeds(Fault.ATTITUDE_LOST, sigma, limits.max_tilt_sigma):
            return None
        text = f"the attitude is lost: the odometry's covariance gives a sigma of {sigma:.3g} rad in roll or pitch"
        return FaultReport(Fault.ATTITUDE_LOST, text)

    def _exceeds(self, code: Fault, sigma: float, limit: float) -> bool:
        return sigma > (_HYSTERESIS * limit if code in self.faults else limit)
