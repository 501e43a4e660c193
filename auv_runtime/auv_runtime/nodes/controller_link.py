"""The supervisor's end of one controller: it hears its status, and brings its lifecycle up."""

import time
from collections.abc import Callable
from typing import Any

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.node import Node

from auv_interfaces.msg import ControllerStatus
from auv_runtime.ros.qos import LATCHED

_NEXT = {"unconfigured": Transition.TRANSITION_CONFIGURE, "inactive": Transition.TRANSITION_ACTIVATE}
_RETRY = 2.0  # s


class ControllerLink:
    """Each start of a controller is brought to active once. After that its lifecycle is the
    operator's, so one that was deactivated on purpose stays so."""

    def __init__(
        self, node: Node, name: str, changed: Callable[[str, ControllerStatus, ControllerStatus], None]
    ) -> None:
        self.status = ControllerStatus()
        self._name, self._changed = name, changed
        self._was_active = False
        self._asked_at = -_RETRY
        self._client = node.create_client(ChangeState, f"{name}_controller/change_state")
        self._request: Any = None
        node.create_subscription(ControllerStatus, f"{name}_controller/status", self._on_status, LATCHED)

    def bring_up(self) -> None:
        due = not self._was_active and self.status.state in _NEXT and time.monotonic() - self._asked_at > _RETRY
        if due and self._client.service_is_ready():
            if self._request is not None and not self._request.done():
                self._client.remove_pending_request(self._request)
            self._asked_at = time.monotonic()
            transition = Transition(id=_NEXT[self.status.state])
            self._request = self._client.call_async(ChangeState.Request(transition=transition))

    def _on_status(self, status: ControllerStatus) -> None:
        old, self.status = self.status, status
        if (old.instance, old.state) != (status.instance, status.state):
            self._asked_at = -_RETRY
        self._was_active = status.state == "active" or (self._was_active and old.instance == status.instance)
        self._changed(self._name, old, status)
        self.bring_up()
