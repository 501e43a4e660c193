"""Names a thruster that is dead, reversed or stuck.

What can be seen passively is not enough to tell a failed thruster from the water. So `thruster_suspicion` only chooses
a thruster, and `thruster_probe` tests it. One that was named is tested again now and then, as weed can come free.
T is the vehicle's time scale.
"""

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.estimation.thrust_response import twist_units
from auv_core.estimation.water_filter import WaterFilter
from auv_core.faults import Fault
from auv_core.safety.thruster_probe import ThrusterProbe, Verdict
from auv_core.safety.thruster_suspicion import MEMORY, ThrusterSuspicion
from auv_core.state import ANGULAR_DISTURBANCE, ESTIMATE_SIZE
from auv_core.vehicle.dynamics import ROTATION
from auv_core.vehicle.underwater import Vehicle

_REVIEW_PERIOD = 0.4  # T between looks at the suspicions; a shorter one costs processor time
_STRONG_SUSPICION = 10.0  # above this ratio, the gentle part of the test would only lose time
_THRESHOLD = 5.0  # the log-likelihood ratio that starts a test; lower finds a failure sooner, and tests more that work
# A dead thruster is soon driven to its limit, where its command no longer changes and nothing more can be seen. So a
# thruster that works hard needs less to be tested, unless it has been lately.
_HARD_WORK_BONUS = 6.0  # added to the ratio at full thrust
_WORK_SMOOTHING = 2.0  # T
_PASS_CREDIT = 3.0  # after a pass, the ratio must rise by this much more before the next test
_PASS_VALIDITY = 60.0  # s
_RETEST_PERIOD = 20.0  # s after which a thruster that has failed is tested again
# No thruster of a vehicle that is held or aground responds. So when one more than this fails, all are taken back.
_MAX_FAILED = 2

# A thruster with no response is stuck if the torque that it would give stays on, though it is no longer commanded.
_STUCK_THRUST = 0.6  # of its limit; a weaker push cannot be told from the water's
_STUCK_SMOOTHING = 4.0  # T
_STUCK_ALIGNMENT = 0.9  # the cosine between the disturbance and that torque
_TINY = 1e-12  # keeps a thruster with no lever arm from dividing by zero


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
        self._since_review = 0.0  # T
        self._credit = np.zeros(per_thruster)
        self._work = np.zeros(per_thruster)  # the thrust as a fraction of its limit, low-passed
        self._since_test = np.full(per_thruster, np.inf)  # s
        self._lasting_torque = np.zeros((count, 3))  # rad/s^2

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
        self.probe.active[:] = False
        self.probe.alone[:] = False
        self._suspicion.clear(np.ones(len(self._rows), dtype=bool))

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
        self._suspicion.add(z, phi, u, ~self.probe.active, step)
        if self.probe.active.any():
            self._conclude(self.probe.update(self._unexplained_thrust(z, phi), np.asarray(z.any(1)), dt))

        self._since_review += step
        if self._since_review >= _REVIEW_PERIOD:
            self._start_tests(self._since_review)
            self._find_stuck(self._since_review)
            self._since_review = 0.0

    def _unexplained_thrust(self, z: Array, phi: Array) -> Array:
        """The thrust of each vehicle's tested thruster that best explains the residual, by weighted least squares."""
        tested = (self._rows, self.probe.thruster)
        signature = self._signatures[self.probe.thruster]
        weights = signature / self._suspicion.variance[tested]
        return (weights * (z - self._suspicion.gains[tested] * phi)).sum(1) / (weights * signature).sum(1)

    def _start_tests(self, step: float) -> None:
        self._since_test += step * self._vehicle.time_scale
        self._credit *= max(0.0, 1 - step / MEMORY)
        fraction = self._vehicle.fraction(self._filter.acting_thrust)
        self._work += min(1.0, step / _WORK_SMOOTHING) * (fraction - self._work)
        self._suspicion.fit()

        untested = self._since_test > _PASS_VALIDITY
        urgency = self._suspicion.log_ratio - self._credit + untested * _HARD_WORK_BONUS * np.abs(self._work)
        urgency = np.where(self.failed, (self._since_test > _RETEST_PERIOD) * _THRESHOLD, urgency)
        starting = ~(self.probe.active | self.afloat) & (urgency.max(1) >= _THRESHOLD)
        if starting.any():
            chosen = urgency.argmax(1)
            # A reversed thruster makes the loop run away, so one that looks so is taken out of it at once.
            looks_reversed = self._suspicion.looks_reversed
            alone = self.failed | looks_reversed | ~untested | (self._suspicion.log_ratio > _STRONG_SUSPICION)
            self.probe.start(starting, chosen, alone[self._rows, chosen], looks_reversed[self._rows, chosen])

    def _conclude(self, verdicts: Array) -> None:
        for row in np.flatnonzero(verdicts != Verdict.PENDING):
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
                self._lasting_torque[row] = 0.0
                dead = self.faults[row] == Fault.THRUSTER_DEAD
                if dead.sum() > _MAX_FAILED:
                    self.faults[row, dead] = Fault.NONE

    def _find_stuck(self, step: float) -> None:
        unresponsive = self.faults == Fault.THRUSTER_DEAD
        if not unresponsive.any():
            return
        disturbance = self._filter.estimate[:, ANGULAR_DISTURBANCE:ESTIMATE_SIZE]
        self._lasting_torque += min(1.0, step / _STUCK_SMOOTHING) * (disturbance - self._lasting_torque)
        turning = self._filter.response.signatures[:, ROTATION:]
        size = np.linalg.norm(turning, axis=1) + _TINY
        along = np.abs(self._lasting_torque @ turning.T) / size
        aligned = along > _STUCK_ALIGNMENT * np.linalg.norm(self._lasting_torque, axis=1, keepdims=True)
        strong = along / size > _STUCK_THRUST * self._vehicle.max_reverse
        self.faults[unresponsive & aligned & strong] = Fault.THRUSTER_STUCK
