"""The supervisor's rules: arming, zero thrust, takeovers and responses. See docs/safety.md."""

import math
import secrets
from collections.abc import Callable, Sequence
from typing import NamedTuple

from auv_core.errors import InputError
from auv_core.estimation.odometry import RESUME_WINDOW
from auv_core.safety.arbiter import Arbiter
from auv_core.safety.parameters import Response, SupervisorParameters
from auv_core.vehicle.base import VehicleBase

_SEVERITY = ("", "hold", "surface", "disarm")
MAX_PULSE_SHARE, MAX_PULSE_SECONDS = 0.25, 3.0


class Output(NamedTuple):
    stamp: float | None  # of the odometry answered; None for a safety zero
    thrust: Sequence[float]
    source: str


class Supervision:
    """Feed it events, call `watch` regularly, and send what `answer` and `safety_zero` return."""

    def __init__(self, vehicle: VehicleBase, rules: SupervisorParameters, report: Callable[[str], object]) -> None:
        self.arbiter = Arbiter(rules.controllers, rules.controller, vehicle.actuator_count)
        self.armed = self.emergency_stop = self.navigation_lost = False
        self.arming = self.fallbacks = self.driver = 0
        self.response = self.last_fault = ""
        self.odometry_fault = "none has arrived"  # empty while odometry is fresh
        self._vehicle, self._report = vehicle, report
        self._zero = [0.0] * vehicle.actuator_count
        self._abort = False
        self._odometry_at = self._driver_at = -math.inf
        self._armed_at = self._flown_at = 0.0
        self._heartbeat_at = math.inf  # until one is heard
        self._pulse: tuple[list[float], float] | None = None
        self.configure(rules)

    def configure(self, rules: SupervisorParameters) -> None:
        self.rules = rules
        usable = [rules.thrust_limit * (index not in rules.disabled_thrusters) for index in range(len(self._zero))]
        self._low, self._high = (
            (-self._vehicle.reverse_limit * usable).tolist(),
            (self._vehicle.forward_limit * usable).tolist(),
        )

    @property
    def driving(self) -> bool:
        return self.armed or self._pulse is not None

    def fault(self, text: str) -> None:
        self.last_fault = text
        self._report(text)

    # Events

    def odometry(self, stamp: float, now: float, position_sigma: float, velocity_sigma: float) -> None:
        self._odometry_at, self.odometry_fault = now, ""
        self.arbiter.odometry(stamp, now)
        limit = 0.8 if self.navigation_lost else 1.0  # some hysteresis
        trusted = position_sigma <= limit * self.rules.max_position_sigma
        trusted = trusted and velocity_sigma <= limit * self.rules.max_velocity_sigma
        if not trusted and not self.navigation_lost:
            self.fault(f"navigation is lost: its sigma is {position_sigma:.3g} m and {velocity_sigma:.3g} m/s")
        self.navigation_lost = not trusted

    def controller_restarted(self, name: str) -> None:
        """It rejoins in shadow, so it cannot simply go on where the last one stopped."""
        self.arbiter.candidates[name].fault = "restarted"
        if self.armed and name == self.arbiter.active and not self._take_over():
            self.disarm(f"{name} restarted, and no other controller is healthy")

    def driver_heard(self, instance: int, now: float) -> None:
        if instance != self.driver and self.driving:
            self.disarm("the thruster driver restarted or lost the supervisor")
        self.driver, self._driver_at = instance, now

    def abort(self, raised: bool) -> None:
        self._abort = raised
        if raised:
            self._respond(self.rules.on_abort, "the abort input is raised")

    def heartbeat(self, now: float) -> None:
        self._heartbeat_at = now

    # Requests. Each raises InputError with the reason if it is refused.

    def not_ready(self, now: float) -> str:
        """Why arming would be refused; empty if it would not."""
        wanted = self.arbiter.candidates[self.rules.controller]
        return (
            self._cannot_drive(now)
            or ("the abort input is raised" if self._abort else "")
            or ("the odometry's covariance is past its limit" if self.navigation_lost else "")
            or (f"{wanted.name} {wanted.fault}" if wanted.fault else "")
        )

    def arm(self, now: float) -> None:
        """Arming an armed vehicle changes nothing, unless it is to end a response."""
        if self.armed and not self.response:
            return
        if not self.armed and (reason := self.not_ready(now)):
            raise InputError(reason)
        if self._abort:
            raise InputError("the abort input is raised")
        if not self.armed:
            self.arbiter.select(self.rules.controller, blend=False)
        if now - self._heartbeat_at > self.rules.heartbeat_timeout:
            self._heartbeat_at = math.inf
        self.armed, self.response, self._pulse, self.arming = True, "", None, secrets.randbits(63) + 1
        self._armed_at = self._flown_at = now

    def disarm(self, why: str = "") -> None:
        self.armed, self.response, self._pulse = False, "", None
        if why:
            self.fault(f"disarmed: {why}")

    def stop(self) -> None:
        self.emergency_stop = True
        self.disarm("emergency stop")

    def check_selection(self, name: str) -> None:
        if self.armed and (fault := self.arbiter.candidates[name].fault):
            raise InputError(f"controller: {name} {fault}")

    def pulse(self, thruster: int, share: float, duration: float, now: float) -> None:
        if reason := "disarm first" if self.armed else self._cannot_drive(now):
            raise InputError(reason)
        if not 0 <= thruster < len(self._zero):
            raise InputError(f"{self._vehicle.name} has thrusters 0 to {len(self._zero) - 1}")
        if not (abs(share) <= MAX_PULSE_SHARE and 0 < duration <= MAX_PULSE_SECONDS):
            raise InputError(f"a pulse is at most {MAX_PULSE_SHARE:g} of full thrust for {MAX_PULSE_SECONDS:g} s")
        limits = self._vehicle.forward_limit if share > 0 else self._vehicle.reverse_limit
        thrust = list(self._zero)
        thrust[thruster] = share * float(limits[thruster])
        self._pulse = (thrust, now + duration)

    # Time

    def watch(self, now: float, refusal: str, on_time: bool = True) -> None:
        """Apply the deadlines. `refusal` is why odometry is being turned away, if it is.

        A watch that is not `on_time` was held up itself, so it blames no controller yet.
        """
        rules = self.rules
        if now - self._odometry_at > rules.odometry_timeout + 1e-6:  # simulated time lands on it exactly
            problem = refusal or "it has stopped"
            if not self.odometry_fault:
                self.fault(f"no usable odometry: {problem}")
            self.odometry_fault, self._flown_at, self._pulse = problem, now, None
            self.arbiter.excuse()
        elif on_time:
            self.arbiter.mark_late(now, rules.controller_timeout)
        if self._pulse and now >= self._pulse[1]:
            self._pulse = None
        if not self.armed:
            return
        if self.arbiter.healthy or self._take_over():
            self._flown_at = now
        else:
            failed = self.arbiter.candidates[self.arbiter.active]
            if not self.last_fault.startswith("no healthy controller"):
                self.fault(f"no healthy controller: {failed.name} {failed.fault}")
            if now - self._flown_at > RESUME_WINDOW:
                self.disarm(f"no healthy controller for {RESUME_WINDOW:g} s: {failed.name} {failed.fault}")
        if rules.dive_timeout and now - self._armed_at > rules.dive_timeout:
            self._respond(rules.on_dive_timeout, f"the dive has lasted {rules.dive_timeout:g} s")
        if now - self._heartbeat_at > rules.heartbeat_timeout:
            self._respond(rules.on_heartbeat_loss, "the operator's heartbeat is lost")

    # Output

    def answer(self) -> Output | None:
        """The one answer to the latest odometry, as soon as it is known."""
        if self.odometry_fault:
            return None
        if not self.armed or not (self.arbiter.healthy or self._take_over()):
            stamp = self.arbiter.claim()
            if stamp is None:
                return None
            if self._pulse:
                return Output(stamp, self._limited(self._pulse[0]), "pulse")
            return Output(stamp, self._zero, self._idle_reason())
        found = self.arbiter.answer(self.rules.odometry_timeout)
        return None if found is None else Output(found[0], self._limited(found[1]), self.arbiter.active)

    def safety_zero(self) -> Output | None:
        """Zero thrust, unless the vehicle is being driven."""
        driven = self._pulse is not None or (self.armed and self.arbiter.healthy)
        return None if driven and not self.odometry_fault else Output(None, self._zero, self._idle_reason())

    def _idle_reason(self) -> str:
        if not self.armed:
            return "emergency_stop" if self.emergency_stop else "disarmed"
        return "no_odometry" if self.odometry_fault else "no_controller"

    def _limited(self, thrust: Sequence[float]) -> list[float]:
        return [min(high, max(low, each)) + 0.0 for each, low, high in zip(thrust, self._low, self._high, strict=True)]

    def _cannot_drive(self, now: float) -> str:
        if self.emergency_stop:
            return "the emergency stop is latched"
        if self.odometry_fault:
            return f"no usable odometry: {self.odometry_fault}"
        if self.rules.require_driver and (not self.driver or now - self._driver_at > RESUME_WINDOW):
            return "the thruster driver is not running"
        return ""

    def _take_over(self) -> bool:
        if reason := self.arbiter.take_over():
            self.fallbacks += 1
            self.fault(reason)
        return bool(reason)

    def _respond(self, response: Response, why: str) -> None:
        """A response only ever gets more severe, until the vehicle is armed again."""
        if self.armed and _SEVERITY.index(response) > _SEVERITY.index(self.response):
            if response == "disarm":
                self.disarm(why)
            else:
                self.response = response
                self.fault(f"{why}: {response}")
