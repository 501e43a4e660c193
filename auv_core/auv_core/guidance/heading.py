"""The heading of a leg, and when a turn is over. T is the vehicle's time scale."""

import math

from auv_core import frames
from auv_core.frames import Vec
from auv_core.vehicle.base import VehicleBase

_LEAST_RUN = 0.1  # of the rise; a leg within about 6 degrees of the vertical has no course

SETTLED = math.radians(5)  # a little more than the noise of a filtered heading
_SETTLING_TIME = 0.7  # T within that, so that swinging through the heading does not count
_TIMEOUT = 30.0  # T, and at least the next; a half turn takes under 6 T
_LEAST_TIMEOUT = 20.0  # s


def course_of(start: Vec, end: Vec, least_range: float) -> float:
    """The yaw that faces along a leg. It is NaN if the leg is vertical, or goes under `least_range` horizontally."""
    east, north, up = frames.sub(end, start)
    has_course = math.hypot(east, north) > max(least_range, _LEAST_RUN * abs(up))
    return math.atan2(north, east) if has_course else math.nan


class HeadingSettler:
    def __init__(self, vehicle: VehicleBase, heading: float) -> None:
        self._heading = heading
        self._settling_time = _SETTLING_TIME * vehicle.time_scale
        self._timeout = max(_TIMEOUT * vehicle.time_scale, _LEAST_TIMEOUT)
        self._settled_for = 0.0
        self._elapsed = 0.0

    @property
    def has_timed_out(self) -> bool:
        return self._elapsed > self._timeout

    def update(self, yaw: float, dt: float) -> bool:
        """Whether the vehicle has now settled on the heading."""
        self._elapsed += dt
        is_within = abs(frames.wrap_angle(self._heading - yaw)) < SETTLED
        self._settled_for = self._settled_for + dt if is_within else 0.0
        return self._settled_for >= self._settling_time
