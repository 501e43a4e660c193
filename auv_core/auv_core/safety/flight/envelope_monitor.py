"""Notices a vehicle that capsizes, or moves or turns too fast. V and T are the vehicle's speed and time scales."""

import math

from auv_core import frames
from auv_core.faults import Fault, FaultReport
from auv_core.guidance.reference import Leg
from auv_core.safety.flight.motion import Motion
from auv_core.vehicle.base import VehicleBase

_MAX_TILT = math.radians(65)  # past the worst tilt of a healthy flight, but short of capsizing
_TOP_SPEED = 1.2  # V; the speed through the water that a vehicle with less drag than its file can reach
_CURRENT = 0.6  # V, and at least the next: the current that may add to that speed
_LEAST_CURRENT = 1.0  # m/s
_MAX_RATE = 4.0  # rad/T; no manoeuvre asks for a turn this quick

_FORGETTING = 0.25  # s outside that each second inside cancels; little, as a tumbling vehicle is often upright


class EnvelopeMonitor:
    def __init__(self, vehicle: VehicleBase, patience: float) -> None:
        """`patience` is in T."""
        self._max_speed = _TOP_SPEED * vehicle.speed_scale + max(_LEAST_CURRENT, _CURRENT * vehicle.speed_scale)
        self._max_rate = _MAX_RATE / vehicle.time_scale
        self._patience = patience * vehicle.time_scale
        self.reset()

    def reset(self) -> None:
        self._time_outside = 0.0

    def check(self, motion: Motion, leg: Leg, effort: list[float], dt: float) -> FaultReport | None:
        how = self._how_outside(motion, leg)
        self._time_outside += dt if how else -_FORGETTING * dt
        self._time_outside = min(max(self._time_outside, 0.0), self._patience)
        if how and self._time_outside >= self._patience:
            return FaultReport(Fault.OUTSIDE_ENVELOPE, f"left its envelope: {how}")
        return None

    def _how_outside(self, motion: Motion, leg: Leg) -> str:
        if motion.tilt > _MAX_TILT:
            return f"tilted {math.degrees(motion.tilt):.0f} degrees"
        speed = frames.norm(motion.velocity)
        if speed > self._max_speed and not leg.depth_only:  # a vehicle that drifts goes as fast as the current
            return f"moving at {speed:.1f} m/s"
        if motion.rate > self._max_rate:
            return f"turning at {motion.rate:.1f} rad/s"
        return ""
