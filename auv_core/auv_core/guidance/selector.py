"""What a controller should follow right now. Holding and surfacing need no mission server."""

import math
from typing import NamedTuple

from auv_core import frames
from auv_core.guidance.reference import Leg
from auv_core.state import ATTITUDE, MAX_COORDINATE, POSITION
from auv_core.vehicle.base import VehicleBase

REFERENCE_TIMEOUT = 1.0


class SupervisorState(NamedTuple):
    """The supervisor's word."""

    armed: bool = False
    arming: int = 0
    response: str = ""
    navigation_lost: bool = False
    surface_z: float = 0.0


class ReferenceSelector:
    def __init__(self, vehicle: VehicleBase) -> None:
        self.situation = SupervisorState()
        self._vehicle = vehicle
        self._given: tuple[float, int, Leg] | None = None
        self._own: tuple[SupervisorState, Leg] | None = None

    def give(self, stamp: float, arming: int, leg: Leg) -> None:
        """Take the mission server's leg, unless it is nonsense."""
        sane = all(abs(value) <= MAX_COORDINATE for value in (*leg.start, *leg.end))
        sane = sane and leg.speed >= 0 and leg.end_speed >= 0 and not math.isinf(leg.heading)
        self._given = (stamp, arming, leg) if sane else None

    def leg(self, stamp: float, estimate: list[float]) -> Leg:
        now = self.situation
        if now.armed and not now.response and not now.navigation_lost and self._given:
            given_at, arming, leg = self._given
            if arming == now.arming and abs(stamp - given_at) <= REFERENCE_TIMEOUT:
                self._own = None
                return leg
        if self._own is None or self._own[0] != now or not now.armed:
            here = frames.vec_at(estimate, POSITION)
            leg = Leg.hold(here, frames.yaw_of(frames.quat_at(estimate, ATTITUDE)), self._vehicle.cruise_speed)
            if now.response == "surface":
                leg = leg._replace(end=(*here[:2], max(here[2], now.surface_z - self._vehicle.floating_depth)))
            self._own = (now, leg._replace(depth_only=now.navigation_lost))
        return self._own[1]
