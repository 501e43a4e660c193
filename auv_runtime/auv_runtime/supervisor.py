"""The supervisor node: the only writer of `thruster_command`. Its rules are auv_core.supervision."""

import time
from array import array
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry
from rclpy.parameter import Parameter
from std_msgs.msg import Bool, Empty

from auv_core.files import InputError
from auv_core.odometry import LagWatch, TwistWatch
from auv_core.settings import setting
from auv_core.supervision import Output, Rules, Supervision
from auv_interfaces.msg import ControllerCommand, ControllerStatus, DriverStatus, Status, ThrusterCommand
from auv_interfaces.srv import PulseThruster, SelectController
from auv_runtime import messages
from auv_runtime.clock import DeadlineClock
from auv_runtime.component import ERROR, OK, WARN, Component, Health
from auv_runtime.controller_link import ControllerLink
from auv_runtime.messages import LATCHED, NEWEST, RELIABLE, SENSOR
from auv_runtime.meter import Meter
from auv_runtime.parameters import Apply, Common
from auv_runtime.store import Store

WATCH_PERIOD = 0.04
_ZERO_PERIOD = 0.25  # s of silence after which a safety zero is repeated


class SupervisorSettings(Rules, Common):
    arm: bool = setting(False, "Arm once everything is ready, but not again after a restart.", live=False)


