"""The monitors by which a controller node judges its own flying."""

from typing import Protocol

from auv_core.arrays import Array
from auv_core.faults import FaultReport
from auv_core.guidance.reference import Leg
from auv_core.safety.envelope_monitor import EnvelopeMonitor
from auv_core.safety.oscillation_monitor import OscillationMonitor
from auv_core.safety.progress_monitor import ProgressMonitor
from auv_core.vehicle.base import VehicleBase

_MAX_STEP = 0.5  # s; a gap in odometry is not time for which the controller can be blamed


class BehaviourMonitor(Protocol):
    """Judges a controller by what the vehicle does over time."""

    def reset(self) -> None:
        """Forget the past."""

    def check(self, estimate: list[float], leg: Leg, thrust: Array, dt: float) -> FaultReport | None:
        """Take one step of the flight. The text of a fault follows the controller's name."""


class FlightMonitors:
    def __init__(self, vehicle: VehicleBase) -> None:
        self._envelope = EnvelopeMonitor(vehicle)
        self._behaviour: list[BehaviourMonitor] = [OscillationMonitor(vehicle), ProgressMonitor(vehicle)]

    def check_envelope(self, estimate: list[float]) -> FaultReport | None:
        """This holds in shadow too: a controller must not be given a state that it cannot fly."""
        return self._envelope.check(estimate)

    def check_behaviour(self, estimate: list[float], leg: Leg, thrust: Array, dt: float) -> FaultReport | None:
        """Call only while this controller is the one flying."""
        for monitor in self._behaviour:
            if fault := monitor.check(estimate, leg, thrust, min(dt, _MAX_STEP)):
                return fault
        return None

    def reset(self) -> None:
        for monitor in self._behaviour:
            monitor.reset()
