"""Everything that the supervisor asks of the odometry, beyond the gate that every node has."""

import math

from auv_core.estimation.odometry import OdometrySample
from auv_core.faults import Fault, FaultReport
from auv_core.safety.navigation.covariance_monitor import CovarianceMonitor
from auv_core.safety.navigation.latency_monitor import MAX_DRIFT, LatencyMonitor
from auv_core.safety.navigation.rate_monitor import RateMonitor
from auv_core.safety.navigation.twist_frame_monitor import TwistFrameMonitor
from auv_core.vehicle import Vehicle, VehicleBase

_STOPPED_PERIODS = 2  # of silence, after which odometry has stopped and is not merely slow


class OdometryWatch:
    """`now` is the supervisor's clock, which never goes back."""

    def __init__(self, vehicle: VehicleBase) -> None:
        self.refusal = "none has arrived"  # why the latest odometry was turned away; empty if it was not
        self.covariance = CovarianceMonitor(submerges=isinstance(vehicle, Vehicle))
        self.twist = TwistFrameMonitor(vehicle.length_scale)
        self._latency = LatencyMonitor()
        self._rate = RateMonitor(vehicle)
        self._passed_at = -math.inf

    def on_refused(self, reason: str) -> None:
        """The gate has turned an odometry away."""
        self.refusal = reason

    def on_passed(self, sample: OdometrySample, now: float, received_at: float, timeout: float) -> None:
        """The gate has passed an odometry. `received_at` is on the clock that its stamps should keep time with."""
        self._passed_at = now
        self._rate.add(sample.dt)
        self._latency.update(sample, received_at, timeout)

    def judge(self, timeout: float, *, armed: bool, surfacing: bool) -> bool:
        """Whether the odometry that has just passed the gate may be flown by. If not, `refusal` says why.

        The way up makes do with odometry that is steadily late, or whose stamps run fast, as it has no other.
        """
        latency = self._latency
        if not armed or (surfacing and not latency.is_falling_behind):
            latency.accept_latency()
        if latency.added_latency > timeout:
            self.refusal = f"it arrives {latency.added_latency:.1f} s later than it did"
        elif armed and self._rate.is_unflyable:
            self.refusal = f"it comes only every {self._rate.period:.2g} s, which is too seldom to fly by"
        elif armed and not surfacing and latency.wrong_drift:
            self.refusal = f"its {self._describe_drift()}"
        else:
            self.refusal = ""
        return not self.refusal

    def arming_blocker(self, now: float, timeout: float) -> FaultReport | None:
        """What is wrong with odometry that keeps coming."""
        if now - self._passed_at > max(timeout, _STOPPED_PERIODS * (self._rate.period or 0.0)):
            return None
        if self._latency.wrong_drift:
            return FaultReport(Fault.ODOMETRY_RATE, f"the odometry's {self._describe_drift()}")
        return self._rate.check(timeout)

    def _describe_drift(self) -> str:
        drift = self._latency.wrong_drift
        pace = "slow" if drift > 0 else "fast"
        return f"stamps run {abs(drift):.0%} {pace}, and the limit is {MAX_DRIFT:.0%}; check its clock and use_sim_time"
