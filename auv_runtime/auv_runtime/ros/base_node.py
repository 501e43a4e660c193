"""What every node of the stack has: parameters, a vehicle, diagnostics and a safe way to stop."""

import time
from collections.abc import Callable
from typing import Any, Generic, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.timer import Timer
from std_srvs.srv import Trigger

from auv_core.errors import InputError
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.loading import load_any_vehicle
from auv_core.vehicle.underwater import Vehicle, require_underwater
from auv_runtime.ros.parameters import Apply, Parameters, S

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Health(NamedTuple):
    level: bytes
    message: str
    values: dict[str, Any]


class BaseNode(Node, Generic[S]):
    def __init__(self, name: str, model: type[S], **options: Any) -> None:
        Node.__init__(self, name, **options)
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.parameters = Parameters(self, model, self.prepare, self.running)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.every(1.0, self._diagnose)

    @property
    def settings(self) -> S:
        return self.parameters.values

    def prepare(self, candidate: S, changed: set[str]) -> Apply:
        """Check a parameter change and return what applies it; raise InputError to refuse."""
        return lambda: None

    def running(self) -> bool:
        """Whether parameters that are not live are now fixed."""
        return True

    def health(self) -> Health:
        raise NotImplementedError

    def stop(self) -> None:
        """Called once before the process ends, while messages can still be sent."""

    def load_vehicle(self) -> Vehicle:
        return require_underwater(self.load_any_vehicle())

    def load_any_vehicle(self) -> VehicleBase:
        if not self.settings.vehicle:
            raise InputError(f"{self.get_name()} needs the parameter 'vehicle': a shipped name or a file")
        return load_any_vehicle(self.settings.vehicle)

    # rclpy gives each publisher and subscription event handlers, which its executor then polls for every message.
    def create_publisher(self, *args: Any, **options: Any) -> Any:
        return super().create_publisher(
            *args, **options, event_callbacks=PublisherEventCallbacks(use_default_callbacks=False)
        )

    def create_subscription(self, *args: Any, **options: Any) -> Any:
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        return super().create_subscription(*args, **options, event_callbacks=quiet)

    def yield_cpu(self) -> None:
        """Every node wakes on the same odometry. One that is not flying lets the flying one have the processor."""
        if len(self.executor.get_nodes()) == 1:  # in a shared process, waiting would hold that one up
            time.sleep(0.003)

    def every(self, period: float, callback: Callable[[], None]) -> Timer:
        """A timer on the wall clock, which runs even when simulated time does not."""
        return self.create_timer(period, callback, clock=self._steady)

    def serve(self, name: str, act: Callable[[Any], str], kind: Any = Trigger) -> None:
        """A service whose reply is what `act` returns, or the InputError that it raises."""

        def reply(request: Any, response: Any) -> Any:
            try:
                response.message, response.success = act(request), True
            except InputError as error:
                response.message, response.success = str(error), False
            return response

        self.create_service(kind, name, reply)

    def _diagnose(self) -> None:
        level, message, values = self.health()
        pairs = [KeyValue(key=k, value=f"{v:.4g}" if isinstance(v, float) else str(v)) for k, v in values.items()]
        name, hardware = self.get_fully_qualified_name(), self.settings.vehicle
        array = DiagnosticArray()
        array.status = [DiagnosticStatus(level=level, name=name, message=message, hardware_id=hardware, values=pairs)]
        array.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(array)
