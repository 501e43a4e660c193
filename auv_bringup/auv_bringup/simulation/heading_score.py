"""How well a simulated vehicle faces the way that it should. T is its time scale."""

import math

from auv_core import frames
from auv_core.guidance.heading import SETTLED, course_of
from auv_core.guidance.reference import Leg
from auv_core.vehicle.base import VehicleBase

_LONGEST_TURN = 8.0  # T; after this a leg counts, though the vehicle has never come round


class HeadingScore:
    """A leg counts once its turn is over. One with a free heading is judged against its track."""

    def __init__(self, vehicle: VehicleBase) -> None:
        self._vehicle = vehicle
        self._leg_end: frames.Vec | None = None
        self._turn_left = 0.0  # s
        self._error_integral = 0.0  # rad s
        self._counted = 0.0  # s

    @property
    def mean(self) -> float | None:
        """In degrees. None if no leg has counted."""
        return math.degrees(self._error_integral / self._counted) if self._counted else None

    def add(self, leg: Leg, attitude: frames.Quat, dt: float) -> None:
        heading = (
            course_of(leg.start, leg.end, self._vehicle.waypoint_radius) if math.isnan(leg.heading) else leg.heading
        )
        if math.isnan(heading):
            return
        if leg.end != self._leg_end:
            self._leg_end, self._turn_left = leg.end, _LONGEST_TURN * self._vehicle.time_scale
        error = abs(frames.wrap_angle(heading - frames.yaw_of(attitude)))
        self._turn_left = 0.0 if error < SETTLED else self._turn_left - dt
        if self._turn_left <= 0:
            self._error_integral += error * dt
            self._counted += dt
