"""The decision loop that runs a control law: the same in training, in evaluation and on board."""

from collections.abc import Collection
from typing import Protocol, runtime_checkable

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.controller import Controller, FaultTolerant
from auv_core.estimation.estimators import EstimatorKind, Unfiltered, make_estimator
from auv_core.estimation.state_filter import StateFilter
from auv_core.estimation.water_filter import WaterFilter
from auv_core.faults import Fault
from auv_core.guidance.reference import DEPTH_ONLY, HEADING, HEADING_MODE, LIFT_ONLY, HeadingMode
from auv_core.guidance.speed_governor import USUAL_TILT, SpeedGovernor
from auv_core.safety.thrusters.detector import ThrusterFaultDetector
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import Vehicle


@runtime_checkable
class ChoosesEstimator(Protocol):
    """A law that names the estimator whose rows it reads. Any other gets the state filter's, or the measurement."""

    estimator_kind: EstimatorKind


@runtime_checkable
class FliesLevel(Protocol):
    """A law that tilts less in ordinary flight than a policy does, so that its speed can be cut sooner."""

    usual_tilt: float  # rad


class Protection:
    """What keeps an underwater vehicle safe under any law."""

    def __init__(self, vehicle: Vehicle, count: int) -> None:
        self.filter = WaterFilter(vehicle, count)
        self.governor = SpeedGovernor(vehicle, count)
        self.detector = ThrusterFaultDetector(vehicle, self.filter)


