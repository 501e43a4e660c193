"""Scores the thruster fault detector against what the simulator knows."""

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.vehicle.underwater import Vehicle

# A failed thruster counts as used once it has been asked for this fraction of its limit, for this long in all.
_USED_THRUST = 0.2
_USED_TIME = 0.5  # s
_NAMING_DEADLINE = 10.0  # s from then


class DetectionTotals:
    def __init__(self, vehicle: Vehicle, failed: Mask) -> None:
        """`failed` is the truth, as vehicles x thrusters."""
        self._vehicle = vehicle
        self._failed = failed
        self._use = np.zeros(len(failed))  # s
        self._named = np.zeros(len(failed), dtype=bool)
        self.totals = {
            "accused": np.zeros(len(failed)),  # 1 if a thruster that works was ever named
            "unnamed": np.zeros(len(failed)),  # s for which a failed thruster had been used and was not yet named
        }

    def add(self, thrust: Array, suspects: Mask, running: Mask, dt: float) -> None:
        self.totals["accused"][running & (suspects & ~self._failed).any(1)] = 1.0
        if self._failed.any():
            self._use += dt * (self._failed & (np.abs(self._vehicle.fraction(thrust)) > _USED_THRUST)).any(1)
            self._named |= (suspects & self._failed).any(1)
            self.totals["unnamed"] += dt * (running & (self._use > _USED_TIME) & ~self._named)


def detection_metrics(totals: dict[str, Array]) -> dict[str, float]:
    """Nothing for episodes that were flown without the detector."""
    if "accused" not in totals:
        return {}
    return {
        "false_alarm_rate": float(totals["accused"].mean()),
        "late_naming_rate": float((totals["unnamed"] > _NAMING_DEADLINE).mean()),
    }
