"""The supervisor's logic: arming, faults and their responses, and the thrust that goes out. See docs/safety.md."""

import math
import secrets
from collections.abc import Callable, Sequence
from typing import NamedTuple

from auv_core.errors import InputError
from auv_core.estimation.timing import RESUME_WINDOW, has_elapsed
from auv_core.faults import CommandSource, Fault, FaultReport, Response
from auv_core.safety.arbiter import Arbiter
from auv_core.safety.parameters import SupervisorParameters
from auv_core.vehicle.base import VehicleBase

# A pulse runs a thruster of a disarmed vehicle, perhaps with people near it, so it is gentle and short.
MAX_PULSE_FRACTION = 0.25
MAX_PULSE_DURATION = 3.0  # s

_SIGMA_HYSTERESIS = 0.8  # of its limit, under which a covariance must fall before navigation is trusted again
_SEVERITY = (None, Response.HOLD, Response.SURFACE, Response.DISARM)

_ABORT = FaultReport(Fault.ABORT, "the abort input is raised")


class Output(NamedTuple):
    stamp: float | None  # of the odometry that it answers; None for a zero that answers none
    thrust: Sequence[float]
    source: str  # a controller's name, or the value of a `CommandSource`


class _Pulse(NamedTuple):
    thrust: list[float]
    ends_at: float


