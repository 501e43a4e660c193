"""Names a thruster that is dead, reversed or stuck.

What can be seen passively is not enough to tell a failed thruster from the water. So `scheduler` only chooses
a thruster, and `probe` tests it. One that was named is tested again now and then, as weed can come free.
T is the vehicle's time scale.
"""

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.estimation.actuation.thrust_response import twist_units
from auv_core.estimation.water_filter import WaterFilter
from auv_core.faults import Fault
from auv_core.safety.thrusters.jolt import JoltTracer
from auv_core.safety.thrusters.probe import ThrusterProbe, Verdict
from auv_core.safety.thrusters.scheduler import ProbeScheduler
from auv_core.safety.thrusters.still_running import StillRunning
from auv_core.vehicle.dynamics import ROTATION
from auv_core.vehicle.underwater import Vehicle

_REVIEW_PERIOD = 0.25  # T between looks at the suspicions; a shorter one costs processor time
# No thruster of a vehicle that is held or aground responds. So when one more than this fails, all are taken back.
_MAX_FAILED = 2


class ThrusterFaultDetector:
    """Watches the vehicles of a water filter. `faults` has a `Fault` code for each vehicle and thruster."""

    def __init__(self, vehicle: Vehicle, water_filter: WaterFilter) -> None:
        count = len(water_filter.estimate)
        self.faults = np.zeros((count, vehicle.thrusters), dtype=int)
        self.afloat = np.zeros(count, dtype=bool)  # the surface resists the wave, so no test is started there
        self._time_scale = vehicle.time_scale
        self._filter = water_filter
        self._rows = np.arange(count)
        self._units = twist_units(vehicle)
        self._signatures = water_filter.response.signatures / self._units
        self.probe = ThrusterProbe(vehicle, self._signatures, count)
        self._scheduler = ProbeScheduler(vehicle, self._signatures, water_filter, self.probe)
        self._jolts = JoltTracer(vehicle, self._signatures, count)
        self._still_running = StillRunning(vehicle, water_filter)
        self._since_review = 0.0  # T

    @property
    def failed(self) -> Mask:
        return self.faults != Fault.NONE

    @property
    def unavailable(self) -> Mask:
        """The thrusters that a control law must do without: the failed ones, and one that is being driven alone."""
        unavailable = self.failed
        unavailable[self._rows, self.probe.thruster] |= self.probe.alone
        return unavailable

    @property
    def distrusted(self) -> Mask:
        """Those whose thrust is taken not to follow their command: the failed ones, and one that has caused a jolt."""
        distrusted = self.failed
        distrusted[self._rows, self.probe.thruster] |= self.probe.distrusted
        return distrusted

    def idle(self) -> None:
        """Drop any test and the suspicions, as another controller's commands go out."""
        every_row = np.ones(len(self._rows), dtype=bool)
        self.probe.stop(every_row)
        self._scheduler.suspicion.clear(every_row)

    def adopt(self, failed: Mask) -> None:
        """Take over the findings of another controller, or clear them."""
        self._scheduler.urgency.note_tested(failed & ~self.failed)
        self.faults = np.where(failed, np.where(self.failed, self.faults, Fault.THRUSTER_DEAD), Fault.NONE)

    def excite(self, thrust: Array, limit: float) -> tuple[Array, Array]:
        """As `ThrusterProbe.excite`."""
        return self._scheduler.excite(thrust, np.asarray(~self.failed.any(1)), limit)

    def update(self, dt: float) -> None:
        """Call after the water filter has learnt from a measurement, `dt` seconds after the last."""
        step = dt / self._time_scale
        response, scheduler = self._filter.response, self._scheduler
        z = response.twist_innovation / self._units
        u = response.thrust_innovation * ~self.unavailable
        phi = np.where(z == 0.0, 0.0, u @ self._signatures)  # odometry that was lost has no innovation
        scheduler.suspicion.add(z, phi, u, ~self.probe.active | self.probe.alone, step)
        self._jolts.add(z - phi, step)
        scheduler.answer_jolts(self._jolts.culprits(), may_start=~self.afloat & ~self.failed.any(1))
        if self.probe.active.any():
            was_alone = self.probe.alone.copy()
            verdicts = self._advance_tests(z, dt)
            # The wave of one that works was not in the model, so it has cast suspicion on the others.
            scheduler.suspicion.clear(was_alone & (verdicts == Verdict.WORKS))
            self._conclude(verdicts)

        self._since_review += step
        if self._since_review >= _REVIEW_PERIOD:
            scheduler.review(self.faults, ~self.afloat, self._since_review)
            if self.failed.any():
                self.faults[self.failed & self._still_running.update(self._since_review)] = Fault.THRUSTER_STUCK
            self._since_review = 0.0

    def _advance_tests(self, z: Array, dt: float) -> Array:
        u = self._filter.response.settled_thrust_innovation * ~self.unavailable
        is_tested = np.arange(u.shape[1]) == self.probe.thruster[:, None]
        others = (u * ~is_tested) @ self._signatures
        others[:, ROTATION:] *= self._filter.response.gains
        return self.probe.update(z, others, u[is_tested], self._filter.pose_difference.in_use, dt)

    def _conclude(self, verdicts: Array) -> None:
        scheduler = self._scheduler
        for row in np.flatnonzero(verdicts != Verdict.PENDING).tolist():
            tested = (row, self.probe.thruster[row])
            scheduler.urgency.note_tested(tested)
            if verdicts[row] == Verdict.WORKS:
                self.faults[tested] = Fault.NONE
                scheduler.urgency.note_pass(tested, scheduler.suspicion.log_ratio)
            elif verdicts[row] != Verdict.UNCLEAR and self.faults[tested] == Fault.NONE:
                is_reversed = verdicts[row] == Verdict.REVERSED
                self.faults[tested] = Fault.THRUSTER_REVERSED if is_reversed else Fault.THRUSTER_DEAD
                # It explains what the others were suspected of, and it has been misleading the filter.
                scheduler.suspicion.clear(self._rows == row)
                self._still_running.restart(row)
                self._filter.forget(self._rows == row)
                dead = self.faults[row] == Fault.THRUSTER_DEAD
                if dead.sum() > _MAX_FAILED:
                    self.faults[row, dead] = Fault.NONE
