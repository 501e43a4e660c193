"""Every use of rclpy's private or experimental names, so that a new ROS release is checked in one place."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import rclpy
from lifecycle_msgs.msg import Transition
from rclpy.callback_groups import CallbackGroup
from rclpy.executors import Executor, MultiThreadedExecutor, SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNodeMixin
from rclpy.node import Node
from rclpy.service import Service
from rclpy.subscription import Subscription

ServiceCallback = Callable[[Any, Any], Any]


class _UnconnectedGuard:
    def trigger(self) -> None:
        pass


class FrugalExecutor(SingleThreadedExecutor):
    """rclpy's callbacks each wake their executor, in case another thread is waiting in it.

    On one thread that only builds the wait set a second time, which costs more than most of our callbacks do.
    """

    _guard: Any

    def _make_handler(self, *args: Any, **options: Any) -> Any:
        guard, self._guard = self._guard, _UnconnectedGuard()
        try:
            return super()._make_handler(*args, **options)
        finally:
            self._guard = guard


def events_executor(context: rclpy.Context) -> Executor:
    from rclpy.experimental import EventsExecutor  # imported here, as a vehicle must not depend on it

    return EventsExecutor(context=context)


def gives_message_info(executor: Executor) -> bool:
    """On Jazzy and Kilted the events executor raises SystemError for a callback that asks for it."""
    return isinstance(executor, SingleThreadedExecutor | MultiThreadedExecutor)


def take_waiting(subscription: Subscription) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    """The messages in its queue, oldest first, each with its info. It ends even if they keep coming."""
    for _ in range(subscription.qos_profile.depth):
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is None:
            return
        yield taken


def change_state_service(node: LifecycleNodeMixin) -> Service:
    return node._service_change_state


def is_legal_transition(node: LifecycleNodeMixin, transition: Transition) -> bool:
    """A label takes precedence over an id, as it does in rclpy."""
    for transition_id, label, *_ in node._state_machine.available_transitions:
        matches = label == transition.label if transition.label else transition_id == transition.id
        if matches:
            return True
    return False


def parameter_services(node: Node) -> list[Service]:
    return [service for service in node.services if service.srv_type.__module__.startswith("rcl_interfaces.")]


def set_parameter_services(node: Node) -> list[Service]:
    suffixes = ("/set_parameters", "/set_parameters_atomically")
    return [service for service in node.services if service.srv_name.endswith(suffixes)]


def wrap_callback(service: Service, wrapper: Callable[[ServiceCallback], ServiceCallback]) -> None:
    service.callback = wrapper(service.callback)


def move_to_group(service: Service, group: CallbackGroup) -> None:
    service.callback_group = group
    group.add_entity(service)
