"""Notices a vehicle that leaves its leg or gets no nearer its end. L, V and T are the vehicle's scales."""

import math

from auv_core import frames
from auv_core.arrays import Array
from auv_core.faults import Fault, FaultReport
from auv_core.guidance.reference import Leg
from auv_core.guidance.route import ARRIVAL_FRACTION
from auv_core.state import POSITION
from auv_core.vehicle.base import VehicleBase

_MAX_DEPARTURE = 2.5  # L further from the leg than it has already been; a jump of the current costs less
_HOLD_RADIUS = 0.4  # L; this near a held point, there is no progress left to make

# Progress is to come nearer by what 1.5 T covers at the leg's speed, or at a crawl if that is less.
_PROGRESS_TIME = 1.5  # T
_CRAWL = 0.2  # V

# How long it may go without: time to stop, turn and start again against a current.
_TIMEOUT = 15.0  # T
_LEAST_TIMEOUT = 12.0  # s


class ProgressMonitor:
    def __init__(self, vehicle: VehicleBase) -> None:
        self._vehicle = vehicle
        self._timeout = max(_TIMEOUT * vehicle.time_scale, _LEAST_TIMEOUT)
        self.reset()

    def reset(self) -> None:
        self._goal: frames.Vec | None = None
        self._least_distance = math.inf
        self._least_cross_track_error = math.inf
        self._time_without_progress = 0.0

    def check(self, estimate: list[float], leg: Leg, thrust: Array, dt: float) -> FaultReport | None:
        if leg.depth_only:
            self.reset()
            return None
        position = frames.vec_at(estimate, POSITION)
        distance = math.dist(position, leg.end)
        if leg.end != self._goal:
            self.reset()
            self._goal = leg.end
            self._least_distance = distance

        cross_track_error = leg.distance_from(position)
        self._least_cross_track_error = min(self._least_cross_track_error, cross_track_error)
        if cross_track_error > self._least_cross_track_error + _MAX_DEPARTURE * self._vehicle.length_scale:
            return FaultReport(Fault.OFF_TRACK, f"left its envelope: {cross_track_error:.1f} m off the leg")

        if distance < self._arrival_radius(leg) or distance < self._least_distance - self._progress_step(leg):
            self._least_distance = distance
            self._time_without_progress = 0.0
        self._time_without_progress += dt
        if self._time_without_progress > self._timeout:
            return FaultReport(Fault.NO_PROGRESS, f"makes no progress: still {distance:.1f} m from its goal")
        return None

    def _arrival_radius(self, leg: Leg) -> float:
        if leg.start == leg.end:
            return _HOLD_RADIUS * self._vehicle.length_scale
        return ARRIVAL_FRACTION * self._vehicle.waypoint_radius

    def _progress_step(self, leg: Leg) -> float:
        return _PROGRESS_TIME * self._vehicle.time_scale * min(leg.speed, _CRAWL * self._vehicle.speed_scale)
