"""Chooses the reference that a controller follows. Holding and surfacing need no mission server."""

import math
from typing import NamedTuple

from auv_core import frames
from auv_core.arrays import Array
from auv_core.faults import Response
from auv_core.guidance.reference import Leg
from auv_core.guidance.route import MAX_SPEED
from auv_core.guidance.supervisor_state import SupervisorState
from auv_core.guidance.surfacing.surface_guidance import SurfaceGuidance
from auv_core.state import ATTITUDE, MAX_COORDINATE, POSITION
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import Vehicle

REFERENCE_TIMEOUT = 1.0  # s; three of the mission server's repeats, after which it is taken for dead
_MOVING_TIMEOUT = 0.5  # s for a leg that moves, which comes with every odometry and must not run on alone


class _MissionLeg(NamedTuple):
    stamp: float
    arming: int
    leg: Leg


class _OwnLeg(NamedTuple):
    chosen_in: SupervisorState
    leg: Leg


class ReferenceSelector:
    """The mission server's leg while that is fresh and allowed; otherwise a hold or a way up of its own.

    A mission asks for the way up with a leg that is `depth_only`.
    """

    def __init__(self, vehicle: VehicleBase) -> None:
        self.supervisor = SupervisorState()
        self._vehicle = vehicle
        self._mission: _MissionLeg | None = None
        self._own: _OwnLeg | None = None
        self._surface = SurfaceGuidance(vehicle) if isinstance(vehicle, Vehicle) else None  # a vessel is always up

    def on_mission_leg(self, stamp: float, arming: int, leg: Leg) -> None:
        self._mission = _MissionLeg(stamp, arming, leg) if _is_valid(leg) else None

    def select(self, stamp: float, estimate: list[float], applied: Array | None = None) -> Leg:
        """`applied` is the thrust that is on. Without it, the surface is found less well."""
        if self._surface is None:
            return self._mission_leg_or_hold(stamp, estimate)
        self._surface.observe(stamp, estimate, applied, self.supervisor)
        if self._must_surface:
            self._own = None
            return self._surface.way_up()
        return self._surface.under_ceiling(self._mission_leg_or_hold(stamp, estimate))

    @property
    def may_be_surfaced(self) -> bool:
        """Whether part of the hull may be out of the water, where a model of the submerged vehicle is wrong."""
        return self._surface is not None and self._surface.may_be_surfaced

    @property
    def _must_surface(self) -> bool:
        """A mission's way up goes on without its server, and without the navigation that is often lost up there."""
        supervisor, mission = self.supervisor, self._mission
        if not supervisor.armed:
            return False
        if supervisor.response is Response.SURFACE or supervisor.depth_lost:
            return True
        is_asked = mission is not None and mission.arming == supervisor.arming and mission.leg.depth_only
        return is_asked and supervisor.allows_way_up

    def _mission_leg_or_hold(self, stamp: float, estimate: list[float]) -> Leg:
        supervisor, mission = self.supervisor, self._mission
        if supervisor.allows_mission and mission:
            age = stamp - mission.stamp
            is_fresh = abs(age) <= (_MOVING_TIMEOUT if mission.leg.is_moving else REFERENCE_TIMEOUT)
            if is_fresh and mission.arming == supervisor.arming:
                self._own = None
                return mission.leg.after(age) if mission.leg.is_moving else mission.leg
        # A disarmed vehicle drifts, so its hold follows it.
        if self._own is None or self._own.chosen_in != supervisor or not supervisor.armed:
            self._own = _OwnLeg(supervisor, self._hold_here(estimate))
        return self._own.leg

    def _hold_here(self, estimate: list[float]) -> Leg:
        yaw = frames.yaw_of(frames.quat_at(estimate, ATTITUDE))
        hold = Leg.hold(frames.vec_at(estimate, POSITION), yaw, self._vehicle.cruise_speed)
        return hold._replace(depth_only=self.supervisor.navigation_lost)


def _is_valid(leg: Leg) -> bool:
    """Every comparison is false for NaN."""
    within_range = all(abs(value) <= MAX_COORDINATE for value in (*leg.start, *leg.end))
    has_usual_rates = math.hypot(*leg.velocity) <= MAX_SPEED and math.isfinite(leg.yaw_rate)
    return within_range and has_usual_rates and leg.speed >= 0 and leg.end_speed >= 0 and not math.isinf(leg.heading)
