"""Notices a state outside anything that a policy was trained on. V and T are the vehicle's speed and time scales."""

import math

from auv_core import frames
from auv_core.faults import Fault, FaultReport
from auv_core.state import ATTITUDE, RATE, VELOCITY
from auv_core.vehicle.base import VehicleBase

_MAX_TILT = math.radians(65)  # past the worst tilt of a healthy flight, but short of capsizing
_TOP_SPEED = 1.2  # V; the speed through the water that a vehicle with less drag than its file can reach
_CURRENT = 0.6  # V, and at least the next: the current that may add to that speed
_LEAST_CURRENT = 1.0  # m/s
_MAX_RATE = 4.0  # rad/T; no manoeuvre asks for a turn this quick


class EnvelopeMonitor:
    def __init__(self, vehicle: VehicleBase) -> None:
        self._max_speed = _TOP_SPEED * vehicle.speed_scale + max(_LEAST_CURRENT, _CURRENT * vehicle.speed_scale)
        self._max_rate = _MAX_RATE / vehicle.time_scale

    def check(self, estimate: list[float]) -> FaultReport | None:
        up = frames.to_body(frames.quat_at(estimate, ATTITUDE), frames.UP)
        tilt = math.acos(min(1.0, max(-1.0, up[2])))
        if tilt > _MAX_TILT:
            return _outside(f"tilted {math.degrees(tilt):.0f} degrees")
        speed = frames.norm(frames.vec_at(estimate, VELOCITY))
        if speed > self._max_speed:
            return _outside(f"moving at {speed:.1f} m/s")
        rate = frames.norm(frames.vec_at(estimate, RATE))
        if rate > self._max_rate:
            return _outside(f"turning at {rate:.1f} rad/s")
        return None


def _outside(how: str) -> FaultReport:
    return FaultReport(Fault.OUTSIDE_ENVELOPE, f"left its envelope: {how}")
