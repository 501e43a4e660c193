"""Notices a vehicle that runs away from its leg, whatever the legs do. L, V and T are the vehicle's scales.

It integrates the vehicle's own velocity. A position fix or a new leg changes the distance from the leg at a stroke, and
neither is running away.
"""

import math

from auv_core import frames
from auv_core.faults import Fault, FaultReport
from auv_core.frames import ZERO, Vec
from auv_core.guidance.reference import Leg, project_on_leg
from auv_core.safety.flight.motion import Motion
from auv_core.vehicle.base import VehicleBase

_ON_LEG = 0.4  # L; this near a leg's start or its end, the vehicle is there
_MEMORY = 30.0  # T, for what was strayed from earlier legs; a bias in the velocity adds up to little in that time


class StrayingMonitor:
    def __init__(self, vehicle: VehicleBase, max_departure: float) -> None:
        """`max_departure` is in L or, for a sluggish vehicle, in the distance V T that it needs to stop."""
        length = max(vehicle.length_scale, vehicle.speed_scale * vehicle.time_scale)
        self._max_departure = max_departure * length
        self._on_leg = _ON_LEG * length
        self._memory = _MEMORY * vehicle.time_scale
        self.reset()

    def reset(self) -> None:
        self._leg: Leg | None = None
        self._departure = 0.0  # m that it has moved away from the leg, and not come back
        self._sideways = ZERO  # m that it has moved on this leg, other than forwards along it
        self._carried = ZERO  # the same, on the earlier legs of a stream of goals

    def check(self, motion: Motion, leg: Leg, effort: list[float], dt: float) -> FaultReport | None:
        if leg.depth_only:
            if leg.lift_only or leg.start != leg.end:  # the way up has no line to keep to
                self.reset()
                return None
            motion = motion._replace(position=(*leg.end[:2], motion.position[2]), velocity=(0, 0, motion.velocity[2]))
        if self._leg is not None and leg.start != self._leg.start:
            self._leave(self._leg, motion.position, leg.start)
        self._leg = leg

        error, tangent, _ = project_on_leg(motion.position, leg.values())
        speed_away = -motion.speed_towards(frames.add(motion.position, error))
        self._departure = min(max(self._departure + speed_away * dt, 0.0), frames.norm(error))
        forwards = max(0.0, frames.dot(motion.velocity, tangent))
        self._sideways = frames.add_scaled(self._sideways, frames.add_scaled(motion.velocity, tangent, -forwards), dt)
        is_at_goal = math.dist(motion.position, leg.end) < self._on_leg
        self._carried = ZERO if is_at_goal else frames.scale(self._carried, math.exp(-dt / self._memory))

        strayed = self._departure + frames.norm(self._carried)
        if strayed > self._max_departure:
            return FaultReport(Fault.OFF_TRACK, f"left its envelope: {strayed:.1f} m off the leg")
        return None

    def _leave(self, old_leg: Leg, position: Vec, new_start: Vec) -> None:
        """A leg that starts at the vehicle would hide how far it had strayed, so that is carried over."""
        if math.dist(position, new_start) < self._on_leg:
            still_off = old_leg.distance_from(position) + self._on_leg
            self._carried = frames.add(self._carried, frames.limit_norm(self._sideways, still_off))
        self._sideways = ZERO
