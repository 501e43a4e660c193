"""Remembers the last tuning that flew well, to go back to when a new one does not. T is the vehicle's time scale."""

from collections.abc import Mapping

from auv_core.faults import Fault, FaultReport
from auv_core.vehicle.base import VehicleBase

Tuning = Mapping[str, float]  # parameter values by name

# The probation is past the longest that a monitor needs to notice anything.
_PROBATION = 45.0  # T, and at least the next
_LEAST_PROBATION = 40.0  # s

_SIGNS_OF_BAD_TUNING = (Fault.OUTSIDE_ENVELOPE, Fault.OSCILLATION, Fault.OFF_TRACK, Fault.SATURATION)


class TuningGuard:
    def __init__(self, vehicle: VehicleBase, defaults: Tuning) -> None:
        self._probation = max(_PROBATION * vehicle.time_scale, _LEAST_PROBATION)
        self._good = defaults
        self._in_force = defaults
        self._flown = 0.0  # s with no fault under the tuning in force
        self._good_one_wobbled = False  # when it last flew

    def on_tuning(self, tuning: Tuning) -> None:
        if tuning != self._in_force:
            self._in_force = tuning
            self._flown = 0.0

    def update(self, fault: FaultReport | None, dt: float, wobble: FaultReport | None = None) -> Tuning:
        """Take one step in control of the vehicle. Returns the values to put back, which are usually none.

        A `wobble` counts against a new tuning unless the good one had it too, as the new one may be meant to cure it.
        """
        if self._in_force == self._good:
            self._good_one_wobbled = wobble is not None
        elif not self._good_one_wobbled:
            fault = fault or wobble
        self._flown = 0.0 if fault else self._flown + dt
        if self._flown > self._probation:
            self._good = self._in_force
        if fault is None or fault.code not in _SIGNS_OF_BAD_TUNING:
            return {}
        return {name: value for name, value in self._good.items() if value != self._in_force[name]}
