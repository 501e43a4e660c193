"""The hook by which a controller reads a sensor besides odometry."""

from collections.abc import Callable
from typing import Any

from auv_core.errors import InputError
from auv_core.faults import Fault, FaultReport
from auv_runtime.ros import conversions


class SensorInput:
    """A topic of stamped messages without which a controller cannot fly.

    Before each decision, `deliver` gets the latest message, if its stamp is within `timeout` seconds of the
    odometry's. It raises InputError to refuse it.
    """

    def __init__(self, topic: str, message_type: Any, timeout: float, deliver: Callable[[Any], None]) -> None:
        self.topic = topic
        self.message_type = message_type
        self._timeout = timeout
        self._deliver = deliver
        self._latest: Any = None

    def on_message(self, message: Any) -> None:
        self._latest = message

    def deliver(self, odometry_stamp: float) -> FaultReport | None:
        try:
            if self._latest is None:
                raise InputError("none has arrived")
            age = odometry_stamp - conversions.seconds(self._latest.header.stamp)
            if abs(age) > self._timeout:
                raise InputError(f"the latest is {age:.1f} s older than the odometry")
            self._deliver(self._latest)
        except InputError as error:
            return FaultReport(Fault.INPUT_LOST, f"has no usable {self.topic}: {error}")
        return None
