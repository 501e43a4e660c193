"""The decision loop that runs a control law: the same in training, in evaluation and on board."""

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.controller import Controller, FaultTolerant
from auv_core.estimation.estimators import make_estimator
from auv_core.safety.thruster_fault_detector import ThrusterFaultDetector
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import Vehicle


class ControlLoop:
    """Filters each measurement, lets the law decide at its own period, and holds thrust between."""

    def __init__(self, vehicle: VehicleBase, law: Controller, count: int = 1) -> None:
        self.law = law
        self.filter = make_estimator("filtered", vehicle, count)
        self.thrust = np.zeros((count, vehicle.actuator_count))
        self._watch = ThrusterFaultDetector(vehicle, count) if isinstance(vehicle, Vehicle) else None
        self.decided = False
        self._vehicle = vehicle
        self._steps = np.zeros(count)
        self._measured = np.zeros(0)
        self._elapsed = 0.0  # since the last decision
        self._due = 0.0  # until the next

    @property
    def suspects(self) -> Mask:
        """The thrusters that seem dead."""
        return self._watch.dead if self._watch else np.zeros(self.thrust.shape, dtype=bool)

    def observe(self, measured: Array, applied: Array, dt: float) -> Array:
        """Take a measurement `dt` after the last; a `dt` of 0 starts afresh. Returns the estimate."""
        self._measured = measured
        self._steps[:] = dt
        self._elapsed += dt
        # The half step makes the nearest odometry the one that decides, whatever its rate or jitter.
        self._due = self._due - dt if dt > 0 else 0.0
        self.decided = self._due <= dt / 2
        return self.filter.update(measured, applied, self._steps)

    def act(self, reference: Array, applied: Array) -> Array:
        """The thrust that answers the last measurement."""
        if self.decided:
            state = self.filter.estimate if self.law.filtered else self._measured
            thrust = self.law.act(state, reference, applied, self._elapsed)
            # An infinite output is a fault, which clipping would pass off as full thrust.
            self.thrust = self._vehicle.limit(np.where(np.isinf(thrust), np.nan, thrust))
            self._due = max(self._due, -self.law.period / 2) + self.law.period
            self._elapsed = 0.0
        return self.thrust

    def review(self, applied: Array) -> None:
        """Look for dead thrusters, given what `observe` was. It can wait until the answer has gone."""
        before = self.suspects
        if self._watch:
            self._watch.update(self._measured, applied, float(self._steps[0]))
        if (self.suspects != before).any() and isinstance(self.law, FaultTolerant):
            self.law.avoid(self.suspects)

    def rest(self) -> None:
        """Its output is not being used, so there is nothing to integrate or to find."""
        self.law.reset()
        if self._watch:
            self._watch.reset()