class Supervisor(Component[SupervisorSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("supervisor", SupervisorSettings, **options)
        self._vehicle = self.load_craft()
        self.settings.check(self._vehicle)
        self.rules = Supervision(self._vehicle, self.settings, lambda text: self.get_logger().warning(text))
        self._time, self._gate, self._lag = DeadlineClock(self), self.settings.gate(), LagWatch()
        self._twist = TwistWatch(self._vehicle.length_scale)
        self._store = Store(self, self.settings.state_folder, "safety")
        self._stored = self._store.read()
        if self._stored.get("emergency_stop"):
            self.rules.stop()
        self._refusal, self._heard_driver = self._gate.problem, False
        self._arrivals: deque[tuple[float, Time, float]] = deque(maxlen=64)  # stamp twice, and arrival
        self._sent, self._sent_at, self._watched_at = ThrusterCommand(), 0.0, 0.0
        self._sent.header.frame_id = self.settings.base_frame
        self._announced: tuple[Any, ...] = ()
        self._odometry, self._latency, self._saturation = Meter(), Meter(), Meter()

        self._command_out = self.create_publisher(ThrusterCommand, "thruster_command", RELIABLE)
        self._status_out = self.create_publisher(Status, "status", LATCHED)
        self.create_subscription(Odometry, "odom", self._on_odometry, SENSOR)
        self.links = {name: ControllerLink(self, name, self._on_controller) for name in self.settings.controllers}
        for name in self.links:
            self.create_subscription(
                ControllerCommand, f"{name}_controller/command", partial(self._on_command, name), NEWEST
            )
        self.create_subscription(DriverStatus, "thruster_driver/status", self._on_driver, LATCHED)
        self.create_subscription(Bool, "abort", lambda raised: self._on_abort(raised.data), SENSOR)
        self.create_subscription(Empty, "heartbeat", lambda _: self.rules.heartbeat(self._time.now()), SENSOR)
        self._offer("arm", lambda _: self.rules.arm(self._time.now()), "armed; holding position")
        self._offer("disarm", lambda _: self.rules.disarm(), "disarmed")
        self._offer("emergency_stop", lambda _: self.rules.stop(), "emergency stop latched")
        self._offer("reset_emergency_stop", self._reset_stop, "emergency stop released; still disarmed")
        self._offer("select_controller", self._select, "selected", SelectController)
        self._offer("pulse_thruster", self._pulse, "pulsing", PulseThruster)
        self.every(WATCH_PERIOD, self._watch)
        self.every(0.5, lambda: self._announce(always=True))
        if self._time.simulated:  # simulated time can outrun the wall clock's timer
            self.create_timer(0.1, self._watch)

    def prepare(self, candidate: SupervisorSettings, changed: set[str]) -> Apply:
        candidate.check(self._vehicle)
        if "controller" in changed:
            self.rules.check_selection(candidate.controller)

        def apply() -> None:
            self.rules.configure(candidate)
            if "controller" in changed:
                self.rules.arbiter.select(candidate.controller, blend=self.rules.armed)
            self._act()

        return apply

    def ready(self) -> bool:
        """Whether it could arm, with every controller that can start standing by."""
        candidates = self.rules.arbiter.candidates
        starting = any(each.fault and not self.links[name].status.error for name, each in candidates.items())
        return not (starting or self.rules.not_ready(self._time.now()))

    def stop(self) -> None:
        self.rules.disarm()
        self._send(Output(None, [0.0] * self._vehicle.thrusters, "shutdown"))
        self._announce()

    def health(self) -> Health:
        rules, active = self.rules, self.rules.arbiter.active
        command_rate, latency, worst = self._latency.read()
        suspects = self.links[active].status.suspect_thrusters
        values = {
            "controller": active, "law": self.links[active].status.law, "armed": rules.armed,
            "odometry_hz": self._odometry.read()[0], "command_hz": command_rate,
            "latency_ms": 1e3 * latency, "latency_max_ms": 1e3 * worst, "saturation": self._saturation.read()[1],
            "fallbacks": rules.fallbacks, "last_fault": rules.last_fault,
        }  # fmt: skip
        findings = [
            (rules.emergency_stop, ERROR, "emergency stop"),
            (rules.odometry_fault, ERROR, f"no usable odometry: {rules.odometry_fault}"),
            (rules.armed and not rules.arbiter.healthy, ERROR, "no healthy controller"),
            (rules.navigation_lost, ERROR, "navigation is lost; holding depth"),
            (rules.response, WARN, f"response: {rules.response}"),
            (self._twist.mismatch, WARN, "the twist does not match the pose's motion; check twist_frame"),
            (suspects, WARN, f"thruster {', '.join(map(str, suspects))} seems to give no thrust"),
            (active != self.settings.controller, WARN, f"{active} flies in place of {self.settings.controller}"),
        ]
        found = [(level, text) for present, level, text in findings if present]
        if not found:
            return Health(OK, "armed" if rules.armed else "disarmed", values)
        return Health(found[0][0], "; ".join(text for _, text in found), values)

    def _offer(self, name: str, act: Callable[[Any], None], done: str, *kind: Any) -> None:
        def serve(request: Any) -> str:
            act(request)
            self._act()
            return done

        self.serve(name, serve, *kind)

    def _reset_stop(self, _: Any) -> None:
        self.rules.emergency_stop = False

    def _select(self, request: SelectController.Request) -> None:
        result = self.set_parameters_atomically([Parameter("controller", value=request.name)])
        if not result.successful:
            raise InputError(result.reason)

    def _pulse(self, request: PulseThruster.Request) -> None:
        self.rules.pulse(request.thruster, request.share, request.duration, self._time.now())

    def _on_abort(self, raised: bool) -> None:
        self.rules.abort(raised)
        self._act()

    def _on_driver(self, status: DriverStatus) -> None:
        if status.emergency_stop and not self._heard_driver and not self.rules.emergency_stop:
            self.rules.stop()  # the driver remembers it even if our own file was lost
        self._heard_driver = True
        self.rules.driver_heard(status.instance, self._time.now())
        self._act()

    def _on_controller(self, name: str, old: ControllerStatus, new: ControllerStatus) -> None:
        candidate = self.rules.arbiter.candidates[name]
        candidate.fallback = new.fallback
        if old.instance not in (0, new.instance):
            self.rules.controller_restarted(name)
        if new.state != "active":
            candidate.fault = f"cannot configure: {new.error}" if new.error else f"is {new.state}"
        elif old.state != "active" and candidate.fault:
            candidate.fault = "has not answered yet"
        for index in set(new.suspect_thrusters) - set(old.suspect_thrusters) - set(self.settings.disabled_thrusters):
            self.rules.fault(f"thruster {index} seems to give no thrust")
        self._act()

    def _on_odometry(self, odometry: Odometry) -> None:
        fix = messages.admit(self._gate, odometry)
        if fix is None:
            self._refusal = self._gate.problem
            return
        if not self.rules.armed:
            self._lag.forget()
        if (lag := self._lag.lag(fix, self._time.raw())) > self.settings.odometry_timeout:
            self._refusal = f"it arrives {lag:.1f} s later than it did"
            return
        self._refusal = ""
        self._arrivals.append((fix.stamp, odometry.header.stamp, time.perf_counter()))
        sigmas = map(messages.horizontal_sigma, (odometry.pose.covariance, odometry.twist.covariance))
        self.rules.odometry(fix.stamp, self._time.now(), *sigmas)
        self._act()
        self._odometry.add()
        mismatched = self._twist.mismatch
        self._twist.update(fix)
        if self._twist.mismatch and not mismatched:
            self.rules.fault("the odometry's twist matches its motion only in the other frame; check twist_frame")

    def _on_command(self, name: str, command: ControllerCommand) -> None:
        if self.links[name].status.state == "active":
            stamp = messages.seconds(command.header.stamp)
            self._arrivals.append((stamp, command.header.stamp, time.perf_counter()))
            self.rules.arbiter.command(name, stamp, command.thrust, command.fault)
            self._act()

    def _watch(self) -> None:
        wall = time.monotonic()
        on_time, self._watched_at = wall - self._watched_at < 3 * WATCH_PERIOD, wall
        now = self._time.now()
        self.rules.watch(now, self._refusal, on_time)
        for link in self.links.values():
            link.bring_up()
        if self.settings.arm and self._stored.get("armed_for") != self.settings.launch() and self.ready():
            self.rules.arm(now)
        self._act()
        if now - self._sent_at > _ZERO_PERIOD and (zero := self.rules.safety_zero()):
            self._send(zero)

    def _act(self) -> None:
        """Send whatever the last event has made due."""
        if output := self.rules.answer():
            self._send(output)
        elif any(self._sent.thrust) and (zero := self.rules.safety_zero()):
            self._send(zero)
        self._announce()

    def _send(self, output: Output) -> None:
        heard = [each for each in self._arrivals if each[0] == output.stamp]
        sent = self._sent
        sent.header.stamp = heard[0][1] if heard else self.get_clock().now().to_msg()
        sent.thrust, sent.source = array("d", output.thrust), output.source
        self._command_out.publish(sent)
        self._sent_at = self._time.now()
        if heard:
            self._latency.add(time.perf_counter() - heard[0][2])
            share = np.abs(self._vehicle.fraction(np.array(output.thrust)))
            self._saturation.add(np.count_nonzero(share > 0.98 * self.settings.thrust_limit) / len(share))

    def _announce(self, always: bool = False) -> None:
        rules, settings = self.rules, self.settings
        driver, controller = rules.driver * rules.driving, rules.arbiter.active * rules.arbiter.healthy
        facts: tuple[Any, ...] = (rules.armed, rules.emergency_stop, rules.arming, driver, controller, rules.last_fault)
        facts += (rules.fallbacks, rules.response, rules.navigation_lost, rules.odometry_fault, settings)
        if facts == self._announced and not always:
            return
        self._announced = facts
        status = Status(
            armed=rules.armed, emergency_stop=rules.emergency_stop, arming=rules.arming, driver=driver,
            controller=controller, fallbacks=rules.fallbacks, last_fault=rules.last_fault,
            not_ready="" if rules.armed else rules.not_ready(self._time.now()),
            response=rules.response, navigation_lost=rules.navigation_lost, surface_z=settings.surface_z,
            disabled_thrusters=settings.disabled_thrusters, thrust_limit=settings.thrust_limit,
        )  # fmt: skip
        status.header.stamp = self.get_clock().now().to_msg()
        self._status_out.publish(status)
        stored = self._stored | {"emergency_stop": rules.emergency_stop}
        if rules.armed or rules.emergency_stop:  # either one uses up this launch's automatic arming
            stored["armed_for"] = settings.launch()
        if stored != self._stored:
            self._stored = stored
            self._store.write(stored)
