"""The lifecycle node that every controller is: odometry in, one command out for each."""

import time
from array import array
from typing import Any, ClassVar, TypeVar

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.parameter import Parameter
from std_msgs.msg import Header

from auv_core.arrays import Array
from auv_core.control.loop import ControlLoop
from auv_core.controller import Controller
from auv_core.faults import Fault, FaultReport
from auv_core.guidance.reference import Leg
from auv_core.guidance.selector import ReferenceSelector
from auv_core.safety.flight.limits import STRICT, MonitorLimits
from auv_core.safety.flight.monitors import FlightMonitors
from auv_core.safety.flight.tuning_guard import Tuning, TuningGuard
from auv_core.settings import setting
from auv_core.vehicle import Vehicle
from auv_interfaces.msg import ControllerCommand, ControllerStatus, Reference, Status, ThrusterCommand
from auv_runtime.mission_choice import MissionChoiceListener
from auv_runtime.odometry_input import OdometryInput
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import ERROR, OK, WARN, Health
from auv_runtime.ros.lifecycle import LifecycleBaseNode, PrimaryState
from auv_runtime.ros.meter import Meter
from auv_runtime.ros.parameters import Apply, CommonSettings
from auv_runtime.ros.preloader import Preloader
from auv_runtime.ros.qos import LATCHED, LATCHED_OF_TWO, NEWEST, NEWEST_OF_TWO, RELIABLE, STATUS_PERIOD
from auv_runtime.sensor_input import SensorInput
from auv_runtime.telemetry import Telemetry, water_diagnostics

_STANDARD_INPUTS = ("odom", "reference", "thruster_command")


class ControllerSettings(CommonSettings):
    filter_bandwidth: float = setting(1.0, "Above 1 the state filter is quicker; below, smoother.", ge=0.25, le=4)
    watch_conduct: bool = setting(
        True, "Report oscillation, straying, sinking, saturation and no progress. Off only to study a controller."
    )


ControllerSettingsT = TypeVar("ControllerSettingsT", bound=ControllerSettings)


