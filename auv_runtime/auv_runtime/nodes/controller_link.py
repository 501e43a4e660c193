"""The supervisor's end of one controller: it hears its status, and brings its lifecycle up."""

from collections.abc import Callable

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.node import Node
from rclpy.task import Future

from auv_core.safety.supervision.peers import Peers, controller_node
from auv_interfaces.msg import ControllerCommand, ControllerStatus
from auv_runtime.ros.lifecycle import PrimaryState
from auv_runtime.ros.qos import LATCHED_OF_TWO

_NEXT_TRANSITION = {
    PrimaryState.UNCONFIGURED: Transition.TRANSITION_CONFIGURE,
    PrimaryState.INACTIVE: Transition.TRANSITION_ACTIVATE,
}
# A request is repeated after so many statuses with the same state: 2 s in which the controller was free to act on it.
# The clock would not tell a request that failed or was lost from one that a busy controller is still working on.
_STATUSES_BEFORE_RETRY = 4

OnStatus = Callable[[str, ControllerStatus, ControllerStatus], None]  # gets the name, the previous and the new


class ControllerLink:
    """Each start of a controller is brought to active once.

    After that its lifecycle is the operator's, so one that was deactivated on purpose stays so.
    """

    def __init__(self, node: Node, name: str, peers: Peers, on_status: OnStatus) -> None:
        self.status = ControllerStatus()
        self.state: PrimaryState | None = None  # until it has been heard
        self._name = name
        self._peers = peers
        self._notify = on_status
        self._has_been_active = False
        self._statuses_until_retry = 0
        self._request: Future | None = None
        self._client = node.create_client(ChangeState, f"{name}_controller/change_state")
        node.create_subscription(ControllerStatus, f"{name}_controller/status", self._on_status, LATCHED_OF_TWO)

    def has_sent(self, command: ControllerCommand) -> bool:
        """Whether it is from this controller and not a second under its name. One that names no sender counts."""
        return command.instance in (0, self.status.instance)

    def bring_up(self) -> None:
        """Ask for the next transition, if one is due."""
        if self._has_been_active or self.state not in _NEXT_TRANSITION:
            return
        if self._statuses_until_retry > 0 or not self._client.service_is_ready():
            return
        if self._request is not None and not self._request.done():
            self._client.remove_pending_request(self._request)
        self._statuses_until_retry = _STATUSES_BEFORE_RETRY
        transition = Transition(id=_NEXT_TRANSITION[self.state])
        self._request = self._client.call_async(ChangeState.Request(transition=transition))

    def _on_status(self, status: ControllerStatus) -> None:
        if not self._peers.accepts(controller_node(self._name), status.instance):
            return
        previous, self.status = self.status, status
        self.state = PrimaryState(status.state)
        restarted = status.instance != previous.instance
        if restarted:
            self._has_been_active = False
        if restarted or status.state != previous.state:
            self._statuses_until_retry = 0
        elif self._statuses_until_retry > 0:
            self._statuses_until_retry -= 1
        if self.state is PrimaryState.ACTIVE:
            self._has_been_active = True
        self._notify(self._name, previous, status)
