"""A client of a running stack, for people without the `ros2` command."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import yaml
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.srv import GetParameters, ListParameters, SetParametersAtomically
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.task import Future
from std_srvs.srv import Trigger

from auv_core.files import InputError
from auv_core.route import Waypoint
from auv_interfaces.action import FollowWaypoints
from auv_interfaces.msg import Status
from auv_runtime import messages
from auv_runtime.parameters import plain
from auv_runtime.session import Session

PATIENCE = 10.0  # s, for discovery and for a reply


class Operator(Node):
    def __init__(self, session: Session, **options: Any) -> None:
        super().__init__(
            f"operator_{os.getpid()}", start_parameter_services=False, enable_rosout=False,
            parameter_overrides=[Parameter("use_sim_time", value=False)], **options,
        )  # fmt: skip
        self.session = session
        self.status: Status | None = None
        self.diagnostics: dict[str, DiagnosticStatus] = {}
        self._known: dict[str, Any] = {}
        self._missions: ActionClient | None = None
        self.create_subscription(Status, "status", partial(setattr, self, "status"), messages.LATCHED)

    def wait(self, until: Callable[[], object], what: str, timeout: float = PATIENCE) -> None:
        if not self.session.spin(until, timeout):
            if self.session.interrupted:
                raise KeyboardInterrupt
            where = f"namespace {self.get_namespace()}, ROS_DOMAIN_ID {self.context.get_domain_id()}"
            raise InputError(f"no answer from {what} ({where}); is the stack running?")

    def call(self, service: str, kind: Any, request: Any) -> Any:
        if service not in self._known:
            self._known[service] = self.create_client(kind, service)
        client = self._known[service]
        self.wait(client.service_is_ready, service)
        reply = client.call_async(request)
        self.wait(reply.done, service)
        return reply.result()

    def ask(self, service: str, kind: Any = Trigger, **fields: Any) -> str:
        """Call a service that answers with success and a message."""
        reply = self.call(service, kind, kind.Request(**fields))
        if not reply.success:
            raise InputError(f"{service} refused: {reply.message}")
        return str(reply.message)

    def parameters_of(self, node: str) -> dict[str, Any]:
        names = self.call(f"{node}/list_parameters", ListParameters, ListParameters.Request()).result.names
        values = self.call(f"{node}/get_parameters", GetParameters, GetParameters.Request(names=names)).values
        return {name: plain(parameter_value_to_python(value)) for name, value in zip(names, values, strict=True)}

    def change(self, node: str, **changes: Any) -> None:
        """All of them, or none."""
        request = SetParametersAtomically.Request(parameters=[_parameter(*each) for each in changes.items()])
        result = self.call(f"{node}/set_parameters_atomically", SetParametersAtomically, request).result
        if not result.successful:
            raise InputError(f"{node} refused: {result.reason}")

    def listen_to_diagnostics(self) -> None:
        def hear(array: DiagnosticArray) -> None:
            for each in array.status:
                namespace, _, name = each.name.rpartition("/")
                if namespace == self.get_namespace().rstrip("/"):
                    self.diagnostics[name] = each

        self.create_subscription(DiagnosticArray, "/diagnostics", hear, 50)

    def connect_missions(self) -> ActionClient:
        self._missions = self._missions or ActionClient(self, FollowWaypoints, "follow_waypoints")
        self.wait(self._missions.server_is_ready, "follow_waypoints")
        return self._missions

    def send(
        self, waypoints: Sequence[Waypoint], feedback: Callable[[Any], None] = lambda _: None
    ) -> tuple[Any, Future]:
        """Start a mission. Returns its goal handle, and the future of its result."""
        goal = FollowWaypoints.Goal(waypoints=[messages.waypoint_message(each) for each in waypoints])
        accepted = self.connect_missions().send_goal_async(goal, lambda message: feedback(message.feedback))
        self.wait(accepted.done, "follow_waypoints", PATIENCE + 1e-3 * len(waypoints))
        handle = accepted.result()
        return handle, handle.get_result_async()

    def destroy_node(self) -> None:
        if self._missions:
            self._missions.destroy()
        super().destroy_node()


def _parameter(name: str, value: Any) -> Any:
    if isinstance(value, list) and any(isinstance(each, float) for each in value):
        value = [float(each) if isinstance(each, int) else each for each in value]
    try:
        kind = Parameter.Type.INTEGER_ARRAY if value == [] else None
        return Parameter(name, kind, value).to_parameter_msg()
    except (TypeError, OverflowError, AssertionError):
        raise InputError(f"{name}: {value!r} is not a number, a word or a list of one kind") from None


def parse_value(text: str, present: Any) -> Any:
    """What a user typed, as a value for a parameter that now holds `present`."""
    if isinstance(present, str):
        return text
    try:
        value = yaml.safe_load(text)
    except yaml.YAMLError:
        return text
    if isinstance(present, list) and not isinstance(value, list):
        return [] if value is None else [value]
    return text if value is None else value


@contextmanager
def connect(namespace: str = "") -> Iterator[Operator]:
    with Session(["--ros-args", "-r", f"__ns:=/{namespace.strip('/')}"]) as session:
        yield session.add(partial(Operator, session))