class ControlLoop:
    """Filters each measurement, lets the law decide at its own period, and holds the thrust between decisions.

    For each odometry call `observe`, then `act`, and then `detect_faults` or `idle`.
    """

    def __init__(self, vehicle: VehicleBase, law: Controller, count: int = 1, *, protected: bool = True) -> None:
        """Under water, a `protected` loop limits the law's speed, and finds failed thrusters and keeps them off.

        Training goes without, so that a policy meets the conditions that it is being trained for.
        """
        self.thrust = np.zeros((count, vehicle.actuator_count))  # the answer to the last measurement
        self.decided = False  # whether the last measurement is one at which the law decides
        self.protection = Protection(vehicle, count) if protected and isinstance(vehicle, Vehicle) else None
        self._vehicle = vehicle
        self._count = count
        self._law_thrust = self.thrust
        self._disabled = np.zeros(vehicle.actuator_count, dtype=bool)
        self._thrust_limit = 1.0
        self._bandwidth = 1.0
        self._unavailable = np.zeros(self.thrust.shape, dtype=bool)
        self._wave: Array | float = 0.0  # the part of `thrust` that tests a thruster, which the filters are not told of
        self._in_control = True
        self._measured = np.zeros(0)
        self._dt = 0.0  # s between the last two measurements
        self._since_decision = 0.0  # s
        self._until_decision = 0.0  # s
        self._kind: EstimatorKind | None = None
        self._estimator: StateFilter | Unfiltered | None = None
        self.law = law

    @property
    def law(self) -> Controller:
        """It may be replaced in flight. Its estimator carries on, unless the new law reads another kind."""
        return self._law

    @law.setter
    def law(self, law: Controller) -> None:
        self._law = law
        self._fault_tolerant_law = law if isinstance(law, FaultTolerant) else None
        if self.protection:
            self.protection.governor.usual_tilt = law.usual_tilt if isinstance(law, FliesLevel) else USUAL_TILT
        default_kind: EstimatorKind | None = "filtered" if law.filtered else None
        kind = law.estimator_kind if isinstance(law, ChoosesEstimator) else default_kind
        if kind != self._kind:
            self._kind = kind
            if kind == "water" and self.protection:
                self._estimator = self.protection.filter
            else:
                self._estimator = make_estimator(kind, self._vehicle, self._count) if kind else None
            self.tune(self._bandwidth)
        if self._fault_tolerant_law:
            self._fault_tolerant_law.avoid(self._unavailable)

    @property
    def law_input(self) -> Array:
        """The state that the law is given when it decides."""
        return self._estimator.output if self._estimator else self._measured

    @property
    def suspects(self) -> Mask:
        """The thrusters that have failed, as vehicles x thrusters."""
        if self.protection:
            return self.protection.detector.failed
        return np.zeros(self.thrust.shape, dtype=bool)

    def thruster_faults(self) -> dict[int, Fault]:
        """How each of the first vehicle's failed thrusters has failed."""
        codes = self.protection.detector.faults[0].tolist() if self.protection else []
        return {thruster: Fault(code) for thruster, code in enumerate(codes) if code}

    def tune(self, bandwidth: float) -> None:
        """As `StateFilter.tune`."""
        self._bandwidth = bandwidth
        if self._estimator and self._law.filtered:
            self._estimator.tune(bandwidth)
        if self.protection:
            self.protection.filter.tune(bandwidth)

    def restrict(self, disabled: Collection[int], thrust_limit: float) -> None:
        """The thrusters that the operator has turned off, and the fraction of full thrust that the others may give."""
        self._disabled = np.array([index in disabled for index in range(self._vehicle.actuator_count)])
        self._thrust_limit = thrust_limit

    def note_surface(self, may_be_surfaced: Mask) -> None:
        """Those vehicles may be partly out of the water."""
        if self.protection:
            self.protection.filter.water.at_surface = may_be_surfaced

    def adopt_failures(self, thrusters: Collection[int]) -> None:
        """Take these, and no others, to have failed, as the controller that is flying has found."""
        if self.protection and (thrusters or self.suspects.any()):
            failed = np.isin(range(self._vehicle.actuator_count), list(thrusters))
            self.protection.detector.adopt(np.tile(failed, (self._count, 1)))
            self._tell_of_failures()

    def restart(self, rows: Mask, measured: Array) -> None:
        """Start the estimates of those vehicles afresh from `measured`, as for a new episode.

        The batch shares one schedule, so the next `act` decides for every vehicle.
        """
        self._measured = measured
        self._until_decision = 0.0
        self.decided = True
        if self.protection:
            self.protection.filter.restart(rows, measured)
            self.protection.governor.restart(rows)
        if self._own_estimator:
            self._own_estimator.restart(rows, measured)

    def observe(self, measured: Array, applied: Array, dt: float) -> Array:
        """Take a measurement, made `dt` seconds after the last one with `applied` on. Returns the best estimate.

        A `dt` of 0 starts afresh. A row whose position is NaN is odometry that was lost.
        """
        self._measured = measured
        self._dt = dt
        applied = applied - self._wave
        self._since_decision += dt
        self._until_decision = self._until_decision - dt if dt > 0 else 0.0
        # Allowing half a step makes the odometry nearest to the due time decide, whatever its rate or jitter.
        self.decided = self._until_decision <= dt / 2

        if self._own_estimator and (self._law.filtered or self.decided):
            elapsed = dt if self._law.filtered else self._since_decision
            self._own_estimator.update(measured, self._as_the_law_knows_it(applied), self._for_each_vehicle(elapsed))
        if not self.protection:
            return self.law_input
        self.protection.filter.update(measured, applied, self._for_each_vehicle(dt))
        return self.protection.filter.estimate

    def act(self, reference: Array, applied: Array) -> Array:
        """The thrust that answers the last measurement, within the vehicle's limits."""
        if self.decided:
            self._decide(reference, self._as_the_law_knows_it(applied - self._wave))
        self.thrust = self._law_thrust * ~self._unavailable  # a NaN stays one
        self._wave = 0.0
        if self.protection and self.protection.detector.probe.active.any():
            self.thrust, self._wave = self.protection.detector.excite(self.thrust, self._thrust_limit)
        return self.thrust

    def detect_faults(self) -> None:
        """Learn from the last measurement, and look for failed thrusters. This can wait until the thrust is sent."""
        self._in_control = True
        if self.protection and self.protection.filter.learn(self.protection.detector.probe.active):
            self.protection.detector.update(self._dt)
            self._tell_of_failures()

    def idle(self) -> None:
        """Call this instead while the law's output is not being used: there is then nothing to integrate or to test."""
        self._in_control = False
        self._law.reset()
        if self.protection:
            self.protection.detector.idle()
            self.protection.filter.learn(self.protection.detector.probe.active)
            self._tell_of_failures()

    def _decide(self, reference: Array, applied: Array) -> None:
        if self.protection:
            self.protection.detector.afloat = reference[:, LIFT_ONLY] > 0
            self.protection.filter.stuck.drifting = reference[:, DEPTH_ONLY] > 0
            reference = self.protection.governor.govern(reference, self.protection.filter.output, self._since_decision)
            self._free_lost_headings(reference)
        thrust = self._law.act(self.law_input, reference, applied, self._since_decision)
        # An infinite output is a fault, which clipping would pass off as full thrust.
        self._law_thrust = self._vehicle.limit(np.where(np.isinf(thrust), np.nan, thrust))
        # The timing error is carried over so that the mean period is right, but a long gap is not made up for.
        period = self._law.period
        self._until_decision = max(self._until_decision, -period / 2) + period
        self._since_decision = 0.0

    def _free_lost_headings(self, reference: Array) -> None:
        """A vehicle that has lost an axis gives up facing along its track, so that it can keep to it."""
        assert isinstance(self._vehicle, Vehicle)
        has_lost_an_axis = ((self._disabled | self._unavailable) & ~self._vehicle.spare_thrusters).any(1)
        reference[has_lost_an_axis & (reference[:, HEADING_MODE] == HeadingMode.ALONG_TRACK), HEADING] = np.nan

    @property
    def _own_estimator(self) -> StateFilter | Unfiltered | None:
        """The law's estimator, unless that is the protection's filter."""
        return None if self.protection and self._estimator is self.protection.filter else self._estimator

    def _as_the_law_knows_it(self, applied: Array) -> Array:
        """A law that cannot be told to avoid a thruster is shown its own command for one that is kept off.

        To that law it is then a dead thruster, which it can feel.
        """
        if self._fault_tolerant_law or not self._in_control or not self.protection:
            return applied
        kept_off = self._disabled | self._unavailable
        return np.where(kept_off, np.nan_to_num(self._law_thrust), applied) if kept_off.any() else applied

    def _tell_of_failures(self) -> None:
        if not self.protection:
            return
        distrusted, unavailable = self.protection.detector.distrusted, self.protection.detector.unavailable
        self.protection.filter.distrust(distrusted)
        withdrawn = unavailable & ~self._unavailable & ~distrusted
        if withdrawn.any():
            self.protection.filter.withdraw(withdrawn)
        if self._fault_tolerant_law and (unavailable != self._unavailable).any():
            self._fault_tolerant_law.avoid(unavailable)
        self._unavailable = unavailable

    def _for_each_vehicle(self, seconds: float) -> Array:
        return np.full(self._count, seconds, dtype=float)
