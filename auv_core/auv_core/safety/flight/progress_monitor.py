"""Notices a vehicle that gets no nearer its goal, wherever that moves. L, V and T are the vehicle's scales.

Each step counts by how much nearer it has brought the vehicle to the goal as that is now. So moving the goal neither
makes progress nor starts the wait again.
"""

import math

from auv_core.faults import Fault, FaultReport
from auv_core.frames import Vec
from auv_core.guidance.reference import Leg
from auv_core.guidance.route import ARRIVAL_FRACTION
from auv_core.safety.flight.motion import Motion
from auv_core.vehicle.base import VehicleBase

_HOLD_RADIUS = 0.4  # L; this near a held point, there is no progress left to make

# Progress is to come nearer by what 1.5 T covers at the leg's speed, or at a crawl if that is less.
_PROGRESS_TIME = 1.5  # T
_CRAWL = 0.2  # V
# Lost ground must be made up first, or rocking to and fro would pass. More than this is forgiven, as it may be a
# position fix or the braking for a new goal; the straying monitor judges that.
_MAX_SETBACK = 2.0  # times that distance

_LEAST_TIME_SCALE = 0.8  # s; a current changes no sooner for a quick vehicle, so it is given no less time than this one


class ProgressMonitor:
    def __init__(self, vehicle: VehicleBase, patience: float) -> None:
        """`patience` is in T."""
        self._vehicle = vehicle
        self._timeout = patience * max(vehicle.time_scale, _LEAST_TIME_SCALE)
        self.reset()

    def reset(self) -> None:
        self._last_position: Vec | None = None
        self._made_good = 0.0  # m since it last made progress
        self._time_without_progress = 0.0

    def check(self, motion: Motion, leg: Leg, effort: list[float], dt: float) -> FaultReport | None:
        if leg.depth_only:  # it drifts by design, and the way up ends by stalling
            self.reset()
            return None
        distance = math.dist(motion.position, leg.end)
        step = self._progress_step(leg)
        if self._last_position is not None:
            self._made_good += math.dist(self._last_position, leg.end) - distance
            self._made_good = max(self._made_good, -_MAX_SETBACK * step)
        self._last_position = motion.position

        if distance < self._arrival_radius(leg) or self._made_good >= step:
            self._made_good = 0.0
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
