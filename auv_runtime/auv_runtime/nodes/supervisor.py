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

from auv_core.errors import InputError
from auv_core.safety.latency_monitor import LatencyMonitor
from auv_core.safety.parameters import SupervisorParameters
from auv_core.safety.supervision import Output, Supervision
from auv_core.safety.twist_frame_monitor import TwistFrameMonitor
from auv_core.settings import setting
from auv_interfaces.msg import ControllerCommand, ControllerStatus, DriverStatus, Status, ThrusterCommand
from auv_interfaces.srv import PulseThruster, SelectController
from auv_runtime.nodes.controller_link import ControllerLink
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import ERROR, OK, WARN, BaseNode, Health
from auv_runtime.ros.clock import DeadlineClock
from auv_runtime.ros.meter import Meter
from auv_runtime.ros.parameters import Apply, CommonSettings
from auv_runtime.ros.qos import LATCHED, NEWEST, RELIABLE, SENSOR
from auv_runtime.ros.state_store import StateStore

WATCH_PERIOD = 0.04
_ZERO_PERIOD = 0.25  # s of silence after which a safety zero is repeated


class SupervisorSettings(SupervisorParameters, CommonSettings):
    arm: bool = setting(False, "Arm once everything is ready, but not again after a restart.", live=False)


class Supervisor(BaseNode[SupervisorSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("supervisor", SupervisorSettings, **options)
        self._vehicle = self.load_any_vehicle()
        self.settings.check(self._vehicle)
        self.supervision = Supervision(self._vehicle, self.settings, lambda text: self.get_logger().warning(text))
        self._time, self._gate, self._lag = DeadlineClock(self), self.settings.gate(), LatencyMonitor()
        self._twist = TwistFrameMonitor(self._vehicle.length_scale)
        self._store = StateStore(self, self.settings.state_folder, "safety")
        self._stored = self._store.read()
        if self._stored.get("emergency_stop"):
            self.supervision.stop()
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
        self.create_subscription(Empty, "heartbeat", lambda _: self.supervision.heartbeat(self._time.now()), SENSOR)
        self._offer("arm", lambda _: self.supervision.arm(self._time.now()), "armed; holding position")
        self._offer("disarm", lambda _: self.supervision.disarm(), "disarmed")
        self._offer("emergency_stop", lambda _: self.supervision.stop(), "emergency stop latched")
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
            self.supervision.check_selection(candidate.controller)

        def apply() -> None:
            self.supervision.configure(candidate)
            if "controller" in changed:
                self.supervision.arbiter.select(candidate.controller, blend=self.supervision.armed)
            self._act()

        return apply

    def ready(self) -> bool:
        """Whether it could arm, with every controller that can start standing by."""
        candidates = self.supervision.arbiter.candidates
        starting = any(each.fault and not self.links[name].status.error for name, each in candidates.items())
        return not (starting or self.supervision.not_ready(self._time.now()))

    def stop(self) -> None:
        self.supervision.disarm()
        self._send(Output(None, [0.0] * self._vehicle.actuator_count, "shutdown"))
        self._announce()

    def health(self) -> Health:
        rules, active = self.supervision, self.supervision.arbiter.active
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
        self.supervision.emergency_stop = False

    def _select(self, request: SelectController.Request) -> None:
        result = self.set_parameters_atomically([Parameter("controller", value=request.name)])
        if not result.successful:
            raise InputError(result.reason)

    def _pulse(self, request: PulseThruster.Request) -> None:
        self.supervision.pulse(request.thruster, request.share, request.duration, self._time.now())

    def _on_abort(self, raised: bool) -> None:
        self.supervision.abort(raised)
        self._act()

    def _on_driver(self, status: DriverStatus) -> None:
        if status.emergency_stop and not self._heard_driver and not self.supervision.emergency_stop:
            self.supervision.stop()  # the driver remembers it even if our own file was lost
        self._heard_driver = True
        self.supervision.driver_heard(status.instance, self._time.now())
        self._act()

    def _on_controller(self, name: str, old: ControllerStatus, new: ControllerStatus) -> None:
        candidate = self.supervision.arbiter.candidates[name]
        candidate.fallback = new.fallback
        if old.instance not in (0, new.instance):
            self.supervision.controller_restarted(name)
        if new.state != "active":
            candidate.fault = f"cannot configure: {new.error}" if new.error else f"is {new.state}"
        elif old.state != "active" and candidate.fault:
            candidate.fault = "has not answered yet"
        for index in set(new.suspect_thrusters) - set(old.suspect_thrusters) - set(self.settings.disabled_thrusters):
            self.supervision.fault(f"thruster {index} seems to give no thrust")
        self._act()

    def _on_odometry(self, odometry: Odometry) -> None:
        fix = conversions.accept_odometry(self._gate, odometry)
        if fix is None:
            self._refusal = self._gate.problem
            return
        if not self.supervision.armed:
            self._lag.forget()
        if (lag := self._lag.lag(fix, self._time.raw())) > self.settings.odometry_timeout:
            self._refusal = f"it arrives {lag:.1f} s later than it did"
            return
        self._refusal = ""
        self._arrivals.append((fix.stamp, odometry.header.stamp, time.perf_counter()))
        sigmas = map(conversions.horizontal_sigma, (odometry.pose.covariance, odometry.twist.covariance))
        self.supervision.odometry(fix.stamp, self._time.now(), *sigmas)
        self._act()
        self._odometry.add()
        mismatched = self._twist.mismatch
        self._twist.update(fix)
        if self._twist.mismatch and not mismatched:
            self.supervision.fault("the odometry's twist matches its motion only in the other frame; check twist_frame")

    def _on_command(self, name: str, command: ControllerCommand) -> None:
        if self.links[name].status.state == "active":
            stamp = conversions.seconds(command.header.stamp)
            self._arrivals.append((stamp, command.header.stamp, time.perf_counter()))
            self.supervision.arbiter.command(name, stamp, command.thrust, command.fault)
            self._act()

    def _watch(self) -> None:
        wall = time.monotonic()
        on_time, self._watched_at = wall - self._watched_at < 3 * WATCH_PERIOD, wall
        now = self._time.now()
        self.supervision.watch(now, self._refusal, on_time)
        for link in self.links.values():
            link.bring_up()
        if self.settings.arm and self._stored.get("armed_for") != self.settings.launch() and self.ready():
            self.supervision.arm(now)
        self._act()
        if now - self._sent_at > _ZERO_PERIOD and (zero := self.supervision.safety_zero()):
            self._send(zero)

    def _act(self) -> None:
        """Send whatever the last event has made due."""
        if output := self.supervision.answer():
            self._send(output)
        elif any(self._sent.thrust) and (zero := self.supervision.safety_zero()):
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
        rules, settings = self.supervision, self.settings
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
