"""Notices a vehicle that keeps swinging to and fro about one axis, quickly if not far. T is its time scale.

A wobble wastes energy and blurs the sensors, but does not endanger the vehicle. Sound controllers wobble too when the
vehicle is far from its file and the delay is long. So it is no reason to hand over or to end a mission, but only
to reject a new tuning.
"""

import math

from auv_core.faults import Fault, FaultReport
from auv_core.guidance.reference import Leg
from auv_core.safety.flight.motion import Motion
from auv_core.vehicle.base import VehicleBase

_LEAST_RATE = 0.13  # rad/T at the peak of a swing; over a degree either way at a period of T, and above a sound loop's
_MEMORY = 20.0  # T; long, so that a thruster's test or a jump of the current adds little
_MAX_SWINGS = 16.0  # within that; turns and waves come too seldom to reach it, as it needs a period under 2.5 T
_AXES = ("roll", "pitch", "yaw")


class WobbleMonitor:
    def __init__(self, vehicle: VehicleBase) -> None:
        self._least_rate = _LEAST_RATE / vehicle.time_scale
        self._memory = _MEMORY * vehicle.time_scale
        self.reset()

    def reset(self) -> None:
        self._last_swing = [0.0] * len(_AXES)  # the last rate that counted
        self._swings = [0.0] * len(_AXES)

    def check(self, motion: Motion, leg: Leg, dt: float) -> FaultReport | None:
        is_to_blame = dt > 0 and not leg.lift_only  # a floating vehicle is left to rock
        decay = math.exp(-dt / self._memory)
        for axis, rate in enumerate(motion.body_rates):
            self._swings[axis] *= decay
            if is_to_blame and abs(rate) > self._least_rate:
                if rate * self._last_swing[axis] < 0:
                    self._swings[axis] += 1
                self._last_swing[axis] = rate
        most = max(self._swings)
        if most > _MAX_SWINGS:
            return FaultReport(Fault.OSCILLATION, f"keeps wobbling in {_AXES[self._swings.index(most)]}")
        return None
