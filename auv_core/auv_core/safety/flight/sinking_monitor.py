"""Notices a vehicle that has lost a thruster and is being driven down. L is the vehicle's length scale.

A stuck thruster or a down-current can do that, and the other controller would do no better, so this gives up sooner
than the straying monitor. Like that one, it integrates the vehicle's own velocity, so a position fix is not sinking.
"""

from auv_core.faults import Fault, FaultReport
from auv_core.guidance.reference import Leg
from auv_core.safety.flight.motion import Motion
from auv_core.vehicle.base import VehicleBase

_MAX_SINKING = 1.5  # L; a jump of the current seldom costs a vehicle with a dead thruster so much
_LEAST_LIMIT = 2.0  # m; a small vehicle loses several lengths while a thruster is throwing it about


class SinkingMonitor:
    def __init__(self, vehicle: VehicleBase) -> None:
        self._limit = max(_MAX_SINKING * vehicle.length_scale, _LEAST_LIMIT)
        self.reset()

    def reset(self) -> None:
        self._sunk = 0.0  # m that it has moved down from the leg, and not come back

    def check(self, motion: Motion, leg: Leg, lacks_thrusters: bool, dt: float) -> FaultReport | None:
        """It counts from before a thruster is named, as that takes some seconds."""
        if leg.depth_only:
            is_way_up = leg.lift_only or leg.start != leg.end  # which the supervisor judges
            below_leg = 0.0 if is_way_up else leg.end[2] - motion.position[2]
        else:
            _, _, below_leg = leg.cross_track_error(motion.position)
        self._sunk = max(0.0, min(self._sunk - motion.velocity[2] * dt, below_leg))
        if lacks_thrusters and self._sunk > self._limit:
            return FaultReport(Fault.SINKING, f"has sunk {self._sunk:.1f} m under its leg, with a thruster gone")
        return None
