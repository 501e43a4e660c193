"""Every use of rclpy's private or experimental names, so that a new ROS release is checked in one place."""

from collections.abc import Callable
from typing import Any

import rclpy
from lifecycle_msgs.msg import Transition
from rclpy.callback_groups import CallbackGroup
from rclpy.executors import Executor, MultiThreadedExecutor, SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNodeMixin
from rclpy.node import Node
from rclpy.service import Service

ServiceCallback = Callable[[Any, Any], Any]


def events_executor(context: rclpy.Context) -> Executor:
    from rclpy.experimental import EventsExecutor  # imported here, as a vehicle must not depend on it

    return EventsExecutor(context=context)


def gives_message_info(executor: Executor) -> bool:
    """On Jazzy and Kilted the events executor raises SystemError for a callback that asks for it."""
    return isinstance(executor, SingleThreadedExecutor | MultiThreadedExecutor)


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
