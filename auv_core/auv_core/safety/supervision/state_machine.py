"""Arming, the events and deadlines that raise faults, and the thrust that goes out."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from auv_core import frames
from auv_core.errors import InputError
from auv_core.estimation.odometry import OdometrySample
from auv_core.estimation.timing import RESUME_WINDOW, has_elapsed
from auv_core.faults import CommandSource, Fault, FaultReport, Response
from auv_core.safety.navigation.covariance_monitor import Variances
from auv_core.safety.navigation.odometry_watch import OdometryWatch
from auv_core.safety.navigation.outage_timer import OutageTimer
from auv_core.safety.supervision.failed_thrusters import new_failures
from auv_core.safety.supervision.instances import new_arming_id, new_instance_id
from auv_core.safety.supervision.parameters import SupervisorParameters
from auv_core.safety.supervision.peers import DRIVER, DRIVER_NOT_RUNNING, Peers
from auv_core.safety.supervision.responses import Log, Responder
from auv_core.safety.supervision.surfacing_monitor import Opposite, SurfacingMonitor
from auv_core.safety.supervision.thrust import ThrustLimits, make_pulse
from auv_core.state import VELOCITY
from auv_core.vehicle import Vehicle, VehicleBase

_DEPTH_BLIP = 1.0  # s for which the depth may be past its limit without ending the dive
_OUTAGE_AFTERMATH = 1.0  # s after each outage in which the vehicle is still recovering, and which count as lost
_SETTLING_TIME = 10.0  # s of zero thrust before a lift, in which an upset vehicle rights itself

_ABORT = FaultReport(Fault.ABORT, "the abort input is raised")
_COMMISSIONING_FAILED = FaultReport(
    Fault.COMMISSIONING_FAILED,
    "the last commissioning failed; put the thrusters right and commission again, or overrule it",
)
_NAVIGATION_FAULTS = (Fault.ODOMETRY_LOST, Fault.ATTITUDE_LOST, Fault.NAVIGATION_LOST)  # those that time out
_REASONS_FOR_ZERO = {
    Fault.ODOMETRY_LOST: CommandSource.NO_ODOMETRY,
    Fault.ATTITUDE_LOST: CommandSource.NO_ATTITUDE,
    Fault.SURFACING_FAILED: CommandSource.SURFACING_FAILED,
}


class Output(NamedTuple):
    stamp: float | None  # of the odometry that it answers; None if it answers none
    thrust: Sequence[float]
    source: str  # a controller's name, or the value of a `CommandSource`


class Lift(Protocol):
    """Thrust that takes the vehicle up with no feedback, as auv_core.control.open_loop_lift works it out."""

    def blind(self, unusable: frozenset[int], thrust_limit: float) -> Sequence[float] | None: ...

    def opposite(self, sink_rate: float, unusable: frozenset[int], thrust_limit: float) -> Sequence[float] | None: ...


class Supervision(Responder):
    """Feed it events, call `check_deadlines` and `check_peers` regularly, and send `answer` and `safety_output`.

    `now` is in seconds on a clock that never goes back. `lift` is None for a vehicle that does not dive.
    """

    def __init__(self, vehicle: VehicleBase, parameters: SupervisorParameters, log: Log, lift: Lift | None) -> None:
        super().__init__(parameters, vehicle.actuator_count, log)
        self.odometry = OdometryWatch(vehicle)
        self.peers = Peers(parameters)
        self.arming = 0  # a new number for each arming
        self.release = 0  # and for each release of the emergency stop
        self.driver_instance = 0
        self.commissioning_failed = False
        self.failed_thrusters: dict[int, Fault] = {}
        self.ongoing[Fault.ODOMETRY_LOST] = self._odometry_lost()

        self._vehicle = vehicle
        self._lift = lift
        self._zero = [0.0] * vehicle.actuator_count
        self._abort_raised = False
        self._stop_cause = ""
        self._ascent: SurfacingMonitor | None = None
        self._navigation_outage = OutageTimer(_OUTAGE_AFTERMATH)
        self._depth_outage = OutageTimer()
        self._odometry_at = -math.inf
        self._heartbeat_at: float | None = None
        self._armed_at = 0.0
        self._checked_at = 0.0
        self._controlled_at = 0.0  # when a controller was last healthy, or had no odometry to answer
        self._piloted_at = 0.0  # when a controller last had all that it needs to fly
        self.configure(parameters)

    def configure(self, parameters: SupervisorParameters) -> None:
        self.parameters = parameters
        self._limits = ThrustLimits(self._vehicle, parameters)

    @property
    def driver_allowed(self) -> int:
        """The instance of the driver that may pass thrust; 0 for none."""
        return self.driver_instance if self.driving else 0

    @property
    def stands_aside(self) -> bool:
        """Whether the vehicle is in the hands of another supervisor under this name."""
        return self.peers.rival_is_driving and not self.driving

    @property
    def healthy_controller(self) -> str:
        """The one that is flying, or would be once armed; empty if that is at fault."""
        return self.arbiter.active if self.arbiter.healthy else ""

    @property
    def depth_only(self) -> bool:
        """Whether the controllers must do without a horizontal position."""
        return self.is_ongoing(Response.HOLD_DEPTH)

    @property
    def depth_lost(self) -> bool:
        return Fault.DEPTH_LOST in self.ongoing

    @property
    def _is_flying(self) -> bool:
        return self.armed and self.arbiter.healthy and not self.is_ongoing(Response.ZERO_THRUST)

    @property
    def _is_unpiloted(self) -> bool:
        """Whether the odometry, the attitude or every controller is lost."""
        return Fault.ODOMETRY_LOST in self.ongoing or Fault.ATTITUDE_LOST in self.ongoing or not self.arbiter.healthy

    # Odometry

    def on_odometry(self, sample: OdometrySample, variances: Variances, now: float, received_at: float) -> None:
        """Take odometry that has passed the gate. `received_at` is on the clock that its stamps should follow."""
        watch, timeout = self.odometry, self.parameters.odometry_timeout
        watch.on_passed(sample, now, received_at, timeout)
        if not watch.judge(timeout, armed=self.armed, surfacing=self.surfacing):
            return
        had_gap = Fault.ODOMETRY_LOST in self.ongoing
        self._odometry_at = now
        self.track(Fault.ODOMETRY_LOST, None)
        self.arbiter.on_odometry(sample.stamp, now)
        self._check_covariance(sample, variances)
        watch.twist.update(sample)
        self.track(Fault.TWIST_FRAME_MISMATCH, watch.twist.fault)
        if self.surfacing and isinstance(self._vehicle, Vehicle):
            self._check_ascent(sample, had_gap)

    def _check_covariance(self, sample: OdometrySample, variances: Variances) -> None:
        monitor = self.odometry.covariance
        speed = frames.norm(frames.vec_at(sample.state, VELOCITY))
        monitor.update(variances, speed, sample.dt, self.parameters)
        for code in (Fault.NAVIGATION_LOST, Fault.ATTITUDE_LOST):
            self.track(code, monitor.faults.get(code))
        depth_fault = monitor.faults.get(Fault.DEPTH_LOST)
        self._depth_outage.update(depth_fault is not None, min(sample.dt, self.parameters.odometry_timeout))
        if depth_fault is None or self._depth_outage.seconds > _DEPTH_BLIP:
            self.track(Fault.DEPTH_LOST, depth_fault)

    def _check_ascent(self, sample: OdometrySample, had_gap: bool) -> None:
        ascent = self._ascent = self._ascent or SurfacingMonitor(self._vehicle)
        if had_gap or self._is_unpiloted:
            ascent.restart_measuring()
            return
        ascent.update(sample.state, sample.dt, None if self.depth_lost else self.parameters.surface_z)
        failure = FaultReport(Fault.SURFACING_FAILED, f"surfacing makes it worse, so thrust is zero: {ascent.failure}")
        self.track(Fault.SURFACING_FAILED, failure if ascent.failure else None)

    def _odometry_lost(self) -> FaultReport:
        return FaultReport(Fault.ODOMETRY_LOST, f"no usable odometry: {self.odometry.refusal or 'it has stopped'}")

    # Other nodes, and the operator

    def on_controller_restart(self, name: str) -> None:
        """A new process knows nothing of the flight, so it may not simply go on where the last one stopped."""
        self.arbiter.candidates[name].fault = FaultReport(Fault.CONTROLLER_RESTARTED, "restarted")
        if self.armed and name == self.arbiter.active and not self.arbiter.has_healthy_fallback():
            text = f"{name} restarted, and no other controller is healthy"
            self.report(FaultReport(Fault.RESTART_WITHOUT_FALLBACK, text))
        else:
            self.check_controller()

    def on_failed_thrusters(self, name: str, found: dict[int, Fault]) -> None:
        """The controller `name` has changed its list of them."""
        if not self.armed or name != self.arbiter.active:
            return
        found = {index: code for index, code in found.items() if index not in self.parameters.disabled_thrusters}
        known, self.failed_thrusters = self.failed_thrusters, found
        for fault in new_failures(known, found):
            self.report(fault)

    def on_driver_status(self, instance: int, emergency_stop: bool, release: int) -> None:
        """The driver keeps the stop too, in case our own file is lost. It may not have heard our last release yet."""
        if emergency_stop and release == self.release and not self.emergency_stop:
            self.latch_emergency_stop("the thruster driver has kept it")
        if instance != self.driver_instance:
            text = "the thruster driver restarted or lost the supervisor"
            self.raise_fault(FaultReport(Fault.DRIVER_RESTARTED, text))
        self.driver_instance = instance
        self.peers.hear(DRIVER)

    def on_second_supervisor(self, instance: int, is_driving: bool, arming: int | None) -> None:
        """`arming` is None unless it is armed. If both were armed before they heard each other, the later disarms."""
        self.peers.hear_rival(instance, is_driving)
        self.track(Fault.DUPLICATE_STACK, self.peers.duplicate)
        if self.armed and arming is not None and arming < self.arming:
            self._disarm_for(FaultReport(Fault.DUPLICATE_STACK, "another supervisor under this name was armed first"))

    def on_abort(self, raised: bool) -> None:
        self._abort_raised = raised
        if raised and self.armed:
            self.raise_fault(_ABORT)

    def on_heartbeat(self, now: float) -> None:
        self._heartbeat_at = now

    # Requests. Each raises InputError with the reason if it is refused.

    def arming_blocker(self, now: float) -> FaultReport | None:
        """Why arming would be refused."""
        return self._flight_blocker(now) or self.arbiter.candidates[self.parameters.controller].fault_at_start()

    def _flight_blocker(self, now: float) -> FaultReport | None:
        """Why no controller may be given a mission."""
        if blocker := self._driving_blocker(now):
            return blocker
        if self._abort_raised:
            return _ABORT
        if self.commissioning_failed:
            return _COMMISSIONING_FAILED
        return next(iter(self.odometry.covariance.faults.values()), None)

    def _driving_blocker(self, now: float) -> FaultReport | None:
        """Why even a pulse would be refused."""
        if self.emergency_stop:
            return FaultReport(Fault.EMERGENCY_STOP, f"the emergency stop is latched{self._stop_cause}")
        if duplicate := self.peers.duplicate:
            return duplicate
        if blocker := self.odometry.arming_blocker(now, self.parameters.odometry_timeout):
            return blocker
        if Fault.ODOMETRY_LOST in self.ongoing:
            return self.ongoing[Fault.ODOMETRY_LOST]
        if self.parameters.require_driver and (self.driver_instance == 0 or DRIVER in self.peers.missing):
            return DRIVER_NOT_RUNNING
        return None

    def arm(self, now: float) -> None:
        """Arming an armed vehicle ends a response, and gives the requested controller back if that can fly."""
        if self.armed and self.response is None:
            return
        if blocker := self._flight_blocker(now) if self.armed else self.arming_blocker(now):
            raise InputError(blocker.text)
        if not self.armed:
            self.failed_thrusters = {}
        if self.arbiter.candidates[self.parameters.controller].fault_at_start() is None:
            self.arbiter.select(self.parameters.controller, blend=False)
        for candidate in self.arbiter.candidates.values():
            candidate.forgive()
        if self._heartbeat_lost(now):  # or it would end this dive at once too
            self._heartbeat_at = None
        self.disarm()  # which ends a pulse, a response and their faults
        self.armed = True
        self.arming = new_arming_id()
        self.response_code = Fault.NONE
        self._ascent = None
        self._navigation_outage.reset()
        self._depth_outage.reset()
        self._armed_at = self._checked_at = self._controlled_at = self._piloted_at = now

    def surface(self) -> None:
        if not self.armed:
            raise InputError("the vehicle is not armed")
        self.raise_fault(FaultReport(Fault.SURFACE_REQUESTED, "the operator asked for it"))

    def latch_emergency_stop(self, cause: str = "") -> None:
        """`cause` is for a stop that the operator has not just asked for."""
        self._stop_cause = f", as {cause}" if cause else ""
        self.raise_fault(FaultReport(Fault.EMERGENCY_STOP, f"emergency stop{self._stop_cause}"))

    def release_emergency_stop(self) -> None:
        self.emergency_stop = False
        self.release = new_instance_id()
        if self.response_code is Fault.EMERGENCY_STOP:
            self.response_code = Fault.NONE

    def report_commissioning(self, passed: bool) -> None:
        self.commissioning_failed = not passed
        if not passed:
            self.report(_COMMISSIONING_FAILED)

    def check_selection(self, name: str) -> None:
        """A controller that is at fault cannot be given a flying vehicle."""
        candidate = self.arbiter.candidates[name]
        if self.armed and (fault := candidate.named_fault() or candidate.named_behaviour_fault()):
            raise InputError(f"controller: {fault}")

    def select(self, name: str) -> None:
        """During an ascent it takes effect with the next arming."""
        self.arbiter.candidates[name].forgive()
        self._lender = ""
        if not self.surfacing:
            self.arbiter.select(name, blend=self.armed)

    def pulse(self, thruster: int, fraction: float, duration: float, now: float) -> None:
        if self.armed:
            raise InputError("disarm first")
        if blocker := self._driving_blocker(now):
            raise InputError(blocker.text)
        self._pulse = make_pulse(self._vehicle, thruster, fraction, duration, now)

    # Deadlines

    def check_peers(self, seconds: float) -> None:
        """`seconds` is the wall time since the last call, less any for which this process was held up."""
        for node in self.peers.advance(seconds):
            if node == DRIVER and self.driving:
                self.raise_fault(DRIVER_NOT_RUNNING)
            else:
                self.report(FaultReport(Fault.NODE_MISSING, f"the node {node} has gone silent"))
        self.track(Fault.DUPLICATE_STACK, self.peers.duplicate)

    def time_in_hand(self, now: float) -> float:
        """Seconds for which neither the odometry nor a controller can time out. 0 unless a controller is flying."""
        if not self._is_flying:
            return 0.0
        odometry = self._odometry_at + self.parameters.odometry_timeout - now
        return min(odometry, self.parameters.controller_timeout - self.arbiter.longest_wait(now))

    def check_deadlines(self, now: float) -> None:
        if has_elapsed(self.parameters.odometry_timeout, self._odometry_at, now):
            self._on_odometry_timeout(now)
        else:
            self.arbiter.check_deadlines(now, self.parameters.controller_timeout)
        if self._pulse and now >= self._pulse.ends_at:
            self._pulse = None
        if self.armed:
            self._check_flight_deadlines(now)
        self._checked_at = now

    def _on_odometry_timeout(self, now: float) -> None:
        if not self.driving and self.odometry.arming_blocker(now, self.parameters.odometry_timeout):
            self.ongoing[Fault.ODOMETRY_LOST] = self._odometry_lost()  # no event for each gap of slow odometry
        else:
            self.track(Fault.ODOMETRY_LOST, self._odometry_lost())
        self.arbiter.clear_deadlines()
        self._controlled_at = now
        self._pulse = None

    def _check_flight_deadlines(self, now: float) -> None:
        self.check_controller()
        if not self._is_unpiloted:
            self._piloted_at = now
        if self.arbiter.healthy:
            self._controlled_at = now
        elif now - self._controlled_at > RESUME_WINDOW:
            text = f"no healthy controller for {RESUME_WINDOW:g} s: {self.arbiter.active_fault}"
            self.raise_fault(FaultReport(Fault.NO_CONTROLLER_TIMEOUT, text))
        lost = next((self.ongoing[code] for code in _NAVIGATION_FAULTS if code in self.ongoing), None)
        self._navigation_outage.update(lost is not None, now - self._checked_at)
        if lost and self._navigation_outage.seconds > self.parameters.navigation_timeout:
            text = f"navigation has been failing for {self.parameters.navigation_timeout:g} s ({lost})"
            self.raise_fault(FaultReport(Fault.NAVIGATION_TIMEOUT, text))
        dive_timeout = self.parameters.dive_timeout
        if dive_timeout and now - self._armed_at > dive_timeout:
            self.raise_fault(FaultReport(Fault.DIVE_TIMEOUT, f"the dive has lasted {dive_timeout:g} s"))
        if self._heartbeat_lost(now):
            self.raise_fault(FaultReport(Fault.HEARTBEAT_LOST, "the operator's heartbeat is lost"))

    def _heartbeat_lost(self, now: float) -> bool:
        return self._heartbeat_at is not None and now - self._heartbeat_at > self.parameters.heartbeat_timeout

    # Output

    def answer(self) -> Output | None:
        """The one answer to the latest odometry, as soon as it is known."""
        if Fault.ODOMETRY_LOST in self.ongoing:
            return None
        self.check_controller()
        if self.armed and not self.is_ongoing(Response.ZERO_THRUST):
            answer = self.arbiter.answer(self.parameters.odometry_timeout)
            return Output(answer.stamp, self._limits.apply(answer.thrust), self.arbiter.active) if answer else None
        stamp = self.arbiter.claim_stamp()
        if stamp is None:
            return None
        if self._pulse:
            return Output(stamp, self._limits.apply(self._pulse.thrust), CommandSource.PULSE.value)
        return Output(stamp, self.open_loop_lift() or self._zero, self._reason_for_zero().value)

    def safety_output(self) -> Output | None:
        """Zero thrust or the open-loop lift, unless the vehicle is being driven."""
        if self._is_flying or self._pulse:
            return None
        return Output(None, self.open_loop_lift() or self._zero, self._reason_for_zero().value)

    def open_loop_lift(self) -> Sequence[float] | None:
        """The thrust that takes the place of zero on the way up, if any does."""
        lift, ascent, limit = self._lift, self._ascent, self.parameters.thrust_limit
        if not self.surfacing or lift is None:
            return None
        if self._is_unpiloted and self._checked_at - self._piloted_at < _SETTLING_TIME:
            return None
        disabled = frozenset(self.parameters.disabled_thrusters)
        if ascent and ascent.failure:
            # A trial needs the odometry to judge it. Thrusters that were named as failed are the very ones to use.
            is_due = ascent.opposite is Opposite.PROVEN if self._is_unpiloted else ascent.pushes_opposite
            return lift.opposite(ascent.sink_rate, disabled, limit) if is_due else None
        return lift.blind(disabled.union(self.failed_thrusters), limit) if self._is_unpiloted else None

    def _reason_for_zero(self) -> CommandSource:
        if self.emergency_stop:
            return CommandSource.EMERGENCY_STOP
        if not self.armed:
            return CommandSource.DISARMED
        reasons = (reason for code, reason in _REASONS_FOR_ZERO.items() if code in self.ongoing)
        return next(reasons, CommandSource.NO_CONTROLLER)
