"""What every node of the stack has: parameters, a vehicle, diagnostics and a safe way to stop."""

import time
from collections.abc import Callable
from typing import Any, Generic, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.timer import Timer

from auv_core.errors import InputError
from auv_core.safety.supervision.instances import InstanceChoice, new_instance_id
from auv_core.vehicle import Vehicle, VehicleBase, load_any_vehicle
from auv_core.vehicle.underwater import require_underwater
from auv_interfaces.msg import Status
from auv_runtime.ros.parameters import Apply, Parameters, SettingsT
from auv_runtime.ros.qos import LATCHED_OF_TWO
from auv_runtime.ros.state_store import StateStore

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR

_DIAGNOSTICS_PERIOD = 1.0  # s, as is usual in ROS
_YIELD_DURATION = 0.003  # s; about what the flying controller and the supervisor need to answer one odometry


class Health(NamedTuple):
    level: bytes
    message: str
    values: dict[str, Any]


class BaseNode(Node, Generic[SettingsT]):
    def __init__(self, name: str, settings_class: type[SettingsT], **options: Any) -> None:
        Node.__init__(self, name, **options)
        self.instance = new_instance_id()
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._stores: list[StateStore] = []
        self.parameters = Parameters(self, settings_class, self.prepare, self.is_configured)
        self._diagnostics_publisher = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.every(_DIAGNOSTICS_PERIOD, self._publish_diagnostics)

    @property
    def settings(self) -> SettingsT:
        return self.parameters.values

    # For subclasses to override

    def prepare(self, candidate: SettingsT, changed: set[str]) -> Apply:
        """Check a parameter change and return what applies it; raise InputError to refuse."""
        return lambda: None

    def is_configured(self) -> bool:
        """Once it is, the parameters that are not live are fixed."""
        return True

    def health(self) -> Health:
        raise NotImplementedError

    def stop(self) -> None:
        """Called once before the process ends, while messages can still be sent."""

    # For subclasses to use

    def load_vehicle(self) -> Vehicle:
        return require_underwater(self.load_any_vehicle())

    def load_any_vehicle(self) -> VehicleBase:
        if not self.settings.vehicle:
            raise InputError(f"{self.get_name()} needs the parameter 'vehicle': a shipped name or a file")
        return load_any_vehicle(self.settings.vehicle)

    def open_store(self, kind: str) -> StateStore:
        store = StateStore(self, self.settings.state_folder, kind)
        self._stores.append(store)
        return store

    def follow_supervisor(self, on_status: Callable[[Status], None]) -> None:
        """Hear the status of one supervisor only, though a second may be started under the same name.

        A simulation's supervisor is never followed by a real vehicle's node, nor the other way round.
        """
        choice = InstanceChoice()

        def callback(status: Status) -> None:
            if status.simulated == self.settings.simulated and accepts_status(choice, status):
                on_status(status)

        self.create_subscription(Status, "status", callback, LATCHED_OF_TWO)

    def yield_cpu(self) -> None:
        """Every node wakes on the same odometry. One that is not flying lets the flying one have the processor."""
        if len(self.executor.get_nodes()) == 1:  # in a shared process, waiting would hold that one up
            time.sleep(_YIELD_DURATION)

    def every(self, period: float, callback: Callable[[], None]) -> Timer:
        """A timer on the wall clock, which runs even when simulated time does not."""
        return self.create_timer(period, callback, clock=self._steady_clock)

    def destroy_node(self) -> None:
        self.parameters.close()
        for store in self._stores:
            store.close()
        super().destroy_node()

    # By default rclpy gives each publisher and subscription event handlers, which its executor polls for every message.

    def create_publisher(self, *args: Any, **options: Any) -> Any:
        no_handlers = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*args, **options, event_callbacks=no_handlers)

    def create_subscription(self, *args: Any, **options: Any) -> Any:
        no_handlers = SubscriptionEventCallbacks(use_default_callbacks=False)
        return super().create_subscription(*args, **options, event_callbacks=no_handlers)

    def _publish_diagnostics(self) -> None:
        health = self.health()
        status = DiagnosticStatus(
            level=health.level,
            name=self.get_fully_qualified_name(),
            message=health.message,
            hardware_id=self.settings.vehicle,
            values=[KeyValue(key=key, value=_as_text(value)) for key, value in health.values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics_publisher.publish(array)


def is_driving(status: Status) -> bool:
    """Whether that supervisor is armed, or pulsing a thruster."""
    return bool(status.armed or status.driver)


def accepts_status(choice: InstanceChoice, status: Status) -> bool:
    return choice.accepts(status.instance, time.monotonic(), is_driving(status))


def node_of(diagnostic: DiagnosticStatus, namespace: str) -> str | None:
    """The name of the node that sent it, if that is in `namespace`."""
    sender_namespace, _, name = diagnostic.name.rpartition("/")
    return str(name) if sender_namespace == namespace.rstrip("/") else None


def _as_text(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
