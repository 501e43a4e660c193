"""The lifecycle node that every controller is: odometry in, one command out for each."""

import secrets
import time
from array import array
from typing import Any, ClassVar, TypeVar, cast

import numpy as np
from nav_msgs.msg import Odometry

from auv_core.arrays import Array
from auv_core.control.loop import ControlLoop
from auv_core.controller import Controller, FaultTolerant
from auv_core.guidance.reference import Leg
from auv_core.guidance.selector import ReferenceSelector
from auv_core.safety.envelope_monitor import EnvelopeMonitor
from auv_core.settings import setting
from auv_core.surface.scans import ScanController
from auv_core.vehicle.underwater import Vehicle
from auv_interfaces.msg import ControllerCommand, ControllerStatus, Reference, Status, ThrusterCommand
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import ERROR, OK, WARN, Health
from auv_runtime.ros.lifecycle import LifecycleBaseNode
from auv_runtime.ros.meter import Meter
from auv_runtime.ros.parameters import Apply, CommonSettings
from auv_runtime.ros.preloader import Preloader
from auv_runtime.ros.qos import LATCHED, NEWEST, RELIABLE, SENSOR
from auv_runtime.scan_input import ScanInput


class ControllerSettings(CommonSettings):
    filter_bandwidth: float = setting(1.0, "Above 1 the state filter is quicker; below, smoother.", ge=0.25, le=4)


C = TypeVar("C", bound=ControllerSettings)


