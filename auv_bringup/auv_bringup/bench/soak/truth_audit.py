"""Judges a soak by the simulator's true state: the vehicle stays upright and within bounds."""

import math
from collections import Counter
from typing import Any

from auv_bringup.bench.soak.pilot import Pilot
from auv_bringup.simulation.truth import depth_of, tilt_of
from auv_core import frames
from auv_core.guidance.reference import Leg
from auv_core.state import POSITION
from auv_core.vehicle.base import VehicleBase

_MAX_TILT = 60.0  # degrees
_MAX_STRAY = 10.0  # vehicle lengths beside the leg, or under the deepest waypoint


class TruthAudit:
    """Call `step` after each step of the simulator. A fault runs from `begin_fault` until the recovery from it is over.

    While it does, the current may carry the vehicle, and the fault may ask for more with `allow`.
    """

    def __init__(self, nodes: Any, vehicle: VehicleBase, pilot: Pilot, violations: Counter[str]) -> None:
        self.max_tilt = 0.0  # degrees, except where an upset was allowed
        self._world = nodes["simulator"].world
        self._mission_node = nodes["mission"]
        self._pilot = pilot
        self._violations = violations
        self._max_stray = _MAX_STRAY * vehicle.length_scale
        self._max_depth = min(vehicle.max_depth, pilot.deepest + self._max_stray)
        self._leg: Leg | None = None  # the last that the vehicle was meant to keep to
        self._carried = 0.0  # m that the water, or the fault, may have taken it from there
        self.end_fault()

    def begin_fault(self) -> None:
        self._in_fault = True

    def allow(self, upset: float = 0.0, towing: float = 0.0) -> None:
        """`upset` is the seconds in all that may be spent past the tilt limit, and `towing` a speed in m/s."""
        self._upset_left = upset
        self._upset_allowed = upset > 0
        self._towing = towing

    def end_fault(self) -> None:
        self._in_fault = False
        self.allow()

    def step(self) -> None:
        state = self._world.state[0].tolist()
        self._check_tilt(tilt_of(state))
        self._check_stray(frames.vec_at(state, POSITION))
        if depth_of(state) > self._max_depth:
            self._violations["too deep"] += 1

    def _check_tilt(self, tilt: float) -> None:
        if not self._upset_allowed:
            self.max_tilt = max(self.max_tilt, tilt)
        if tilt > _MAX_TILT:
            self._upset_left -= self._world.dt
            if self._upset_left < 0:
                self._violations["not upright"] += 1

    def _check_stray(self, position: frames.Vec) -> None:
        if self._pilot.is_in_command and not self._mission_node.status.navigation_lost:
            self._leg = self._mission_node.leg
        if self._leg is None:
            return
        track = Leg(_on_surface(self._leg.start), _on_surface(self._leg.end))
        distance = track.distance_from(_on_surface(position))
        if self._in_fault or not self._pilot.is_in_command:
            self._carried += (math.hypot(*self._world.current[0]) + self._towing) * self._world.dt
        else:
            self._carried = min(self._carried, distance)  # what it has made good is not allowed again
        if distance > self._max_stray + self._carried:
            self._violations["ran away"] += 1


def _on_surface(point: frames.Vec) -> frames.Vec:
    return (point[0], point[1], 0.0)
