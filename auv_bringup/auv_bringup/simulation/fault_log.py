"""The faults and the failed thrusters that the supervisor reports during a simulated flight."""

from rclpy.qos import QoSProfile

from auv_core.faults import Fault
from auv_interfaces.msg import Status
from auv_runtime.client import Client

_QUEUE = QoSProfile(depth=100)  # each status names only the last fault, so none may be dropped


class FaultLog:
    def __init__(self, client: Client) -> None:
        self.faults: list[dict[str, str]] = []  # the `code` and the `text` of each, in order
        self.failed_thrusters: set[int] = set()
        self._count = client.status.fault_count if client.status else 0
        client.create_subscription(Status, "status", self._on_status, _QUEUE)

    def _on_status(self, status: Status) -> None:
        self.failed_thrusters.update(status.failed_thrusters)
        if status.fault_count > self._count:
            self._count = status.fault_count
            self.faults.append({"code": Fault(status.last_fault_code).name.lower(), "text": status.last_fault})
