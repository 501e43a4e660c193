"""Names a thruster that is dead, reversed or stuck.

What can be seen passively is not enough to tell a failed thruster from the water. So `suspicion` only chooses
a thruster, and `probe` tests it. One that was named is tested again now and then, as weed can come free.
T is the vehicle's time scale.
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.estimation.thrust_response import twist_units
from auv_core.estimation.water_filter import WaterFilter
from auv_core.faults import Fault
from auv_core.safety.thrusters.probe import ThrusterProbe, Verdict
from auv_core.safety.thrusters.stuck import StuckSigns
from auv_core.safety.thrusters.suspicion import MEMORY, ThrusterSuspicion
from auv_core.state import ATTITUDE, DISTURBANCE, ESTIMATE_SIZE
from auv_core.vehicle.dynamics import ROTATION
from auv_core.vehicle.underwater import Vehicle

_REVIEW_PERIOD = 0.25  # T between looks at the suspicions; a shorter one costs processor time
_CLEAR_LEAD = 4.0  # of the ratio, over every other thruster
_OVERWHELMING_LEAD = 12.0  # the same, for a thruster without which an axis is lost
_ALIKE = 0.6  # the cosine between two thrusters' effects, from which one can be mistaken for the other
_OVERTAKE = 6.0  # the lead at which another thruster takes the place of one that is being driven alone
_THRESHOLD = 4.5  # the log-likelihood ratio that starts a test; lower finds a failure sooner, and tests more that work
# A dead thruster is soon driven to its limit, where its command no longer changes and nothing more can be seen. So a
# thruster that works hard needs less to be tested, unless it has been lately.
_HARD_WORK_BONUS = 2.0  # added to the ratio at full thrust
# Testing a spare thruster, one that the others can stand in for, costs little. So that needs less still.
_SPARE_BONUS, _SPARE_HARD_WORK_BONUS = 0.8, 4.0
# One that hardly turns the vehicle looks just like a current when it is dead, and is tested for hard work alone.
_HARD_WORK = 0.4  # of its limit
_WORK_SMOOTHING = 2.0  # T
_PASS_CREDIT = 3.0  # after a pass, the ratio must rise by this much more before the next test
_MAX_TEST_TILT = math.radians(20)  # well above what a test causes by itself
_PASS_VALIDITY = 60.0  # s
_RETEST_PERIOD = 20.0  # s after which a thruster that has failed is tested again
# No thruster of a vehicle that is held or aground responds. So when one more than this fails, all are taken back.
_MAX_FAILED = 2

_STUCK_BONUS = 8.0  # added to the ratio of one that looks stuck, as the ratio sees little of a steady push
_MAX_LEVERAGE = 0.95  # of a spare thruster; at 1, no mix of the others does what it does


class ThrusterFaultDetector:
    """Watches the vehicles of a water filter. `faults` has a `Fault` code for each vehicle and thruster."""

    def __init__(self, vehicle: Vehicle, water_filter: WaterFilter) -> None:
        count = len(water_filter.estimate)
        per_thruster = (count, vehicle.thrusters)
        self.faults = np.zeros(per_thruster, dtype=int)
        self.afloat = np.zeros(count, dtype=bool)  # the surface resists the wave, so no test is started there
        self.probe = ThrusterProbe(vehicle, count)
        self._vehicle = vehicle
        self._filter = water_filter
        self._rows = np.arange(count)
        self._units = twist_units(vehicle)
        self._signatures = water_filter.response.signatures / self._units
        self._suspicion = ThrusterSuspicion(self._signatures, count)
        # A spare thruster has a part in the null space of the allocation matrix: the others can stand in for it.
        self._is_spare = np.diag(np.linalg.pinv(vehicle.allocation) @ vehicle.allocation) < _MAX_LEVERAGE
        pushing, turning = np.linalg.norm(self._signatures.reshape(-1, 2, 3), axis=2).T
        self._pushes_straight = pushing > turning
        directions = self._signatures / np.linalg.norm(self._signatures, axis=1, keepdims=True)
        self._are_alike = np.abs(directions @ directions.T) > _ALIKE
        self._since_review = 0.0  # T
        self._looked_stuck = np.zeros(count, dtype=bool)  # the thruster that is being tested, when its test began
        self._credit = np.zeros(per_thruster)
        self._work = np.zeros(per_thruster)  # the thrust as a fraction of its limit, low-passed
        self._since_test = np.full(per_thruster, np.inf)  # s
        self._stuck = StuckSigns(vehicle, self._signatures, self._is_spare, count)

    @property
    def failed(self) -> Mask:
        return self.faults != Fault.NONE

    @property
    def unavailable(self) -> Mask:
        """The thrusters that a control law must do without: the failed ones, and one that is being driven alone."""
        unavailable = self.failed
        unavailable[self._rows, self.probe.thruster] |= self.probe.alone
        return unavailable

    def idle(self) -> None:
        """Drop any test and the suspicions, as another controller's commands go out."""
        every_row = np.ones(len(self._rows), dtype=bool)
        self.probe.stop(every_row)
        self._suspicion.clear(every_row)

    def adopt(self, failed: Mask) -> None:
        """Take over the findings of another controller, or clear them."""
        self._since_test[failed & ~self.failed] = 0.0
        self.faults = np.where(failed, np.where(self.failed, self.faults, Fault.THRUSTER_DEAD), Fault.NONE)

    def update(self, dt: float) -> None:
        """Call after the water filter has learnt from a measurement, `dt` seconds after the last."""
        step = dt / self._vehicle.time_scale
        response = self._filter.response
        z = response.twist_innovation / self._units
        u = response.thrust_innovation * ~self.unavailable
        phi = np.where(z == 0.0, 0.0, u @ self._signatures)  # an axis that was not measured has no innovation
        self._suspicion.add(z, phi, u, ~self.probe.active | self.probe.alone, step)
        if self.probe.active.any():
            self._conclude(self.probe.update(*self._shown_thrust(z, u), np.asarray(z.any(1)), dt))

        self._since_review += step
        if self._since_review >= _REVIEW_PERIOD:
            self._start_tests(self._since_review)
            if self.failed.any():
                cancelled = self._stuck.is_being_cancelled(self._filter.acting_thrust, self._since_review)
                self.faults[self.failed & cancelled] = Fault.THRUSTER_STUCK
            self._since_review = 0.0

    def _shown_thrust(self, z: Array, u: Array) -> tuple[Array, Array]:
        """The tested thruster's thrust that best explains the motion: with the others' part taken off, and as it is."""
        others = np.arange(u.shape[1]) != self.probe.thruster[:, None]
        phi = np.where(z == 0.0, 0.0, (u * others) @ self._signatures)
        phi[:, ROTATION:] *= self._filter.response.gains
        signature = self._signatures[self.probe.thruster]
        projection = signature / (signature * signature).sum(1, keepdims=True)
        return (projection * (z - phi)).sum(1), (projection * z).sum(1)

    def _start_tests(self, step: float) -> None:
        """Each thruster's urgency is its ratio, raised or lowered by what else is known. The most urgent is tested."""
        self._since_test += step * self._vehicle.time_scale
        self._credit *= max(0.0, 1 - step / MEMORY)
        fraction = self._vehicle.fraction(self._filter.acting_thrust)
        self._work += min(1.0, step / _WORK_SMOOTHING) * (fraction - self._work)
        self._suspicion.fit()

        if self.failed.any():
            self._spare_the_rest()
        untested = self._since_test > _PASS_VALIDITY
        all_work = ~self.failed.any(1, keepdims=True)  # otherwise a lasting push is explained, and no thruster is spare
        spare = self._is_spare & all_work
        bonus = np.where(
            spare, _SPARE_BONUS + _SPARE_HARD_WORK_BONUS * np.abs(self._work), _HARD_WORK_BONUS * np.abs(self._work)
        )
        urgency = self._suspicion.log_ratio - self._credit + untested * bonus
        disturbance = self._filter.estimate[:, DISTURBANCE:ESTIMATE_SIZE] / self._units
        looks_stuck = self._stuck.explains(disturbance) & all_work & (untested | self._is_tilted()[:, None])
        urgency += _STUCK_BONUS * looks_stuck
        overworked = untested & self._pushes_straight & (np.abs(self._work) > _HARD_WORK)
        urgency = np.where(overworked, np.maximum(urgency, _THRESHOLD), urgency)
        urgency = np.where(self.failed, (self._since_test > _RETEST_PERIOD) * _THRESHOLD, urgency)
        chosen = urgency.argmax(1)
        # If the wrong one is being done without, the failed one is left with more work, and soon stands out.
        tested = (self._rows, self.probe.thruster)
        ratio = self._suspicion.log_ratio
        overtaken = self.probe.alone & (ratio[self._rows, chosen] > np.maximum(ratio[tested], 0.0) + _OVERTAKE)
        overtaken &= self._are_alike[self.probe.thruster, chosen]
        overtaken &= ~self._looked_stuck  # the ratios only show the others at work against that
        starting = (~self.probe.active | overtaken) & ~self.afloat & (urgency.max(1) >= _THRESHOLD)
        if starting.any():
            # Two thrusters opposite each other can look alike, and doing without the wrong one loses an axis. So the
            # gentle part is skipped only for one that stands out.
            runner_up, first = np.sort(np.column_stack([urgency, np.zeros(len(chosen))]), axis=1)[:, -2:].T
            looks_reversed = self._suspicion.looks_reversed[self._rows, chosen]
            lead = np.where(spare[self._rows, chosen] | looks_reversed, _CLEAR_LEAD, _OVERWHELMING_LEAD)
            alone = self.failed[self._rows, chosen] | (first > runner_up + lead)
            self._looked_stuck[starting] = looks_stuck[self._rows, chosen][starting]
            self.probe.start(starting, chosen, alone)

    def _spare_the_rest(self) -> None:
        """A vehicle that has lost one thruster may capsize without a second, so a test that tilts it is broken off."""
        at_risk = self.failed.any(1) & self._is_tilted()
        self.probe.stop(at_risk & ~self.failed[self._rows, self.probe.thruster])
        self._credit[at_risk] = np.maximum(self._suspicion.log_ratio[at_risk], 0.0) + _PASS_CREDIT

    def _is_tilted(self) -> Mask:
        x, y = self._filter.estimate[:, ATTITUDE : ATTITUDE + 2].T
        return np.asarray(np.hypot(x, y) > math.sin(_MAX_TEST_TILT / 2))

    def _conclude(self, verdicts: Array) -> None:
        for row in np.flatnonzero(verdicts != Verdict.PENDING).tolist():
            tested = (row, self.probe.thruster[row])
            self._since_test[tested] = 0.0
            if verdicts[row] == Verdict.WORKS:
                self.faults[tested] = Fault.NONE
                self._credit[tested] = max(0.0, self._suspicion.log_ratio[tested]) + _PASS_CREDIT
            elif verdicts[row] != Verdict.UNCLEAR and self.faults[tested] == Fault.NONE:
                is_reversed = verdicts[row] == Verdict.REVERSED
                self.faults[tested] = Fault.THRUSTER_REVERSED if is_reversed else Fault.THRUSTER_DEAD
                # It explains what the others were suspected of, and it has been misleading the filter.
                self._suspicion.clear(self._rows == row)
                self._filter.forget(self._rows == row)
                self._stuck.restart(row)
                dead = self.faults[row] == Fault.THRUSTER_DEAD
                if dead.sum() > _MAX_FAILED:
                    self.faults[row, dead] = Fault.NONE
