"""Chooses the reference that a controller follows. Holding and surfacing need no mission server."""

import math
from typing import NamedTuple

from auv_core import frames
from auv_core.faults import Response
from auv_core.guidance.reference import Leg
from auv_core.guidance.supervisor_state import SupervisorState
from auv_core.state import ATTITUDE, MAX_COORDINATE, POSITION
from auv_core.vehicle.base import VehicleBase

REFERENCE_TIMEOUT = 1.0  # s; three of the mission server's repeats, after which it is taken for dead


class _MissionLeg(NamedTuple):
    stamp: float
    arming: int
    leg: Leg


class _OwnLeg(NamedTuple):
    chosen_in: SupervisorState
    leg: Leg


class ReferenceSelector:
    """The mission server's leg while that is fresh and allowed; otherwise a hold or a way up of its own."""

    def __init__(self, vehicle: VehicleBase) -> None:
        self.supervisor = SupervisorState()
        self._vehicle = vehicle
        self._mission: _MissionLeg | None = None
        self._own: _OwnLeg | None = None

    def on_mission_leg(self, stamp: float, arming: int, leg: Leg) -> None:
        self._mission = _MissionLeg(stamp, arming, leg) if _is_valid(leg) else None

    def select(self, stamp: float, estimate: list[float]) -> Leg:
        supervisor, mission = self.supervisor, self._mission
        if supervisor.allows_mission and mission:
            is_fresh = abs(stamp - mission.stamp) <= REFERENCE_TIMEOUT
            if is_fresh and mission.arming == supervisor.arming:
                self._own = None
                return mission.leg
        # A disarmed vehicle drifts, so its hold follows it.
        if self._own is None or self._own.chosen_in != supervisor or not supervisor.armed:
            self._own = _OwnLeg(supervisor, self._own_leg(estimate))
        return self._own.leg

    def _own_leg(self, estimate: list[float]) -> Leg:
        x, y, z = frames.vec_at(estimate, POSITION)
        yaw = frames.yaw_of(frames.quat_at(estimate, ATTITUDE))
        end_z = z
        if self.supervisor.response is Response.SURFACE:
            end_z = max(z, self.supervisor.surface_z - self._vehicle.floating_depth)
        speed = self._vehicle.cruise_speed
        return Leg((x, y, z), (x, y, end_z), speed, heading=yaw, depth_only=self.supervisor.navigation_lost)


def _is_valid(leg: Leg) -> bool:
    """Every comparison is false for NaN."""
    within_range = all(abs(value) <= MAX_COORDINATE for value in (*leg.start, *leg.end))
    return within_range and leg.speed >= 0 and leg.end_speed >= 0 and not math.isinf(leg.heading)
