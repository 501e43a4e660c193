"""Notices thrust that keeps reversing, and a vehicle that keeps rocking. T is the vehicle's time scale."""

import math

from auv_core import frames
from auv_core.arrays import Array
from auv_core.faults import Fault, FaultReport
from auv_core.guidance.reference import Leg
from auv_core.state import RATE
from auv_core.vehicle.base import VehicleBase

_MEMORY = 5.0  # T; long enough that one turn or one jump of the current fades before it counts
_STRONG_THRUST = 0.4  # of a thruster's limit; weaker reversals are the ordinary answer to sensor noise
_MAX_REVERSALS = 10.0  # within the memory: two for each T, quicker than the vehicle can follow
_MAX_MEAN_RATE = 0.9  # rad/T; a half turn on the spot stays under this


class OscillationMonitor:
    def __init__(self, vehicle: VehicleBase) -> None:
        self._vehicle = vehicle
        self.reset()

    def reset(self) -> None:
        self._last_strong = [0.0] * self._vehicle.actuator_count  # each thruster's last strong thrust
        self._reversals = 0.0
        self._mean_rate = 0.0

    def check(self, estimate: list[float], leg: Leg, thrust: Array, dt: float) -> FaultReport | None:
        time_scale = self._vehicle.time_scale
        decay = math.exp(-dt / (_MEMORY * time_scale))
        self._reversals *= decay
        if self._any_reversed(thrust):
            self._reversals += 1
        rate = frames.norm(frames.vec_at(estimate, RATE)) * time_scale
        self._mean_rate = self._mean_rate * decay + (1 - decay) * rate
        if self._reversals > _MAX_REVERSALS:
            return FaultReport(Fault.OSCILLATION, "oscillates: strong thrust keeps reversing")
        if self._mean_rate > _MAX_MEAN_RATE:
            return FaultReport(Fault.OSCILLATION, "oscillates: the vehicle keeps rocking or spinning")
        return None

    def _any_reversed(self, thrust: Array) -> bool:
        any_reversed = False
        for index, fraction in enumerate(self._vehicle.fraction(thrust).tolist()):
            if abs(fraction) > _STRONG_THRUST:
                any_reversed |= fraction * self._last_strong[index] < 0
                self._last_strong[index] = fraction
        return any_reversed
