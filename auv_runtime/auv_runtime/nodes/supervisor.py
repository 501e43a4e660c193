"""The supervisor node: the only writer of `thruster_command`. Its logic is auv_core.safety.supervision."""

import time
from array import array
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry
from rclpy.parameter import Parameter
from std_msgs.msg import Bool, Empty
from std_srvs.srv import Trigger

from auv_core.errors import InputError
from auv_core.faults import CommandSource, Fault, FaultReport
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
from auv_runtime.ros.clock import DEADLINE_CHECK_PERIOD, SIMULATED_CHECK_PERIOD, DeadlineClock
from auv_runtime.ros.lifecycle import PrimaryState
from auv_runtime.ros.meter import Meter
from auv_runtime.ros.parameters import Apply, CommonSettings
from auv_runtime.ros.qos import LATCHED, NEWEST, RELIABLE, SENSOR, STATUS_PERIOD
from auv_runtime.ros.state_store import StateStore

_ZERO_PERIOD = 0.25  # s of silence after which a safety zero is repeated; well inside the driver's timeout
_HELD_UP = 3 * DEADLINE_CHECK_PERIOD  # s between two checks, past which this process has itself been held up
_REMEMBERED_STAMPS = 64  # three for each odometry: a tenth of a second of them at 200 Hz
_SATURATED = 0.98  # of the usable thrust


class SupervisorSettings(SupervisorParameters, CommonSettings):
    arm: bool = setting(False, "Arm once everything is ready, but not again after a restart.", live=False)


class _Arrival(NamedTuple):
    """A stamp as it was heard. The answer bears the message's own, as a float cannot hold every nanosecond."""

    seconds: float
    stamp: Time
    received_at: float


