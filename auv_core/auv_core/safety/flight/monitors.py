"""The monitors by which a controller node judges its own flying."""

from typing import Protocol

from auv_core.arrays import Array
from auv_core.faults import FaultReport
from auv_core.guidance.reference import Leg
from auv_core.safety.flight.envelope_monitor import EnvelopeMonitor
from auv_core.safety.flight.limits import STRICT, MonitorLimits
from auv_core.safety.flight.motion import Motion
from auv_core.safety.flight.oscillation_monitor import ReversalMonitor, RockingMonitor
from auv_core.safety.flight.progress_monitor import ProgressMonitor
from auv_core.safety.flight.saturation_monitor import SaturationMonitor
from auv_core.safety.flight.sinking_monitor import SinkingMonitor
from auv_core.safety.flight.straying_monitor import StrayingMonitor
from auv_core.safety.flight.wobble_monitor import WobbleMonitor
from auv_core.vehicle.base import VehicleBase

_MAX_STEP = 0.5  # s; a gap in odometry is not time for which the controller can be blamed


class Monitor(Protocol):
    """Judges a controller by what the vehicle does over time. A fault clears when its cause does."""

    def reset(self) -> None:
        """Forget the past."""

    def check(self, motion: Motion, leg: Leg, effort: list[float], dt: float) -> FaultReport | None:
        """Take one step of the flight. The text of a fault follows the controller's name.

        `effort` is each thruster's thrust, as a signed fraction of what it is allowed.
        """


class FlightMonitors:
    def __init__(self, vehicle: VehicleBase, limits: MonitorLimits = STRICT) -> None:
        self.thrust_limit = 1.0  # the fraction of full thrust that may be used
        self.lacks_thrusters = False  # it may then have given up its heading, so turning is no fault
        self.wobble: FaultReport | None = None  # as of the last check; it is no fault of the flight
        self._vehicle = vehicle
        self._wobble = WobbleMonitor(vehicle)
        self._envelope = EnvelopeMonitor(vehicle, limits.outside_envelope)
        self._sinking = SinkingMonitor(vehicle)
        self._conduct: list[Monitor] = [
            ReversalMonitor(vehicle, limits.reversals),
            RockingMonitor(vehicle, limits.mean_rate),
            StrayingMonitor(vehicle, limits.departure),
            ProgressMonitor(vehicle, limits.without_progress),
            SaturationMonitor(vehicle, limits.without_progress),
        ]

    def check_flying(
        self, estimate: list[float], leg: Leg, thrust: Array, dt: float, watch_conduct: bool = True
    ) -> FaultReport | None:
        """`thrust` is what the thrusters were sent. Without `watch_conduct` only the envelope counts."""
        motion, dt = Motion.of(estimate, ignore_turning=self.lacks_thrusters), min(dt, _MAX_STEP)
        effort = (self._vehicle.fraction(thrust) / self.thrust_limit).tolist()
        monitors: list[Monitor] = [self._envelope, *self._conduct] if watch_conduct else [self._envelope]
        self.wobble = self._wobble.check(motion, leg, dt) if watch_conduct else None
        faults = [monitor.check(motion, leg, effort, dt) for monitor in monitors]  # each must see every step
        sinking = self._sinking.check(motion, leg, self.lacks_thrusters, dt) if watch_conduct else None
        return sinking or next(filter(None, faults), None)

    def check_in_shadow(self, estimate: list[float], leg: Leg) -> FaultReport | None:
        """A controller is not to blame for another's flying, but must not be given a state that it cannot fly."""
        self.reset()
        return self._envelope.check(Motion.of(estimate), leg, [], 0.0)

    def reset(self) -> None:
        self.wobble = None
        self._wobble.reset()
        self._envelope.reset()
        self._sinking.reset()
        for monitor in self._conduct:
            monitor.reset()
