"""Tells a thruster that is stuck from one that is dead, once it has failed its test and is off.

Its torque shows soonest, where the water filter can estimate that. But a vehicle that keeps its track with an axis gone
meets Munk moments as large as a thruster's torque. So there it must show in the force, and for longer.

That force is what the model and a level current leave unexplained. A vertical current is not counted, as the filter
would take a stuck vertical thruster for one. T is the vehicle's time scale.
"""

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.estimation.water_filter import WaterFilter
from auv_core.vehicle.dynamics import ROTATION
from auv_core.vehicle.underwater import Vehicle

_TORQUE_SMOOTHING = 6.0  # T; longer than the Munk moment of a manoeuvre lasts
_FORCE_SMOOTHING = 12.0  # T; longer than the filter takes to follow a change of the current

# Each is a fraction of the thruster's limit.
_LEAST_BY_TORQUE = 0.4  # a weaker push cannot be told from the water's
_LEAST_BY_FORCE = 0.25  # less, as a push that turns with the hull is not taken for a current
_VERTICAL_CURRENT = 0.35  # more, for a thruster that points straight up; it is the drag of a strong one


class StillRunning:
    def __init__(self, vehicle: Vehicle, water_filter: WaterFilter) -> None:
        self._vehicle, self._filter = vehicle, water_filter
        self._axes = vehicle.allocation[:ROTATION]
        self._least_by_force = _LEAST_BY_FORCE + _VERTICAL_CURRENT * np.abs(self._axes[2])
        # The thrust of those that are off, low-passed, as each half of the wrench has it.
        self._by_torque = np.zeros(water_filter.acting_thrust.shape)
        self._by_force = np.zeros(water_filter.acting_thrust.shape)

    def restart(self, row: int) -> None:
        self._by_torque[row] = self._by_force[row] = 0.0

    def update(self, step: float) -> Mask:
        """By vehicle and thruster, whether it has been pushing. Call it every `step` time scales."""
        fraction = self._vehicle.fraction
        _low_pass(self._by_torque, fraction(self._filter.stuck.thrust), step / _TORQUE_SMOOTHING)
        _low_pass(self._by_force, fraction(self._filter.outside_force() @ self._axes), step / _FORCE_SMOOTHING)
        shows_in_torque = np.abs(self._by_torque) > _LEAST_BY_TORQUE
        shows_in_force = (np.abs(self._by_force) > self._least_by_force) & ~self._vehicle.spare_thrusters
        return np.asarray(shows_in_torque | shows_in_force)


def _low_pass(smoothed: Array, signal: Array, weight: float) -> None:
    smoothed += min(1.0, weight) * (signal - smoothed)