class ControllerNode(LifecycleBaseNode[C]):
    """A subclass gives `make_law`, and says below what its law can do."""

    inputs: ClassVar[list[str]] = ["odom", "reference", "thruster_command"]
    fallback = ""  # the controller that takes over; empty for zero thrust
    watched: ClassVar[bool] = True  # it gives up when outside its envelope, shaking or stuck
    holds_depth_alone: ClassVar[bool] = False  # it can fly without a horizontal position
    slow: ClassVar[frozenset[str]] = frozenset()  # parameters that need a new law, made off the control path

    def __init__(self, role: str, model: type[C], **options: Any) -> None:
        super().__init__(f"{role}_controller", model, **options)
        self.status = Status()
        self._role = self.get_name().removesuffix("_controller")
        self._instance = secrets.randbits(63) + 1
        self._command = ControllerCommand()
        self._compute = Meter()
        self._fault = ""
        self._suspects: list[int] = []
        self._command_out = self.create_publisher(ControllerCommand, "~/command", RELIABLE)
        self._status_out = self.create_publisher(ControllerStatus, "~/status", LATCHED)
        self._reference: Reference | None = None
        self._scans: ScanInput | None = None
        self._preloader = Preloader(self, self.slow, lambda changes: self.make_law(self.parameters.candidate(changes)))
        self.create_subscription(ThrusterCommand, "thruster_command", self._on_applied, NEWEST)
        self.create_subscription(Status, "status", self._on_status, LATCHED)
        self.create_subscription(Reference, "reference", self._on_reference, LATCHED)
        self.create_subscription(Odometry, "odom", self._on_odometry, SENSOR)
        self.entered()

    def make_law(self, settings: C) -> Controller:
        """The law for these settings and `self.vehicle`. It must leave the flying one untouched."""
        raise NotImplementedError

    def retune(self) -> None:
        """`settings` have changed, or the disabled thrusters or the thrust limit in `status`."""

    def watches_conduct(self) -> bool:
        """Whether shaking, straying and being stuck count just now, besides the envelope."""
        return True

    def describe(self) -> str:
        return type(self.loop.law).__name__

    def extra_diagnostics(self) -> dict[str, Any]:
        return {}

    def set_up(self) -> None:
        self._preloader.install()
        self.vehicle = self.load_any_vehicle()
        self.loop = ControlLoop(self.vehicle, self.make_law(self.settings))
        if self._scans:
            self.destroy_subscription(self._scans.subscription)
        self._scans = ScanInput(self, self.settings.base_frame) if isinstance(self.loop.law, ScanController) else None
        self.loop.filter.tune(self.settings.filter_bandwidth)
        self._orders = ReferenceSelector(self.vehicle)
        self._flight = EnvelopeMonitor(self.vehicle) if self.watched and isinstance(self.vehicle, Vehicle) else None
        self._applied = np.zeros((1, self.vehicle.actuator_count))
        self._leg, self._row = Leg.hold((0.0, 0.0, 0.0), 0.0, 0.0), np.zeros(0)
        self.retune()

    def entered(self) -> None:
        if self.state == "active":
            self._gate, self._fault = self.settings.gate(), ""
            self._on_status(self.status)
            if self._reference:
                self._on_reference(self._reference)
        self._announce()

    def prepare(self, candidate: C, changed: set[str]) -> Apply:
        if not self.running():
            return lambda: None
        law = self.loop.law
        if changed & self.slow:
            law = self._preloader.ready.result() if self._preloader.ready else self.make_law(candidate)

        def apply() -> None:
            self.loop.law = law
            self.retune()
            self.loop.filter.tune(candidate.filter_bandwidth)
            self._announce()

        return apply

    def health(self) -> Health:
        if self.state != "active":
            return Health(ERROR if self.error else WARN, self.error or self.state, {})
        rate, mean, most = self._compute.read()
        values = {"law": self.describe(), "rate_hz": rate, "compute_ms": 1e3 * mean, "compute_max_ms": 1e3 * most}
        problem = self._command.fault or (f"odometry: {self._gate.problem}" if self._gate.problem and not rate else "")
        role = "flying" if self._flying else "in shadow"
        return Health(WARN if problem else OK, problem or role, values | self.extra_diagnostics())

    @property
    def _flying(self) -> bool:
        return bool(self.status.armed and self.status.controller == self._role)

    def _announce(self) -> None:
        status = ControllerStatus(instance=self._instance, state=self.state, error=self.error)
        status.inputs = self.inputs + ["scan"] * bool(self._scans)
        status.fallback, status.suspect_thrusters = self.fallback, self._suspects
        if self.running() and hasattr(self, "loop"):
            status.law, status.actuators = self.describe(), self.vehicle.actuator_count
        self._status_out.publish(status)

    def _on_status(self, status: Status) -> None:
        old, self.status = self.status, status
        if self.state in ("active", "inactive"):
            self._orders.situation = conversions.supervisor_state_of(status)
            if (old.disabled_thrusters, old.thrust_limit) != (status.disabled_thrusters, status.thrust_limit):
                self.retune()

    def _on_reference(self, reference: Reference) -> None:
        self._reference = reference
        if self.state == "active":
            self._orders.give(
                conversions.seconds(reference.header.stamp), reference.arming, conversions.leg_of(reference)
            )

    def _on_applied(self, command: ThrusterCommand) -> None:
        if self.state == "active" and len(command.thrust) == self.vehicle.actuator_count:
            self._applied[0] = command.thrust

    def _on_odometry(self, odometry: Odometry) -> None:
        if not self._flying:
            self.yield_cpu()
        began = time.perf_counter()
        if self.state != "active" or (fix := conversions.accept_odometry(self._gate, odometry)) is None:
            return
        applied = self._as_the_law_knows_it()
        estimate = self.loop.observe(np.array([fix.state]), applied, fix.dt)
        state = estimate[0].tolist()
        leg = self._orders.leg(fix.stamp, state)
        if leg is not self._leg:
            self._leg, self._row = leg, leg.row()
        fault = self._fault if self.holds_depth_alone or not leg.depth_only else "cannot fly without a position"
        if self._scans:
            fault = self._scans.show(cast(ScanController, self.loop.law), fix.stamp) or fault
        try:
            thrust = self.loop.act(self._row, applied)
        except Exception as error:  # a law that raises must hand over, not take the process down
            thrust, fault = np.zeros_like(applied), f"raised {type(error).__name__}: {error}"
        command = self._command
        command.header, command.decided, command.fault = odometry.header, self.loop.decided, fault
        command.thrust = array("d", thrust[0].tolist())
        self._command_out.publish(command)
        self._compute.add(time.perf_counter() - began)
        self._review(state, applied, thrust[0], fix.dt)
        if (suspects := self.loop.suspects[0].nonzero()[0].tolist()) != self._suspects:
            self._suspects = suspects
            self._announce()

    def _as_the_law_knows_it(self) -> Array:
        """To a law that cannot be told, a disabled thruster is a dead one, which it can feel."""
        disabled = [index for index in self.status.disabled_thrusters if index < self.vehicle.actuator_count]
        if not disabled or not self._flying or isinstance(self.loop.law, FaultTolerant):
            return self._applied
        applied = self._applied.copy()
        applied[0, disabled] = np.nan_to_num(self.loop.thrust[0, disabled])
        return applied

    def _review(self, state: list[float], applied: Array, thrust: Array, dt: float) -> None:
        """The detectors run after the answer has gone, so they add no latency."""
        if self._flight:
            self._fault = self._flight.envelope(state)
            if not self._flying:
                self._flight.reset()
            elif not self._fault and self.watches_conduct():
                self._fault = self._flight.conduct(state, self._leg, thrust, min(dt, 0.5))
        if self._flying:
            self.loop.review(applied)
        else:
            self.loop.rest()
