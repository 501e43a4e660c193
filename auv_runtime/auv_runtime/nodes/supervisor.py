"""The supervisor node: the only writer of `thruster_command`. Its logic is auv_core.safety.supervision."""

import time
from array import array
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from rclpy.parameter import Parameter
from std_msgs.msg import Bool, Empty
from std_srvs.srv import SetBool, Trigger

from auv_core.control.open_loop_lift import OpenLoopLift
from auv_core.errors import InputError
from auv_core.faults import CommandSource, Fault, FaultReport
from auv_core.safety.navigation.covariance_monitor import Variances
from auv_core.safety.supervision import Output, Supervision
from auv_core.safety.supervision.failed_thrusters import failures_of
from auv_core.safety.supervision.instances import DISCOVERY_TIME
from auv_core.safety.supervision.parameters import SupervisorParameters
from auv_core.safety.supervision.peers import DRIVER, MISSION_SERVER, ODOMETRY_SOURCE, controller_node
from auv_core.settings import setting
from auv_core.vehicle import Vehicle
from auv_interfaces.msg import ControllerCommand, ControllerStatus, DriverStatus, Reference, Status, ThrusterCommand
from auv_interfaces.srv import PulseThruster, SelectController
from auv_runtime.mission_choice import MissionChoicePublisher
from auv_runtime.nodes.controller_link import ControllerLink
from auv_runtime.nodes.safety_record import SafetyRecord
from auv_runtime.nodes.supervisor_health import errors_of, warnings_of
from auv_runtime.odometry_input import OdometryInput
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import ERROR, OK, WARN, BaseNode, Health, is_driving, node_of
from auv_runtime.ros.clock import DEADLINE_CHECK_PERIOD, SIMULATED_CHECK_PERIOD, DeadlineClock
from auv_runtime.ros.lifecycle import PrimaryState
from auv_runtime.ros.meter import Meter
from auv_runtime.ros.parameters import Apply, CommonSettings
from auv_runtime.ros.qos import DIAGNOSTICS, LATCHED, LATCHED_OF_TWO, NEWEST_OF_TWO, RELIABLE, SENSOR, STATUS_PERIOD
from auv_runtime.ros.services import Services

_ZERO_PERIOD = 0.25  # s of silence after which a safety output is repeated; well inside the driver's timeout
_HELD_UP = 3 * DEADLINE_CHECK_PERIOD  # s between two checks, past which this process has itself been held up
_CALM_CHECK_PERIOD = 0.1  # s between checks while no deadline is that near, to save CPU; under _HELD_UP
_REMEMBERED_STAMPS = 64  # three for each odometry: a tenth of a second of them at 200 Hz
_LISTENING_TIME = 1.0  # s after its start before it serves or asks anyone; discovery usually takes less
_FIRST_STATUS_AFTER = _LISTENING_TIME + 0.25  # s; so that a client that hears it has found the services too
_SATURATED = 0.98  # of the usable thrust


