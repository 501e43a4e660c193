"""Services that a node offers only while it is the one, of those under its name, that the stack heeds.

ROS gives a request to every server of that name that the client has discovered so far, and takes the first reply. So it
is not enough for the wrong server to refuse or to keep silent: it must not be there to be discovered.
"""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.client import Client
from rclpy.qos import QoSProfile, qos_profile_services_default
from rclpy.service import Service
from rclpy.timer import Timer
from std_srvs.srv import Trigger

from auv_core.errors import InputError
from auv_core.safety.supervision.instances import DISCOVERY_TIME
from auv_runtime.ros import rclpy_internals
from auv_runtime.ros.base_node import BaseNode
from auv_runtime.ros.rclpy_internals import ServiceCallback

_PASS_ON_PERIOD = 0.1  # s between looks for the other node's service; short beside an operator's reaction


class _Definition(NamedTuple):
    service_type: Any
    name: str
    callback: ServiceCallback
    qos: QoSProfile = qos_profile_services_default


class Services:
    """None exists until `offer` is called."""

    def __init__(self, node: BaseNode[Any]) -> None:
        self._node = node
        self._definitions: list[_Definition] = []
        self._offered: list[Service] = []
        self._stops_asked_at: dict[str, float] = {}  # by service, on the monotonic clock
        self._stops_to_pass_on: list[Client] = []
        self._pass_on_timer: Timer | None = None

    @classmethod
    def of_parameters(cls, node: BaseNode[Any]) -> "Services":
        """The node's parameter services, which rclpy has offered already."""
        services = cls(node)
        services._offered = rclpy_internals.parameter_services(node)
        services._definitions = [
            _Definition(service.srv_type, service.srv_name, service.callback, service.qos_profile)
            for service in services._offered
        ]
        return services

    def add(self, name: str, handle: Callable[[Any], str], service_type: Any = Trigger, stops: bool = False) -> None:
        """A service whose reply is the message that `handle` returns, or the InputError that it raises.

        `stops` marks a Trigger that stops the vehicle or its mission, and so must not end at the wrong node.
        """

        def callback(request: Any, response: Any) -> Any:
            if stops:
                self._stops_asked_at[name] = time.monotonic()
            try:
                response.message = handle(request)
                response.success = True
            except InputError as error:
                response.message = str(error)
                response.success = False
            return response

        self._definitions.append(_Definition(service_type, name, callback))

    def offer(self) -> None:
        if self._offered:
            return
        self._end_passing_on()
        self._offered = [
            self._node.create_service(each.service_type, each.name, each.callback, qos_profile=each.qos)
            for each in self._definitions
        ]

    def withdraw(self) -> None:
        """A request to stop that came while the other node was still undiscovered is passed on to it."""
        if not self._offered:
            return
        for service in self._offered:
            self._node.destroy_service(service)
        self._offered = []
        recent = [name for name, at in self._stops_asked_at.items() if time.monotonic() - at <= DISCOVERY_TIME]
        self._stops_asked_at = {}
        if recent:
            self._stops_to_pass_on = [self._node.create_client(Trigger, name) for name in recent]
            self._pass_on_timer = self._node.every(_PASS_ON_PERIOD, self._pass_on)

    def _pass_on(self) -> None:
        for client in list(self._stops_to_pass_on):
            if client.service_is_ready():
                self._node.get_logger().warning(f"passing {client.srv_name} on to the node that the stack heeds")
                client.call_async(Trigger.Request())
                self._stops_to_pass_on.remove(client)
        if not self._stops_to_pass_on:
            self._end_passing_on()

    def _end_passing_on(self) -> None:
        self._stops_to_pass_on = []
        if self._pass_on_timer:
            self._pass_on_timer.cancel()
