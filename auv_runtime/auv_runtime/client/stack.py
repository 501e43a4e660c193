"""The half of the client that talks to the nodes: their services, their parameters and the mission action."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import GetParameters, ListParameters, SetParametersAtomically
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.task import Future
from std_srvs.srv import SetBool, Trigger

from auv_core.errors import InputError
from auv_core.faults import Fault
from auv_core.guidance.route import Waypoint
from auv_core.safety.supervision.instances import InstanceChoice
from auv_interfaces.action import FollowWaypoints
from auv_interfaces.msg import Status
from auv_interfaces.srv import PulseThruster, SelectController
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import accepts_status, node_of
from auv_runtime.ros.parameters import plain
from auv_runtime.ros.qos import DIAGNOSTICS, LATCHED
from auv_runtime.session import Session

TIMEOUT = 10.0  # s for discovery, and for a reply; a busy machine can need several
_TIMEOUT_PER_WAYPOINT = 1e-3  # s; a long mission takes time to serialise and to check


class StackClient(Node):
    """Each request blocks until it is answered. A refusal or a silence raises InputError with the reason."""

    def __init__(self, session: Session, **options: Any) -> None:
        super().__init__(
            f"operator_{os.getpid()}",
            start_parameter_services=False,
            enable_rosout=False,
            parameter_overrides=[Parameter("use_sim_time", value=False)],
            **options,
        )
        self.session = session
        self.status: Status | None = None  # the supervisor's latest
        self.diagnostics: dict[str, DiagnosticStatus] = {}  # by node, after `listen_to_diagnostics`
        self._supervisor = InstanceChoice()
        self._service_clients: dict[str, Any] = {}
        self._action_client: ActionClient | None = None
        self.create_subscription(Status, "status", self._on_status, LATCHED)

    # The supervisor and the mission server. Each returns the reply's message.

    def arm(self) -> str:
        return self._request("arm")

    def disarm(self) -> str:
        return self._request("disarm")

    def emergency_stop(self) -> str:
        return self._request("emergency_stop")

    def reset_emergency_stop(self) -> str:
        return self._request("reset_emergency_stop")

    def wait_for_stored_stop(self, timeout: float = TIMEOUT) -> None:
        """After `emergency_stop`: wait until a restart would not forget it."""

        def is_settled() -> bool:
            status = self.status
            return bool(status and (status.emergency_stop_stored or status.last_fault_code == Fault.STOP_NOT_STORED))

        self.status = None  # an older one may tell of an earlier stop
        self.session.spin(is_settled, timeout)
        if self.status and self.status.emergency_stop_stored:
            return
        reason = self.status.last_fault if self.status and is_settled() else "the emergency stop is not stored yet"
        raise InputError(f"the vehicle is stopped, but {reason}; a restart may forget it")

    def surface(self) -> str:
        return self._request("surface")

    def report_commissioning(self, passed: bool) -> str:
        """After a failure the stack refuses to arm, until this is called with True."""
        return self._request("report_commissioning", SetBool, data=passed)

    def select_controller(self, name: str) -> str:
        return self._request("select_controller", SelectController, name=name)

    def pulse_thruster(self, thruster: int, share: float, duration: float) -> str:
        return self._request("pulse_thruster", PulseThruster, thruster=thruster, share=share, duration=duration)

    def pause(self) -> str:
        return self._request("pause")

    def resume(self) -> str:
        return self._request("resume")

    def cancel(self) -> str:
        return self._request("cancel")

    def connect_missions(self) -> ActionClient:
        """Wait until the mission server has been discovered."""
        if self._action_client is None:
            self._action_client = ActionClient(self, FollowWaypoints, "follow_waypoints")
        self.wait(self._action_client.server_is_ready, "follow_waypoints")
        return self._action_client

    def follow_waypoints(
        self, waypoints: Sequence[Waypoint], on_feedback: Callable[[Any], None] = lambda _: None
    ) -> tuple[ClientGoalHandle, Future]:
        """Start a mission. Returns its goal handle, and the future of its result."""
        goal = FollowWaypoints.Goal(waypoints=[conversions.waypoint_message(each) for each in waypoints])
        return self.send_goal(goal, on_feedback)

    def send_goal(
        self, goal: FollowWaypoints.Goal, on_feedback: Callable[[Any], None] = lambda _: None
    ) -> tuple[ClientGoalHandle, Future]:
        """As `follow_waypoints`, for a message that has been built already."""
        accepted = self.connect_missions().send_goal_async(goal, lambda message: on_feedback(message.feedback))
        self.wait(accepted.done, "follow_waypoints", TIMEOUT + _TIMEOUT_PER_WAYPOINT * len(goal.waypoints))
        handle = accepted.result()
        return handle, handle.get_result_async()

    # Any node

    def read_parameters(self, node: str, names: Sequence[str] = ()) -> dict[str, Any]:
        """All of the node's, or only those `names`."""
        known = self.call(f"{node}/list_parameters", ListParameters, ListParameters.Request()).result.names
        for name in names:
            if name not in known:
                raise InputError(f"{node} has no parameter '{name}'; it has {', '.join(known)}")
        names = list(names or known)
        values = self.call(f"{node}/get_parameters", GetParameters, GetParameters.Request(names=names)).values
        return {name: plain(parameter_value_to_python(value)) for name, value in zip(names, values, strict=True)}

    def read_parameter(self, node: str, name: str) -> Any:
        return self.read_parameters(node, [name])[name]

    def write_parameters(self, node: str, **changes: Any) -> None:
        """All of them are applied, or none."""
        parameters = [_parameter_message(name, value) for name, value in changes.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        result = self.call(f"{node}/set_parameters_atomically", SetParametersAtomically, request).result
        if not result.successful:
            raise InputError(f"{node} refused: {result.reason}")

    def change_state(self, node: str, transition: str) -> bool:
        """Ask a lifecycle node for a transition, such as "deactivate". Returns whether it was made."""
        request = ChangeState.Request(transition=Transition(label=transition))
        return bool(self.call(f"{node}/change_state", ChangeState, request).success)

    def listen_to_diagnostics(self) -> None:
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, DIAGNOSTICS)

    def call(self, service: str, service_type: Any, request: Any) -> Any:
        if service not in self._service_clients:
            self._service_clients[service] = self.create_client(service_type, service)
        client = self._service_clients[service]
        self.wait(client.service_is_ready, service)
        reply = client.call_async(request)
        if not self.session.spin(reply.done, TIMEOUT):
            self.raise_if_interrupted()
            raise InputError(f"no answer from {service}, which was asked and may have acted; look at 'auv status'")
        return reply.result()

    def wait(self, until: Callable[[], object], what: str, timeout: float = TIMEOUT) -> None:
        """Spin until `until` comes true. `what` names the thing that is waited for, in the error."""
        if self.session.spin(until, timeout):
            return
        self.raise_if_interrupted()
        where = f"namespace {self.get_namespace()}, ROS_DOMAIN_ID {self.context.get_domain_id()}"
        raise InputError(f"no answer from {what} ({where}); is the stack running?")

    def raise_if_interrupted(self) -> None:
        if self.session.interrupted:
            raise KeyboardInterrupt

    def destroy_node(self) -> None:
        if self._action_client:
            self._action_client.destroy()
        super().destroy_node()

    def _request(self, service: str, service_type: Any = Trigger, **fields: Any) -> str:
        reply = self.call(service, service_type, service_type.Request(**fields))
        if not reply.success:
            raise InputError(f"{service} refused: {reply.message}")
        return str(reply.message)

    def _on_status(self, status: Status) -> None:
        if accepts_status(self._supervisor, status):
            self.status = status

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        for status in array.status:
            if name := node_of(status, self.get_namespace()):
                self.diagnostics[name] = status


def _parameter_message(name: str, value: Any) -> Any:
    if isinstance(value, list) and any(isinstance(each, float) for each in value):  # ROS refuses a mixed list
        value = [float(each) if isinstance(each, int) else each for each in value]
    try:
        parameter_type = Parameter.Type.INTEGER_ARRAY if value == [] else None  # an empty list needs some type
        return Parameter(name, parameter_type, value).to_parameter_msg()
    except (TypeError, OverflowError, AssertionError):
        raise InputError(f"{name}: {value!r} is not a number, a word or a list of one kind") from None