class SupervisorSettings(SupervisorParameters, CommonSettings):
    arm: bool = setting(False, "Arm once ready (a real vehicle after 10 s), but not again after a restart.", live=False)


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
        lift = OpenLoopLift(self._vehicle) if isinstance(self._vehicle, Vehicle) else None
        self.supervision = Supervision(self._vehicle, self.settings, self._log_fault, lift)
        self._deadline_clock = DeadlineClock(self)
        self._checked_at = time.monotonic()
        self._listened_for = 0.0  # s since its start, less any for which it was held up
        self._record = SafetyRecord(self, self.supervision)
        self._gate = self.settings.make_odometry_gate()
        self._odometry = OdometryInput(self, self._on_odometry, lambda: self.supervision.armed)
        self._arrivals: deque[_Arrival] = deque(maxlen=_REMEMBERED_STAMPS)

        self._command = ThrusterCommand(instance=self.instance)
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
        self._mission_choice = MissionChoicePublisher(self)

        names = self.settings.controllers
        self.links = {name: ControllerLink(self, name, supervision.peers, self._on_controller_status) for name in names}
        for name in names:
            on_command = partial(self._on_command, name)
            self.create_subscription(ControllerCommand, f"{controller_node(name)}/command", on_command, NEWEST_OF_TWO)
        self.create_subscription(DriverStatus, "thruster_driver/status", self._on_driver_status, LATCHED_OF_TWO)
        self.create_subscription(Status, "status", self._on_any_status, RELIABLE)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, DIAGNOSTICS)
        self.create_subscription(Reference, "reference", self._on_reference, NEWEST_OF_TWO)
        self.create_subscription(Bool, "abort", self._on_abort, SENSOR)
        self.create_subscription(Empty, "heartbeat", lambda _: supervision.on_heartbeat(clock.now()), SENSOR)

        self._parameter_services = Services.of_parameters(self)
        self._requests = Services(self)
        self._serve_request("arm", lambda _: supervision.arm(clock.now()), "armed; holding position")
        self._serve_request("disarm", lambda _: supervision.disarm(), "disarmed", stops=True)
        self._serve_request("surface", lambda _: supervision.surface(), "surfacing", stops=True)
        self._serve_request("emergency_stop", self._emergency_stop, "emergency stop latched", stops=True)
        self._serve_request(
            "reset_emergency_stop",
            lambda _: supervision.release_emergency_stop(),
            "emergency stop released; still disarmed",
        )
        self._serve_request(
            "report_commissioning", lambda request: supervision.report_commissioning(request.data), "noted", SetBool
        )
        self._serve_request("select_controller", self._select_controller, "selected", SelectController)
        self._serve_request("pulse_thruster", self._pulse_thruster, "pulsing", PulseThruster)
        self._update_services()

        self._check_period = DEADLINE_CHECK_PERIOD
        self._check_timer = self.every(self._check_period, self._check_deadlines)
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
                self.supervision.select(candidate.controller)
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
        errors, warnings = errors_of(supervision), warnings_of(supervision)
        if errors or warnings:
            return Health(ERROR if errors else WARN, "; ".join(errors + warnings), values)
        return Health(OK, "armed" if supervision.armed else "disarmed", values)

    def _log_fault(self, fault: FaultReport) -> None:
        self.get_logger().warning(fault.text)

    # Services

    def _serve_request(
        self, name: str, handle: Callable[[Any], None], reply: str, service_type: Any = Trigger, stops: bool = False
    ) -> None:
        def handle_and_publish(request: Any) -> str:
            handle(request)
            self._publish_due()
            return reply

        self._requests.add(name, handle_and_publish, service_type, stops)

    def _update_services(self) -> None:
        if self.supervision.stands_aside:
            self._parameter_services.withdraw()
            self._requests.withdraw()
            return
        self._parameter_services.offer()
        if self._has_listened_for(_LISTENING_TIME):
            self._requests.offer()

    def _has_listened_for(self, seconds: float) -> bool:
        """For another supervisor under this name. A simulation need not, as it cannot drive thrusters."""
        return self.settings.simulated or self._listened_for >= seconds

    def _emergency_stop(self, _: Trigger.Request) -> None:
        self.supervision.latch_emergency_stop()
        self._record.store_stop()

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
        if status.simulated == self.settings.simulated and self.supervision.peers.accepts(DRIVER, status.process):
            self.supervision.on_driver_status(status.instance, status.emergency_stop, status.release)
            self._publish_due()

    def _on_any_status(self, status: Status) -> None:
        if status.instance == self.instance:
            return
        if status.simulated and not self.settings.simulated:  # a real vehicle never gives way to a simulation
            self.supervision.on_second_supervisor(status.instance, is_driving=False, arming=None)
        else:
            arming = status.arming if status.armed else None
            self.supervision.on_second_supervisor(status.instance, is_driving(status), arming)
        self._publish_due()
        self._update_services()

    def _on_diagnostics(self, diagnostics: DiagnosticArray) -> None:
        """The driver counts as present only by its status, which tells a real one from a simulation's."""
        for diagnostic in diagnostics.status:
            node = node_of(diagnostic, self.get_namespace())
            if node and node != DRIVER:
                self.supervision.peers.hear(node)

    def _on_reference(self, reference: Reference) -> None:
        if not self.supervision.peers.accepts(MISSION_SERVER, reference.instance):
            return
        self._mission_choice.name(reference.instance)
        is_current = reference.arming == self.supervision.arming
        asks_for_heading = reference.heading_mode == Reference.ASKED
        self.supervision.on_mission_leg(is_current and reference.surface, is_current and asks_for_heading)
        self._publish_due()

    def _on_controller_status(self, name: str, previous: ControllerStatus, status: ControllerStatus) -> None:
        candidate = self.supervision.arbiter.candidates[name]
        candidate.fallback = status.fallback
        candidate.can_surface = status.can_surface
        candidate.position_only = status.position_only
        if previous.instance not in (0, status.instance):
            self.supervision.on_controller_restart(name)
        if self.links[name].state is not PrimaryState.ACTIVE:
            candidate.fault = _lifecycle_fault(status)
        elif previous.state != status.state and candidate.fault:
            candidate.fault = FaultReport(Fault.CONTROLLER_NOT_RUNNING, "has not answered yet")
        if previous.instance == status.instance:
            self._take_findings(name, previous, status)
        self._bring_up_controllers()
        self._publish_due()

    def _take_findings(self, name: str, previous: ControllerStatus, status: ControllerStatus) -> None:
        failures = failures_of(status.suspect_thrusters, status.suspect_codes)
        if failures != failures_of(previous.suspect_thrusters, previous.suspect_codes):
            self.supervision.on_failed_thrusters(name, failures)
        if status.tuning_restored > previous.tuning_restored:
            self.supervision.report(FaultReport(Fault.TUNING_RESTORED, f"{name} went back to its last good tuning"))

    def _on_odometry(self, odometry: Odometry) -> None:
        clock = self._deadline_clock
        sample = conversions.accept_odometry(self._gate, odometry)
        if sample is None:
            self.supervision.odometry.on_refused(self._gate.refusal)
            return
        self._arrivals.append(_Arrival(sample.stamp, odometry.header.stamp, time.perf_counter()))
        variances = Variances.from_covariances(odometry.pose.covariance, odometry.twist.covariance)
        self.supervision.on_odometry(sample, variances, clock.now(), clock.raw())
        if Fault.ODOMETRY_LOST in self.supervision.ongoing and (output := self.supervision.safety_output()):
            self._publish_command(output._replace(stamp=sample.stamp))  # a simulator in lockstep waits for an answer
        self._publish_due()
        self._odometry_rate.add()

    def _on_command(self, name: str, command: ControllerCommand) -> None:
        if not self.links[name].has_sent(command):
            return
        self.supervision.peers.hear(controller_node(name))
        if self.links[name].state is not PrimaryState.ACTIVE:
            return
        stamp = conversions.seconds(command.header.stamp)
        self._arrivals.append(_Arrival(stamp, command.header.stamp, time.perf_counter()))
        self.supervision.arbiter.on_command(name, stamp, command.thrust, conversions.fault_of(command))
        self._publish_due()

    def _check_deadlines(self) -> None:
        if self._odometry.has_two_sources:
            self.supervision.peers.hear_double(ODOMETRY_SOURCE)
        now, wall = self._deadline_clock.now(), time.monotonic()
        elapsed, self._checked_at = wall - self._checked_at, wall
        if elapsed > _HELD_UP:
            # Whatever held this process up may have held the others up too, or their messages may lie unread.
            self.supervision.arbiter.extend_deadlines(elapsed - DEADLINE_CHECK_PERIOD, now)
        attentive = min(elapsed, _HELD_UP)
        self._listened_for += attentive
        self.supervision.check_peers(attentive)
        self.supervision.check_deadlines(now)
        self._bring_up_controllers()
        self._update_services()
        if self._wants_to_arm_itself() and self.ready() and self._record.claim_automatic_arming():
            self.supervision.arm(now)
        self._record.update()
        self._publish_due()
        if now - self._command_sent_at > _ZERO_PERIOD and (output := self.supervision.safety_output()):
            self._publish_command(output)
        self._pace_checks(now)

    def _pace_checks(self, now: float) -> None:
        is_calm = not self._deadline_clock.simulated and self.supervision.time_in_hand(now) > _CALM_CHECK_PERIOD
        period = _CALM_CHECK_PERIOD if is_calm else DEADLINE_CHECK_PERIOD
        if period != self._check_period:
            self._check_period = period
            self._check_timer.timer_period_ns = round(1e9 * period)
            self._check_timer.reset()

    def _wants_to_arm_itself(self) -> bool:
        return self.settings.arm and self._record.may_arm_itself and self._has_listened_for(DISCOVERY_TIME)

    def _bring_up_controllers(self) -> None:
        if self._has_listened_for(_LISTENING_TIME) and not self.supervision.peers.rival_is_driving:
            for link in self.links.values():
                link.bring_up()

    # Output

    def _publish_due(self) -> None:
        """Send whatever the last event has made due."""
        if output := self.supervision.answer():
            self._publish_command(output)
        elif any(self._command.thrust):
            output = self.supervision.safety_output()
            if output and list(output.thrust) != list(self._command.thrust):
                self._publish_command(output)
        if self._state() != self._published_state:
            self._publish_status()

    def _publish_command(self, output: Output) -> None:
        if self.supervision.stands_aside:
            return  # our zeros would push its commands out of the other nodes' queues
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
            tuple(supervision.ongoing),
            tuple(supervision.failed_thrusters),
            supervision.odometry.covariance.unknown,
            supervision.release,
            supervision.commissioning_failed,
            self._record.stop_is_stored,
            self.settings,
        )

    def _publish_status(self) -> None:
        supervision, settings = self.supervision, self.settings
        self._record.update()
        if not self._has_listened_for(_FIRST_STATUS_AFTER):
            return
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
            response_code=int(supervision.response_code),
            depth_lost=supervision.depth_lost,
            covariance_unknown=bool(supervision.odometry.covariance.unknown),
            nodes=supervision.peers.present,
            missing_nodes=supervision.peers.missing,
            failed_thrusters=sorted(supervision.failed_thrusters),
            instance=self.instance,
            simulated=settings.simulated,
            release=supervision.release,
            emergency_stop_stored=self._record.stop_is_stored,
        )
        blocker = None if supervision.armed else supervision.arming_blocker(self._deadline_clock.now())
        status.not_ready_code, status.not_ready = conversions.fault_fields(blocker)
        status.last_fault_code, status.last_fault = conversions.fault_fields(supervision.last_fault)
        status.header.stamp = self.get_clock().now().to_msg()
        self._status_publisher.publish(status)


def _lifecycle_fault(status: ControllerStatus) -> FaultReport:
    if status.error:
        return FaultReport(Fault.CONTROLLER_NOT_CONFIGURED, f"cannot configure: {status.error}")
    return FaultReport(Fault.CONTROLLER_NOT_RUNNING, f"is {status.state}")