class Supervisor(BaseNode[SupervisorSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("supervisor", SupervisorSettings, **options)
        self._vehicle = self.load_any_vehicle()
        self.settings.check(self._vehicle)
        self.supervision = Supervision(self._vehicle, self.settings, self._log_fault)
        self._deadline_clock = DeadlineClock(self)
        self._checked_at = 0.0

        self._gate = self.settings.make_odometry_gate()
        self._odometry_refusal = self._gate.refusal
        self._latency_monitor = LatencyMonitor()
        self._twist_monitor = TwistFrameMonitor(self._vehicle.length_scale)
        self._arrivals: deque[_Arrival] = deque(maxlen=_REMEMBERED_STAMPS)

        self._store = StateStore(self, self.settings.state_folder, "safety")
        self._stored = self._store.read()
        if self._stored.get("emergency_stop"):
            self.supervision.latch_emergency_stop()
        self._has_heard_driver = False

        self._command = ThrusterCommand()
        self._command.header.frame_id = self.settings.base_frame
        self._command_sent_at = 0.0
        self._published_state: tuple[Any, ...] = ()
        self._odometry_rate = Meter()
        self._latency = Meter()
        self._saturation = Meter()
        self._connect()

    def _connect(self) -> None:
        supervision, clock = self.supervision, self._deadline_clock
        self._command_publisher = self.create_publisher(ThrusterCommand, "thruster_command", RELIABLE)
        self._status_publisher = self.create_publisher(Status, "status", LATCHED)

        self.create_subscription(Odometry, "odom", self._on_odometry, SENSOR)
        names = self.settings.controllers
        self.links = {name: ControllerLink(self, name, self._on_controller_status) for name in names}
        for name in names:
            on_command = partial(self._on_command, name)
            self.create_subscription(ControllerCommand, f"{name}_controller/command", on_command, NEWEST)
        self.create_subscription(DriverStatus, "thruster_driver/status", self._on_driver_status, LATCHED)
        self.create_subscription(Bool, "abort", self._on_abort, SENSOR)
        self.create_subscription(Empty, "heartbeat", lambda _: supervision.on_heartbeat(clock.now()), SENSOR)

        self._serve_request("arm", lambda _: supervision.arm(clock.now()), "armed; holding position")
        self._serve_request("disarm", lambda _: supervision.disarm(), "disarmed")
        self._serve_request("emergency_stop", lambda _: supervision.latch_emergency_stop(), "emergency stop latched")
        self._serve_request(
            "reset_emergency_stop",
            lambda _: supervision.release_emergency_stop(),
            "emergency stop released; still disarmed",
        )
        self._serve_request("select_controller", self._select_controller, "selected", SelectController)
        self._serve_request("pulse_thruster", self._pulse_thruster, "pulsing", PulseThruster)

        self.every(DEADLINE_CHECK_PERIOD, self._check_deadlines)
        self.every(STATUS_PERIOD, self._publish_status)
        if clock.simulated:
            self.create_timer(SIMULATED_CHECK_PERIOD, self._check_deadlines)

    def prepare(self, candidate: SupervisorSettings, changed: set[str]) -> Apply:
        candidate.check(self._vehicle)
        if "controller" in changed:
            self.supervision.check_selection(candidate.controller)

        def apply() -> None:
            self.supervision.configure(candidate)
            if "controller" in changed:
                self.supervision.arbiter.select(candidate.controller, blend=self.supervision.armed)
            self._publish_due()

        return apply

    def ready(self) -> bool:
        """Whether it could arm, with every controller that can start standing by."""
        for candidate in self.supervision.arbiter.candidates.values():
            if candidate.fault and candidate.fault.code is not Fault.CONTROLLER_NOT_CONFIGURED:
                return False
        return self.supervision.arming_blocker(self._deadline_clock.now()) is None

    def stop(self) -> None:
        self.supervision.disarm()
        self._publish_command(Output(None, [0.0] * self._vehicle.actuator_count, CommandSource.SHUTDOWN.value))
        self._publish_status()

    # Diagnostics

    def health(self) -> Health:
        supervision = self.supervision
        latency = self._latency.read()
        values = {
            "controller": supervision.arbiter.active,
            "law": self.links[supervision.arbiter.active].status.law,
            "armed": supervision.armed,
            "odometry_hz": self._odometry_rate.read().rate,
            "command_hz": latency.rate,
            "latency_ms": 1e3 * latency.mean,
            "latency_max_ms": 1e3 * latency.maximum,
            "saturation": self._saturation.read().mean,
            "fallbacks": supervision.fallbacks,
            "last_fault": supervision.last_fault.text,
        }
        errors, warnings = self._errors(), self._warnings()
        if errors or warnings:
            return Health(ERROR if errors else WARN, "; ".join(errors + warnings), values)
        return Health(OK, "armed" if supervision.armed else "disarmed", values)

    def _errors(self) -> list[str]:
        supervision, errors = self.supervision, []
        if supervision.emergency_stop:
            errors.append("emergency stop")
        if Fault.ODOMETRY_LOST in supervision.ongoing:
            errors.append(supervision.ongoing[Fault.ODOMETRY_LOST].text)
        if supervision.armed and not supervision.arbiter.healthy:
            errors.append("no healthy controller")
        if supervision.depth_only:
            errors.append("navigation is lost; holding depth")
        return errors

    def _warnings(self) -> list[str]:
        active, warnings = self.supervision.arbiter.active, []
        if self.supervision.response:
            warnings.append(f"response: {self.supervision.response.value}")
        if self._twist_monitor.mismatch:
            warnings.append("the twist does not match the pose's motion; check twist_frame")
        if suspects := self.links[active].status.suspect_thrusters:
            warnings.append(f"thruster {', '.join(map(str, suspects))} seems to give no thrust")
        if active != self.settings.controller:
            warnings.append(f"{active} flies in place of {self.settings.controller}")
        return warnings

    def _log_fault(self, fault: FaultReport) -> None:
        self.get_logger().warning(fault.text)

    # Services

    def _serve_request(self, name: str, handle: Callable[[Any], None], reply: str, service_type: Any = Trigger) -> None:
        def handle_and_publish(request: Any) -> str:
            handle(request)
            self._publish_due()
            return reply

        self.serve(name, handle_and_publish, service_type)

    def _select_controller(self, request: SelectController.Request) -> None:
        result = self.set_parameters_atomically([Parameter("controller", value=request.name)])
        if not result.successful:
            raise InputError(result.reason)

    def _pulse_thruster(self, request: PulseThruster.Request) -> None:
        self.supervision.pulse(request.thruster, request.share, request.duration, self._deadline_clock.now())

    # Messages and timers

    def _on_abort(self, raised: Bool) -> None:
        self.supervision.on_abort(raised.data)
        self._publish_due()

    def _on_driver_status(self, status: DriverStatus) -> None:
        # The driver remembers an emergency stop even if our own file was lost.
        if status.emergency_stop and not self._has_heard_driver and not self.supervision.emergency_stop:
            self.supervision.latch_emergency_stop()
        self._has_heard_driver = True
        self.supervision.on_driver_status(status.instance, self._deadline_clock.now())
        self._publish_due()

    def _on_controller_status(self, name: str, previous: ControllerStatus, status: ControllerStatus) -> None:
        candidate = self.supervision.arbiter.candidates[name]
        candidate.fallback = status.fallback
        if previous.instance not in (0, status.instance):
            self.supervision.on_controller_restart(name)
        if self.links[name].state is not PrimaryState.ACTIVE:
            candidate.fault = _lifecycle_fault(status)
        elif previous.state != status.state and candidate.fault:
            candidate.fault = FaultReport(Fault.CONTROLLER_NOT_RUNNING, "has not answered yet")
        known = {*previous.suspect_thrusters, *self.settings.disabled_thrusters}
        for index in set(status.suspect_thrusters) - known:
            self.supervision.raise_fault(FaultReport(Fault.THRUSTER_DEAD, f"thruster {index} seems to give no thrust"))
        self._publish_due()

    def _on_odometry(self, odometry: Odometry) -> None:
        sample = conversions.accept_odometry(self._gate, odometry)
        if sample is None:
            self._odometry_refusal = self._gate.refusal
            return
        if not self.supervision.armed:
            self._latency_monitor.reset()
        added_latency = self._latency_monitor.added_latency(sample, self._deadline_clock.raw())
        if added_latency > self.settings.odometry_timeout:
            self._odometry_refusal = f"it arrives {added_latency:.1f} s later than it did"
            return
        self._odometry_refusal = ""
        self._arrivals.append(_Arrival(sample.stamp, odometry.header.stamp, time.perf_counter()))
        position_sigma = conversions.horizontal_sigma(odometry.pose.covariance)
        velocity_sigma = conversions.horizontal_sigma(odometry.twist.covariance)
        self.supervision.on_odometry(sample.stamp, self._deadline_clock.now(), position_sigma, velocity_sigma)
        self._publish_due()

        self._odometry_rate.add()
        had_mismatch = self._twist_monitor.mismatch
        self._twist_monitor.update(sample)
        if self._twist_monitor.mismatch and not had_mismatch:
            text = "the odometry's twist matches its motion only in the other frame; check twist_frame"
            self.supervision.raise_fault(FaultReport(Fault.TWIST_FRAME_MISMATCH, text))

    def _on_command(self, name: str, command: ControllerCommand) -> None:
        if self.links[name].state is not PrimaryState.ACTIVE:
            return
        stamp = conversions.seconds(command.header.stamp)
        self._arrivals.append(_Arrival(stamp, command.header.stamp, time.perf_counter()))
        self.supervision.arbiter.on_command(name, stamp, command.thrust, conversions.fault_of(command))
        self._publish_due()

    def _check_deadlines(self) -> None:
        now, wall = self._deadline_clock.now(), time.monotonic()
        if wall - self._checked_at > _HELD_UP:
            # Whatever held this process up may have held the controllers up too, or their answers may lie unread.
            self.supervision.arbiter.extend_deadlines(wall - self._checked_at - DEADLINE_CHECK_PERIOD, now)
        self._checked_at = wall
        self.supervision.check_deadlines(now, self._odometry_refusal)
        for link in self.links.values():
            link.bring_up()
        if self.settings.arm and self._stored.get("armed_for") != self.settings.effective_launch_id() and self.ready():
            self.supervision.arm(now)
        self._publish_due()
        if now - self._command_sent_at > _ZERO_PERIOD and (zero := self.supervision.safety_zero()):
            self._publish_command(zero)

    # Output

    def _publish_due(self) -> None:
        """Send whatever the last event has made due."""
        if output := self.supervision.answer():
            self._publish_command(output)
        elif any(self._command.thrust) and (zero := self.supervision.safety_zero()):
            self._publish_command(zero)
        if self._state() != self._published_state:
            self._publish_status()

    def _publish_command(self, output: Output) -> None:
        arrival = next((arrival for arrival in self._arrivals if arrival.seconds == output.stamp), None)
        command = self._command  # reused, as making a message takes longer than filling one
        command.header.stamp = arrival.stamp if arrival else self.get_clock().now().to_msg()
        command.thrust = array("d", output.thrust)
        command.source = output.source
        self._command_publisher.publish(command)
        self._command_sent_at = self._deadline_clock.now()
        if arrival:
            self._latency.add(time.perf_counter() - arrival.received_at)
            saturated = (
                np.abs(self._vehicle.fraction(np.array(output.thrust))) > _SATURATED * self.settings.thrust_limit
            )
            self._saturation.add(np.count_nonzero(saturated) / len(saturated))

    def _state(self) -> tuple[Any, ...]:
        """A change in any of these is published at once. It is far quicker to build than the message."""
        supervision = self.supervision
        return (
            supervision.armed,
            supervision.emergency_stop,
            supervision.arming,
            supervision.driver_allowed,
            supervision.healthy_controller,
            supervision.fault_count,
            supervision.response,
            tuple(supervision.ongoing.values()),
            self.settings,
        )

    def _publish_status(self) -> None:
        supervision, settings = self.supervision, self.settings
        self._published_state = self._state()
        status = Status(
            armed=supervision.armed,
            emergency_stop=supervision.emergency_stop,
            arming=supervision.arming,
            driver=supervision.driver_allowed,
            controller=supervision.healthy_controller,
            fallbacks=supervision.fallbacks,
            fault_count=supervision.fault_count,
            response=supervision.response.value if supervision.response else "",
            navigation_lost=supervision.depth_only,
            disabled_thrusters=settings.disabled_thrusters,
            thrust_limit=settings.thrust_limit,
            surface_z=settings.surface_z,
        )
        blocker = None if supervision.armed else supervision.arming_blocker(self._deadline_clock.now())
        status.not_ready_code, status.not_ready = conversions.fault_fields(blocker)
        status.last_fault_code, status.last_fault = conversions.fault_fields(supervision.last_fault)
        status.header.stamp = self.get_clock().now().to_msg()
        self._status_publisher.publish(status)
        self._store_safety_state()

    def _store_safety_state(self) -> None:
        state = self._stored | {"emergency_stop": self.supervision.emergency_stop}
        if self.supervision.armed or self.supervision.emergency_stop:  # either uses up this launch's automatic arming
            state["armed_for"] = self.settings.effective_launch_id()
        if state != self._stored:
            self._stored = state
            self._store.write(state)


def _lifecycle_fault(status: ControllerStatus) -> FaultReport:
    if status.error:
        return FaultReport(Fault.CONTROLLER_NOT_CONFIGURED, f"cannot configure: {status.error}")
    return FaultReport(Fault.CONTROLLER_NOT_RUNNING, f"is {status.state}")
