"""Runs nodes in this process until a signal, and stops them while they can still speak."""

import signal
import time
from collections.abc import Callable, Sequence
from types import TracebackType
from typing import Any, TypeVar

import rclpy
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from auv_core.errors import InputError
from auv_runtime.ros.base_node import BaseNode

N = TypeVar("N", bound=Node)
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Session:
    """rclpy's own signal handlers would shut the context down before zero thrust could be sent."""

    def __init__(self, arguments: Sequence[str] = (), use_events_executor: bool = False, **node_options: Any) -> None:
        """`use_events_executor` takes rclpy's experimental executor, which flies a simulation twice as fast."""
        self.interrupted = False
        self.signalled = False  # unlike `interrupted`, never cleared
        self.context = rclpy.Context()
        try:
            rclpy.init(args=["auv", *arguments], context=self.context, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise InputError(f"--ros-args: {str(error).split(', at ')[0]}") from None
        self.executor = (
            _events_executor(self.context) if use_events_executor else SingleThreadedExecutor(context=self.context)
        )
        self._options = node_options
        self._nodes: list[Node] = []
        self._handlers = [signal.signal(number, self._interrupt) for number in _SIGNALS]

    def add(self, make: Callable[..., N]) -> N:
        node = make(context=self.context, **self._options)
        self._nodes.append(node)
        self.executor.add_node(node)
        return node

    def spin(self, until: Callable[[], object] = lambda: False, timeout: float = float("inf")) -> bool:
        """Returns whether `until` came true, rather than a signal or the timeout."""
        deadline = time.monotonic() + timeout
        while not until():
            if self.interrupted or (left := deadline - time.monotonic()) <= 0:
                return False
            self.executor.spin_once(min(left, 0.1))
        return True

    def __enter__(self) -> "Session":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            components = [node for node in self._nodes if isinstance(node, BaseNode)]
            for node in components:
                node.stop()
                if kind is None:  # lets those that stop later, such as the recorder, hear its last words
                    self.interrupted = False
                    self.spin(timeout=0.02)
                self.executor.remove_node(node)
            time.sleep(0.1 * bool(components))  # for the last messages to leave
        finally:
            self.executor.shutdown()
            for each in self._nodes:
                each.destroy_node()
            self.context.try_shutdown()
            for number, handler in zip(_SIGNALS, self._handlers, strict=True):
                signal.signal(number, handler)

    def _interrupt(self, *_: object) -> None:
        self.interrupted = self.signalled = True


def _events_executor(context: rclpy.Context) -> Executor:
    from rclpy.experimental import EventsExecutor  # a vehicle must not depend on it

    return EventsExecutor(context=context)
