"""The decision loop that runs a control law: the same in training, in evaluation and on board."""

from typing import Protocol, runtime_checkable

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.controller import Controller, FaultTolerant
from auv_core.estimation.estimators import EstimatorKind, make_estimator
from auv_core.safety.thruster_fault_detector import ThrusterFaultDetector
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import Vehicle


@runtime_checkable
class ChoosesEstimator(Protocol):
    """A law that, when it is not `filtered`, reads the estimate of another estimator in place of the measurement."""

    estimator_kind: EstimatorKind


class ControlLoop:
    """Filters each measurement, lets the law decide at its own period, and holds the thrust between decisions.

    For each odometry call `observe`, then `act`, and then `detect_faults` or `idle`.
    """

    def __init__(self, vehicle: VehicleBase, law: Controller, count: int = 1, *, monitored: bool = True) -> None:
        """A `monitored` loop keeps `filter` and `suspects` up to date whatever the law, for the safety monitors.

        Otherwise it computes only what the law uses, which saves time in training and evaluation.
        """
        self.filter = make_estimator("filtered", vehicle, count)
        self.thrust = np.zeros((count, vehicle.actuator_count))
        self.decided = False  # whether the last measurement is one at which the law decides
        self._vehicle = vehicle
        self._count = count
        self._monitored = monitored
        self._measured = np.zeros(0)
        self._dt = 0.0  # s between the last two measurements
        self._since_decision = 0.0  # s
        self._until_decision = 0.0  # s
        self._install(law)

        self._fault_detector = None
        if isinstance(vehicle, Vehicle) and (monitored or isinstance(law, FaultTolerant)):
            self._fault_detector = ThrusterFaultDetector(vehicle, count)

    @property
    def law(self) -> Controller:
        """It may be replaced in flight. The state filter carries on, and the new law's own estimator starts afresh."""
        return self._law

    @law.setter
    def law(self, law: Controller) -> None:
        if law is not self._law:
            self._install(law)

    @property
    def law_input(self) -> Array:
        """The state that the law is given when it decides."""
        if self._law.filtered:
            return self.filter.estimate
        if self._law_estimator:
            return self._law_estimator.estimate
        return self._measured

    @property
    def suspects(self) -> Mask:
        """The thrusters that seem dead, as vehicles x thrusters."""
        if self._fault_detector:
            return self._fault_detector.dead
        return np.zeros(self.thrust.shape, dtype=bool)

    def restart(self, rows: Mask, measured: Array) -> None:
        """Start the estimates of those vehicles afresh from `measured`, as for a new episode.

        The batch shares one schedule, so the next `act` decides for every vehicle.
        """
        self._measured = measured
        self._until_decision = 0.0
        self.decided = True
        if self._uses_filter:
            self.filter.restart(rows, measured)
        if self._law_estimator:
            self._law_estimator.restart(rows, measured)

    def observe(self, measured: Array, applied: Array, dt: float) -> Array:
        """Take a measurement, made `dt` seconds after the last one with `applied` on. Returns the filter's estimate.

        A `dt` of 0 starts afresh. A row whose position is NaN is odometry that was lost.
        """
        self._measured = measured
        self._dt = dt
        self._since_decision += dt
        self._until_decision = self._until_decision - dt if dt > 0 else 0.0
        # Allowing half a step makes the odometry nearest to the due time decide, whatever its rate or jitter.
        self.decided = self._until_decision <= dt / 2

        if self._uses_filter:
            self.filter.update(measured, applied, self._for_each_vehicle(dt))
        if self._law_estimator and self.decided:
            self._law_estimator.update(measured, applied, self._for_each_vehicle(self._since_decision))
        return self.filter.estimate

    def act(self, reference: Array, applied: Array) -> Array:
        """The thrust that answers the last measurement, within the vehicle's limits."""
        if self.decided:
            thrust = self._law.act(self.law_input, reference, applied, self._since_decision)
            # An infinite output is a fault, which clipping would pass off as full thrust.
            self.thrust = self._vehicle.limit(np.where(np.isinf(thrust), np.nan, thrust))
            # The timing error is carried over so that the mean period is right, but a long gap is not made up for.
            period = self._law.period
            self._until_decision = max(self._until_decision, -period / 2) + period
            self._since_decision = 0.0
        return self.thrust

    def detect_faults(self, applied: Array) -> None:
        """Look for dead thrusters in what `observe` was given. This can wait until the thrust has been sent."""
        if not self._fault_detector:
            return
        before = self.suspects.copy()
        self._fault_detector.update(self._measured, applied, float(self._dt))
        if (self.suspects != before).any() and isinstance(self._law, FaultTolerant):
            self._law.avoid(self.suspects)

    def idle(self) -> None:
        """Call this while the law's output is not being used: there is then nothing to integrate or to detect."""
        self._law.reset()
        if self._fault_detector:
            self._fault_detector.reset()

    @property
    def _uses_filter(self) -> bool:
        return self._monitored or self._law.filtered

    def _install(self, law: Controller) -> None:
        self._law = law
        self._law_estimator = None
        if not law.filtered and isinstance(law, ChoosesEstimator):
            self._law_estimator = make_estimator(law.estimator_kind, self._vehicle, self._count)

    def _for_each_vehicle(self, seconds: float) -> Array:
        return np.full(self._count, seconds, dtype=float)