class ControllerNode(LifecycleBaseNode[ControllerSettingsT]):
    """A subclass gives `make_law`, and says below what its law can do."""

    fallback = ""  # the controller that takes over; empty for zero thrust
    monitored: ClassVar[bool] = True  # it hands over when the flight monitors find that it flies badly
    monitor_limits: ClassVar[MonitorLimits] = STRICT  # how much they put up with
    supports_depth_only: ClassVar[bool] = False  # it can fly without a horizontal position
    tuning_parameters: ClassVar[frozenset[str]] = frozenset({"filter_bandwidth"})  # put back if they fly badly
    terms: ClassVar[tuple[str, ...]] = ()  # the keys of the law's `terms`, if it has that method
    reload_parameters: ClassVar[frozenset[str]] = frozenset()  # these need a new law, made off the control thread

    def __init__(self, role: str, settings_class: type[ControllerSettingsT], **options: Any) -> None:
        super().__init__(f"{role}_controller", settings_class, **options)
        self.status = Status()  # the supervisor's
        self._role = self.get_name().removesuffix("_controller")  # the node may have been renamed
        self._mission_choice = MissionChoiceListener(self)
        self._reference: Reference | None = None
        self._sensor_subscriptions: dict[SensorInput, Any] = {}
        self._command = ControllerCommand(instance=self.instance)
        self._monitor_fault: FaultReport | None = None
        self._tuning_restored = 0
        self._is_in_control = False  # whether the thrust that is on is its own
        self._thruster_faults: dict[int, Fault] = {}
        self._compute_time = Meter()
        self._telemetry = Telemetry(self, self.settings.base_frame, self.terms)
        self._preloader = Preloader(self, self.reload_parameters, self._make_law_for_changes)

        self._command_publisher = self.create_publisher(ControllerCommand, "~/command", RELIABLE)
        self._status_publisher = self.create_publisher(ControllerStatus, "~/status", LATCHED)
        self.create_subscription(ThrusterCommand, "thruster_command", self._on_thruster_command, NEWEST_OF_TWO)
        self.follow_supervisor(self._on_status)
        self.create_subscription(Reference, "reference", self._on_any_reference, LATCHED_OF_TWO)
        OdometryInput(self, self._on_odometry, lambda: self.status.armed)
        self.every(STATUS_PERIOD, self._publish_status)
        self._publish_status()

    # For subclasses to override

    def follows_position_only(self) -> bool:
        """If so, the PID flies the legs that ask for a heading or a velocity."""
        return False

    def make_law(self, settings: ControllerSettingsT) -> Controller:
        """The law for these settings and `self.vehicle`. It must leave the flying one untouched."""
        raise NotImplementedError

    def sensor_inputs(self) -> list[SensorInput]:
        """What the law reads besides odometry. It is asked once the law has been made."""
        return []

    def retune(self) -> None:
        """`settings` have changed, or the disabled thrusters or the thrust limit in `status`."""

    def monitors_behaviour(self) -> bool:
        """Whether oscillation, straying, saturation and making no progress count just now, besides the envelope."""
        return self.settings.watch_conduct

    def describe(self) -> str:
        """The law in words, for people."""
        return type(self.loop.law).__name__

    def extra_diagnostics(self) -> dict[str, Any]:
        return {}

    # Lifecycle and parameters

    def set_up(self) -> None:
        self._preloader.install()
        self.vehicle = self.load_any_vehicle()
        self.loop = ControlLoop(self.vehicle, self.make_law(self.settings))
        self.loop.tune(self.settings.filter_bandwidth)
        self._subscribe_to_sensors()
        self._selector = ReferenceSelector(self.vehicle)
        has_monitors = self.monitored and isinstance(self.vehicle, Vehicle)  # their thresholds are for under water
        self._monitors = FlightMonitors(self.vehicle, self.monitor_limits) if has_monitors else None
        self._tuning_guard = TuningGuard(self.vehicle, self._tuning_of(type(self.settings)()))
        self._tuning_guard.on_tuning(self._tuning_of(self.settings))
        self._applied = np.zeros((1, self.vehicle.actuator_count))
        self.retune()

    def after_transition(self) -> None:
        if self.state is PrimaryState.ACTIVE:
            self._gate = self.settings.make_odometry_gate()
            self._monitor_fault = None
            self._on_status(self.status)
            if self._reference:
                self._on_reference(self._reference)
        self._publish_status()

    def prepare(self, candidate: ControllerSettingsT, changed: set[str]) -> Apply:
        if not self._has_law:
            return lambda: None
        law = self.loop.law
        if changed & self.reload_parameters:
            job = self._preloader.finished_job
            law = job.result() if job else self.make_law(candidate)

        def apply() -> None:
            self.loop.law = law
            self.retune()
            self.loop.tune(candidate.filter_bandwidth)
            self._tuning_guard.on_tuning(self._tuning_of(candidate))
            self._publish_status()

        return apply

    def health(self) -> Health:
        if self.state is not PrimaryState.ACTIVE:
            return Health(ERROR, self.error, {}) if self.error else Health(WARN, self.state.value, {})
        compute = self._compute_time.read()
        values = {
            "law": self.describe(),
            "rate_hz": compute.rate,
            "compute_ms": 1e3 * compute.mean,
            "compute_max_ms": 1e3 * compute.maximum,
            **water_diagnostics(self.loop),
            **self.extra_diagnostics(),
        }
        if self._monitors and self._monitors.wobble:
            values["wobble"] = self._monitors.wobble.text
        if self._command.fault_code != Fault.NONE:
            return Health(WARN, self._command.fault, values)
        if self._gate.refusal and compute.rate == 0:
            return Health(WARN, f"odometry: {self._gate.refusal}", values)
        return Health(OK, "flying" if self._is_flying else "in shadow", values)

    @property
    def _has_law(self) -> bool:
        return self.state in (PrimaryState.INACTIVE, PrimaryState.ACTIVE)

    @property
    def _is_flying(self) -> bool:
        return bool(self.status.armed and self.status.controller == self._role)

    def _tuning_of(self, settings: ControllerSettingsT) -> Tuning:
        return {name: getattr(settings, name) for name in sorted(self.tuning_parameters)}

    def _make_law_for_changes(self, changes: dict[str, Any]) -> Controller:
        return self.make_law(self.parameters.candidate(changes))

    def _subscribe_to_sensors(self) -> None:
        for subscription in self._sensor_subscriptions.values():
            self.destroy_subscription(subscription)
        self._sensor_subscriptions = {
            sensor: self.create_subscription(sensor.message_type, sensor.topic, sensor.on_message, NEWEST)
            for sensor in self.sensor_inputs()
        }

    def _publish_status(self) -> None:
        status = ControllerStatus(
            instance=self.instance,
            state=self.state.value,
            error=self.error,
            inputs=[*_STANDARD_INPUTS, *(sensor.topic for sensor in self._sensor_subscriptions)],
            fallback=self.fallback,
            suspect_thrusters=list(self._thruster_faults),
            suspect_codes=[int(code) for code in self._thruster_faults.values()],
            can_surface=self.supports_depth_only,
            tuning_restored=self._tuning_restored,
        )
        if self._has_law:
            status.law = self.describe()
            status.position_only = self.follows_position_only()
            status.actuators = self.vehicle.actuator_count
        self._status_publisher.publish(status)

    # Messages

    def _on_status(self, status: Status) -> None:
        previous, self.status = self.status, status
        if not self._has_law:
            return
        self._selector.supervisor = conversions.supervisor_state_of(status)
        if self._monitors:
            self._monitors.thrust_limit = status.thrust_limit
            self._monitors.lacks_thrusters = self._selector.supervisor.lacks_thrusters
            if status.arming != previous.arming:
                self._monitors.reset()
                self._monitor_fault = None
        if status.disabled_thrusters != previous.disabled_thrusters or status.thrust_limit != previous.thrust_limit:
            self.retune()
        self.loop.restrict(status.disabled_thrusters, status.thrust_limit)

    def _on_any_reference(self, reference: Reference) -> None:
        if self._mission_choice.named_by(self.status.instance) in (None, reference.instance):
            self._on_reference(reference)

    def _on_reference(self, reference: Reference) -> None:
        self._reference = reference
        if self.state is PrimaryState.ACTIVE:
            stamp = conversions.seconds(reference.header.stamp)
            self._selector.on_mission_leg(stamp, reference.arming, conversions.leg_of(reference))

    def _on_thruster_command(self, command: ThrusterCommand) -> None:
        if command.instance != self.status.instance:  # from a second supervisor
            return
        if self.state is PrimaryState.ACTIVE and len(command.thrust) == self.vehicle.actuator_count:
            self._applied[0] = command.thrust
            self._is_in_control = command.source == self._role

    def _on_odometry(self, odometry: Odometry) -> None:
        if not self._is_flying:
            self.yield_cpu()
        if self.state is not PrimaryState.ACTIVE:
            return
        started_at = time.perf_counter()
        sample = conversions.accept_odometry(self._gate, odometry)
        if sample is None:
            return
        applied = self._applied
        estimate = self.loop.observe(np.array([sample.state]), applied, sample.dt)[0].tolist()
        leg = self._selector.select(sample.stamp, estimate, applied[0])
        self.loop.note_surface(np.array([self._selector.may_be_surfaced]))
        fault = self._deliver_sensors(sample.stamp) or self._check_position() or self._monitor_fault
        try:
            thrust = self.loop.act(leg.row(), applied)[0]
        except Exception as error:  # a law that raises must hand over, not take the process down
            thrust = np.zeros(self.vehicle.actuator_count)
            fault = FaultReport(Fault.CONTROLLER_EXCEPTION, f"raised {type(error).__name__}: {error}")
        self._publish_command(odometry.header, thrust, fault)
        self._compute_time.add(time.perf_counter() - started_at)

        # These run after the answer has gone, so that they add no latency.
        self._run_monitors(estimate, leg, sample.dt)
        self._check_thrusters()
        self._telemetry.publish(odometry.header, self.loop)

    # The steps of answering one odometry

    def _deliver_sensors(self, stamp: float) -> FaultReport | None:
        for sensor in self._sensor_subscriptions:
            if fault := sensor.deliver(stamp):
                return fault
        return None

    def _check_position(self) -> FaultReport | None:
        """A law that needs a position can still fly the way up while it has one, if less well."""
        if self._selector.supervisor.position_lost and not self.supports_depth_only:
            return FaultReport(Fault.POSITION_REQUIRED, "cannot fly without a position")
        return None

    def _publish_command(self, header: Header, thrust: Array, fault: FaultReport | None) -> None:
        command = self._command  # reused, as making a message takes longer than filling one
        command.header = header
        command.thrust = array("d", thrust.tolist())
        command.decided = self.loop.decided
        command.fault_code, command.fault = conversions.fault_fields(fault)
        self._command_publisher.publish(command)

    def _run_monitors(self, estimate: list[float], leg: Leg, dt: float) -> None:
        if self._monitors is None:
            return
        if not self._is_flying:
            self._monitor_fault = self._monitors.check_in_shadow(estimate, leg)
            return
        dt = dt if self._is_in_control else 0.0  # it is not to blame while the supervisor holds the thrust at zero
        fault = self._monitors.check_flying(estimate, leg, self._applied[0], dt, self.monitors_behaviour())
        wobble = self._monitors.wobble
        if (good := self._tuning_guard.update(fault, dt, wobble)) and self._restore_tuning(good, fault or wobble):
            self._monitors.reset()  # so the fault is raised only if the trouble lasts
            fault = None
        self._monitor_fault = fault

    def _restore_tuning(self, good: Tuning, fault: FaultReport | None) -> bool:
        changes = [Parameter(name, value=value) for name, value in good.items()]
        if not self.set_parameters_atomically(changes).successful:
            return False
        self.get_logger().warning(f"it {fault}; the last good tuning is back: {dict(good)}")
        self._tuning_restored += 1
        self._publish_status()
        return True

    def _check_thrusters(self) -> None:
        """The flying controller looks for failed thrusters, and the others take its findings from the supervisor."""
        if self._is_flying and self._is_in_control:
            self.loop.detect_faults()
        else:
            self.loop.idle()
            self.loop.adopt_failures(self.status.failed_thrusters if self.status.armed else [])
        faults = self.loop.thruster_faults()
        if faults != self._thruster_faults:
            self._thruster_faults = faults
            self._publish_status()
