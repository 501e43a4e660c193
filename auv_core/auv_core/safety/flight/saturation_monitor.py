"""Notices a thruster that stays at its limit for any reason but speed. V and T are the vehicle's scales."""

import math

from auv_core.faults import Fault, FaultReport
from auv_core.guidance.reference import Leg
from auv_core.safety.flight.motion import Motion
from auv_core.vehicle.base import VehicleBase

_AT_LIMIT = 0.95  # of the thrust that is allowed; a policy comes near its limit but never quite reaches it
_TIMEOUT = 15.0  # T, and at least the next; longer than any turn or stop
_LEAST_TIMEOUT = 10.0  # s
_FORGETTING = 4.0  # s of saturation that each second without cancels, so it must last nearly all the time

# A vehicle that is upright and making way is only short of the speed that it was asked for.
_UPRIGHT = math.radians(20)
_LEAST_WAY = 0.02  # V towards the goal
_SMOOTHING_TIME = 2.0  # T, for both


class SaturationMonitor:
    def __init__(self, vehicle: VehicleBase, patience: float) -> None:
        """`patience`, in T, is for a vehicle that is upright and makes no way, as when a current holds it back."""
        self._upright_weight = _TIMEOUT / patience
        self._vehicle = vehicle
        self._timeout = max(_TIMEOUT * vehicle.time_scale, _LEAST_TIMEOUT)
        self.reset()

    def reset(self) -> None:
        self._tilt = 0.0
        self._way = 0.0
        self._saturated_for = 0.0

    def check(self, motion: Motion, leg: Leg, effort: list[float], dt: float) -> FaultReport | None:
        weight = dt / (_SMOOTHING_TIME * self._vehicle.time_scale + dt)
        self._tilt += weight * (motion.tilt - self._tilt)
        self._way += weight * (motion.speed_towards(leg.end) - self._way)
        is_upright = self._tilt < _UPRIGHT
        makes_way = leg.no_depth or self._way > _LEAST_WAY * self._vehicle.speed_scale  # with no depth, who can tell
        hardest = max(range(len(effort)), key=lambda index: abs(effort[index]))
        is_straining = abs(effort[hardest]) > _AT_LIMIT and not (is_upright and makes_way)

        if is_straining:
            self._saturated_for += self._upright_weight * dt if is_upright else dt
        else:
            self._saturated_for -= _FORGETTING * dt
        self._saturated_for = min(max(self._saturated_for, 0.0), self._timeout)
        if self._saturated_for < self._timeout:
            return None
        why = "making no way" if is_upright else f"heeled {math.degrees(self._tilt):.0f} degrees"
        return FaultReport(Fault.SATURATION, f"is saturated: thruster {hardest} stays at its limit, {why}")