class Supervision:
    """Feed it events, call `check_deadlines` regularly, and send what `answer` and `safety_zero` return.

    `now` is in seconds on a clock that never goes back. `log` gets each fault as it happens.
    """

    def __init__(
        self, vehicle: VehicleBase, parameters: SupervisorParameters, log: Callable[[FaultReport], object]
    ) -> None:
        self.arbiter = Arbiter(parameters.controllers, parameters.controller, vehicle.actuator_count)
        self.armed = False
        self.arming = 0  # a new random number for each arming
        self.emergency_stop = False
        self.response: Response | None = None  # HOLD or SURFACE, which replaces the mission until the next arming
        self.driver_instance = 0
        self.fallbacks = 0
        self.fault_count = 0
        self.last_fault = FaultReport(Fault.NONE, "")
        # The faults whose response lasts only as long as they do.
        self.ongoing = {Fault.ODOMETRY_LOST: _odometry_lost("none has arrived")}

        self._vehicle = vehicle
        self._log = log
        self._zero = [0.0] * vehicle.actuator_count
        self._abort_raised = False
        self._pulse: _Pulse | None = None
        self._odometry_at = -math.inf
        self._driver_at = -math.inf
        self._heartbeat_at: float | None = None
        self._armed_at = 0.0
        self._controlled_at = 0.0  # when a controller was last healthy, or had no odometry to answer
        self.configure(parameters)

    def configure(self, parameters: SupervisorParameters) -> None:
        self.parameters = parameters
        usable = [
            0.0 if index in parameters.disabled_thrusters else parameters.thrust_limit
            for index in range(self._vehicle.actuator_count)
        ]
        self._lower_limits = (-self._vehicle.reverse_limit * usable).tolist()
        self._upper_limits = (self._vehicle.forward_limit * usable).tolist()

    @property
    def driving(self) -> bool:
        return self.armed or self._pulse is not None

    @property
    def driver_allowed(self) -> int:
        """The instance of the driver that may pass thrust; 0 for none."""
        return self.driver_instance if self.driving else 0

    @property
    def healthy_controller(self) -> str:
        """The one that is flying, or would be once armed; empty if that is at fault."""
        return self.arbiter.active if self.arbiter.healthy else ""

    @property
    def depth_only(self) -> bool:
        """Whether the controllers must do without a horizontal position."""
        return self._is_ongoing(Response.HOLD_DEPTH)

    # Faults

    def raise_fault(self, fault: FaultReport) -> None:
        """Give `fault` the response that the table, or a parameter, names for it."""
        response = self.parameters.response_to(fault.code)
        if response in (Response.ZERO_THRUST, Response.HOLD_DEPTH):
            if fault.code not in self.ongoing:
                self._record(fault.code, fault.text)
            self.ongoing[fault.code] = fault
        elif response is Response.HAND_OVER:
            self._hand_over(fault)
        elif response in (Response.HOLD, Response.SURFACE):
            if self.armed and _SEVERITY.index(response) > _SEVERITY.index(self.response):
                self.response = response
                self._record(fault.code, f"{fault}: {response.value}")
        elif response is Response.DISARM:
            if self.driving:
                self.disarm()
                self._record(fault.code, f"disarmed: {fault}")
        elif response is Response.LATCH_STOP:
            self.emergency_stop = True
            self.disarm()
            self._record(fault.code, f"disarmed: {fault}")
        else:
            self._record(fault.code, fault.text)

    def _record(self, code: Fault, text: str) -> None:
        self.last_fault = FaultReport(code, text)
        self.fault_count += 1
        self._log(self.last_fault)

    def _is_ongoing(self, response: Response) -> bool:
        return any(self.parameters.response_to(code) is response for code in self.ongoing)

    def _hand_over(self, fault: FaultReport) -> None:
        fallback = self.arbiter.healthy_fallback()
        if fallback is None:
            self.raise_fault(FaultReport(Fault.NO_CONTROLLER, f"no healthy controller: {fault}"))
            return
        self.arbiter.select(fallback, blend=False)
        self.fallbacks += 1
        self._record(fault.code, f"{fault}; {fallback} took over")

    def _check_controller(self) -> None:
        """Respond to the active controller's fault, if it has one and is meant to be flying."""
        if self.armed and (fault := self.arbiter.active_fault):
            self.raise_fault(fault)
        if self.arbiter.healthy:
            self.ongoing.pop(Fault.NO_CONTROLLER, None)

    # Events

    def on_odometry(self, stamp: float, now: float, position_sigma: float, velocity_sigma: float) -> None:
        self._odometry_at = now
        self.ongoing.pop(Fault.ODOMETRY_LOST, None)
        self.arbiter.on_odometry(stamp, now)
        margin = _SIGMA_HYSTERESIS if Fault.NAVIGATION_LOST in self.ongoing else 1.0
        position_known = position_sigma <= margin * self.parameters.max_position_sigma
        velocity_known = velocity_sigma <= margin * self.parameters.max_velocity_sigma
        if position_known and velocity_known:
            self.ongoing.pop(Fault.NAVIGATION_LOST, None)
        else:
            text = f"navigation is lost: its sigma is {position_sigma:.3g} m and {velocity_sigma:.3g} m/s"
            self.raise_fault(FaultReport(Fault.NAVIGATION_LOST, text))

    def on_controller_restart(self, name: str) -> None:
        """A new process knows nothing of the flight, so it may not simply go on where the last one stopped."""
        self.arbiter.candidates[name].fault = FaultReport(Fault.CONTROLLER_RESTARTED, "restarted")
        if not self.armed or name != self.arbiter.active:
            return
        if self.arbiter.healthy_fallback():
            self._check_controller()
        else:
            text = f"{name} restarted, and no other controller is healthy"
            self.raise_fault(FaultReport(Fault.RESTART_WITHOUT_FALLBACK, text))

    def on_driver_status(self, instance: int, now: float) -> None:
        if instance != self.driver_instance:
            self.raise_fault(
                FaultReport(Fault.DRIVER_RESTARTED, "the thruster driver restarted or lost the supervisor")
            )
        self.driver_instance = instance
        self._driver_at = now

    def on_abort(self, raised: bool) -> None:
        self._abort_raised = raised
        if raised and self.armed:
            self.raise_fault(_ABORT)

    def on_heartbeat(self, now: float) -> None:
        self._heartbeat_at = now

    # Requests. Each raises InputError with the reason if it is refused.

    def arming_blocker(self, now: float) -> FaultReport | None:
        """Why arming would be refused."""
        if blocker := self._driving_blocker(now):
            return blocker
        if self._abort_raised:
            return _ABORT
        if Fault.NAVIGATION_LOST in self.ongoing:
            return FaultReport(Fault.NAVIGATION_LOST, "the odometry's covariance is past its limit")
        return self.arbiter.candidates[self.parameters.controller].named_fault()

    def _driving_blocker(self, now: float) -> FaultReport | None:
        """Why even a pulse would be refused."""
        if self.emergency_stop:
            return FaultReport(Fault.EMERGENCY_STOP, "the emergency stop is latched")
        if Fault.ODOMETRY_LOST in self.ongoing:
            return self.ongoing[Fault.ODOMETRY_LOST]
        driver_alive = self.driver_instance != 0 and now - self._driver_at <= RESUME_WINDOW
        if self.parameters.require_driver and not driver_alive:
            return FaultReport(Fault.DRIVER_NOT_RUNNING, "the thruster driver is not running")
        return None

    def arm(self, now: float) -> None:
        """Arming an armed vehicle changes nothing, unless it is to end a response."""
        if self.armed:
            if self.response is None:
                return
            if self._abort_raised:
                raise InputError(_ABORT.text)
        else:
            if blocker := self.arming_blocker(now):
                raise InputError(blocker.text)
            self.arbiter.select(self.parameters.controller, blend=False)
        if self._heartbeat_lost(now):  # or it would end this dive at once too
            self._heartbeat_at = None
        self.armed = True
        self.arming = new_instance_id()
        self.response = None
        self._pulse = None
        self._armed_at = now
        self._controlled_at = now

    def disarm(self) -> None:
        self.armed = False
        self.response = None
        self._pulse = None
        self.ongoing.pop(Fault.NO_CONTROLLER, None)

    def latch_emergency_stop(self) -> None:
        self.raise_fault(FaultReport(Fault.EMERGENCY_STOP, "emergency stop"))

    def release_emergency_stop(self) -> None:
        self.emergency_stop = False

    def check_selection(self, name: str) -> None:
        """A controller that is at fault cannot be given a flying vehicle."""
        if self.armed and (fault := self.arbiter.candidates[name].named_fault()):
            raise InputError(f"controller: {fault}")

    def pulse(self, thruster: int, fraction: float, duration: float, now: float) -> None:
        if self.armed:
            raise InputError("disarm first")
        if blocker := self._driving_blocker(now):
            raise InputError(blocker.text)
        if not 0 <= thruster < len(self._zero):
            raise InputError(f"{self._vehicle.name} has thrusters 0 to {len(self._zero) - 1}")
        if not (abs(fraction) <= MAX_PULSE_FRACTION and 0 < duration <= MAX_PULSE_DURATION):
            raise InputError(f"a pulse is at most {MAX_PULSE_FRACTION:g} of full thrust for {MAX_PULSE_DURATION:g} s")
        limits = self._vehicle.forward_limit if fraction > 0 else self._vehicle.reverse_limit
        thrust = list(self._zero)
        thrust[thruster] = fraction * float(limits[thruster])
        self._pulse = _Pulse(thrust, now + duration)

    # Deadlines

    def check_deadlines(self, now: float, odometry_refusal: str = "") -> None:
        """`odometry_refusal` is why odometry is being turned away, if it is."""
        if has_elapsed(self.parameters.odometry_timeout, self._odometry_at, now):
            self.raise_fault(_odometry_lost(odometry_refusal or "it has stopped"))
            self.arbiter.clear_deadlines()
            self._controlled_at = now
            self._pulse = None
        else:
            self.arbiter.check_deadlines(now, self.parameters.controller_timeout)
        if self._pulse and now >= self._pulse.ends_at:
            self._pulse = None
        if self.armed:
            self._check_flight_deadlines(now)

    def _check_flight_deadlines(self, now: float) -> None:
        self._check_controller()
        if self.arbiter.healthy:
            self._controlled_at = now
        elif now - self._controlled_at > RESUME_WINDOW:
            text = f"no healthy controller for {RESUME_WINDOW:g} s: {self.arbiter.active_fault}"
            self.raise_fault(FaultReport(Fault.NO_CONTROLLER_TIMEOUT, text))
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
        self._check_controller()
        if self.armed and not self._is_ongoing(Response.ZERO_THRUST):
            answer = self.arbiter.answer(self.parameters.odometry_timeout)
            return Output(answer.stamp, self._limited(answer.thrust), self.arbiter.active) if answer else None
        stamp = self.arbiter.claim_stamp()
        if stamp is None:
            return None
        if self._pulse:
            return Output(stamp, self._limited(self._pulse.thrust), CommandSource.PULSE.value)
        return Output(stamp, self._zero, self._reason_for_zero().value)

    def safety_zero(self) -> Output | None:
        """Zero thrust, unless the vehicle is being driven."""
        has_source = self._pulse is not None or (self.armed and self.arbiter.healthy)
        if has_source and not self._is_ongoing(Response.ZERO_THRUST):
            return None
        return Output(None, self._zero, self._reason_for_zero().value)

    def _reason_for_zero(self) -> CommandSource:
        if self.emergency_stop:
            return CommandSource.EMERGENCY_STOP
        if not self.armed:
            return CommandSource.DISARMED
        return CommandSource.NO_ODOMETRY if Fault.ODOMETRY_LOST in self.ongoing else CommandSource.NO_CONTROLLER

    def _limited(self, thrust: Sequence[float]) -> list[float]:
        """Adding 0.0 turns the -0.0 of a disabled thruster into 0.0."""
        limits = zip(thrust, self._lower_limits, self._upper_limits, strict=True)
        return [min(upper, max(lower, value)) + 0.0 for value, lower, upper in limits]


def new_instance_id() -> int:
    """A random number that names one arming, or one start of a process. It is never 0, which means none."""
    return secrets.randbits(63) + 1


def _odometry_lost(reason: str) -> FaultReport:
    return FaultReport(Fault.ODOMETRY_LOST, f"no usable odometry: {reason}")
