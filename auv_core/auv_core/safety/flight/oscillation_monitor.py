"""Notices thrust that keeps reversing, and a vehicle that keeps rocking. T is the vehicle's time scale."""

import math

import numpy as np

from auv_core.faults import Fault, FaultReport
from auv_core.guidance.reference import Leg
from auv_core.safety.flight.motion import Motion
from auv_core.vehicle.base import VehicleBase

_MEMORY = 5.0  # T; long enough that one turn or one jump of the current fades before it counts
_STRONG_THRUST = 0.4  # of a thruster's limit; weaker reversals are the ordinary answer to sensor noise
# When most of the vehicle's thrust goes to and fro, fewer reversals are enough.
_WIDE_SWING = 0.5  # of all the thrust that is allowed
_FEWER = 0.4


class ReversalMonitor:
    def __init__(self, vehicle: VehicleBase, max_reversals: float) -> None:
        self._max_reversals = max_reversals
        self._vehicle = vehicle
        self.reset()

    def reset(self) -> None:
        self._last_strong = [0.0] * self._vehicle.actuator_count  # each thruster's last strong effort
        self._reversals = 0.0
        self._mean = np.zeros(self._vehicle.actuator_count)  # of each thruster's effort
        self._mean_size = np.zeros(self._vehicle.actuator_count)

    def check(self, motion: Motion, leg: Leg, effort: list[float], dt: float) -> FaultReport | None:
        decay = _decay(self._vehicle, dt)
        self._reversals *= decay
        if self._any_reversed(effort):
            self._reversals += 1
        self._mean = decay * self._mean + (1 - decay) * np.array(effort)
        self._mean_size = decay * self._mean_size + (1 - decay) * np.abs(effort)
        swing = (self._mean_size - np.abs(self._mean)).mean()  # the part of the effort that cancels itself
        if self._reversals > self._max_reversals * (_FEWER if swing > _WIDE_SWING else 1.0):
            return FaultReport(Fault.OSCILLATION, "oscillates: strong thrust keeps reversing")
        return None

    def _any_reversed(self, effort: list[float]) -> bool:
        any_reversed = False
        for index, fraction in enumerate(effort):
            if abs(fraction) > _STRONG_THRUST:
                any_reversed |= fraction * self._last_strong[index] < 0
                self._last_strong[index] = fraction
        return any_reversed


class RockingMonitor:
    def __init__(self, vehicle: VehicleBase, max_mean_rate: float) -> None:
        self._max_mean_rate = max_mean_rate
        self._vehicle = vehicle
        self.reset()

    def reset(self) -> None:
        self._mean_rate = 0.0  # rad/T

    def check(self, motion: Motion, leg: Leg, effort: list[float], dt: float) -> FaultReport | None:
        decay = _decay(self._vehicle, dt)
        rate = 0.0 if leg.lift_only else motion.rate * self._vehicle.time_scale  # waves rock a floating vehicle
        self._mean_rate = self._mean_rate * decay + (1 - decay) * rate
        if self._mean_rate > self._max_mean_rate:
            return FaultReport(Fault.OSCILLATION, "oscillates: the vehicle keeps rocking or spinning")
        return None


def _decay(vehicle: VehicleBase, dt: float) -> float:
    return math.exp(-dt / (_MEMORY * vehicle.time_scale))
