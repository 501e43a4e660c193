"""Runs nodes in this process until a signal, and stops them while they can still publish."""

import math
import signal
import time
from collections.abc import Callable, Sequence
from types import TracebackType
from typing import Any, TypeVar

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from auv_core.errors import InputError
from auv_runtime.ros import rclpy_internals, transport
from auv_runtime.ros.base_node import BaseNode

NodeT = TypeVar("NodeT", bound=Node)

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_MAX_WAIT = 0.1  # s in the executor, which a signal does not wake
_LAST_WORDS = 0.02  # s of spinning after a node stops, so that those after it, such as the recorder, hear it
_LINGER = 0.1  # s for the last messages to leave the process


class Session:
    """rclpy's own signal handlers would shut the context down before zero thrust could be sent."""

    def __init__(self, arguments: Sequence[str] = (), use_events_executor: bool = False, **node_options: Any) -> None:
        """rclpy's events executor flies a simulation twice as fast, but is experimental."""
        self.interrupted = False
        self.context = rclpy.Context()
        try:
            with transport.without_shared_memory():
                no_handlers = SignalHandlerOptions.NO
                rclpy.init(args=["auv", *arguments], context=self.context, signal_handler_options=no_handlers)
        except RuntimeError as error:
            raise InputError(f"ROS could not start: {str(error).split(', at ')[0]}") from None
        if use_events_executor:
            self.executor = rclpy_internals.events_executor(self.context)
        else:
            self.executor = rclpy_internals.FrugalExecutor(context=self.context)
        self._node_options = node_options
        self._nodes: list[Node] = []
        self._previous_handlers = {number: signal.signal(number, self._on_signal) for number in _SIGNALS}

    def add(self, make_node: Callable[..., NodeT]) -> NodeT:
        node = make_node(context=self.context, **self._node_options)
        self._nodes.append(node)
        self.executor.add_node(node)
        return node

    def spin(self, until: Callable[[], object] = lambda: False, timeout: float = math.inf) -> bool:
        """Returns whether `until` came true, rather than a signal or the timeout."""
        deadline = time.monotonic() + timeout
        while not until():
            remaining = deadline - time.monotonic()
            if self.interrupted or remaining <= 0:
                return False
            self.executor.spin_once(min(remaining, _MAX_WAIT))
        return True

    def __enter__(self) -> "Session":
        return self

    def __exit__(
        self, error_type: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            self._stop_nodes(spin_between=error_type is None)
        finally:
            self.executor.shutdown()
            for node in self._nodes:
                node.destroy_node()
            self.context.try_shutdown()
            for number, handler in self._previous_handlers.items():
                signal.signal(number, handler)

    def _stop_nodes(self, spin_between: bool) -> None:
        stoppable = [node for node in self._nodes if isinstance(node, BaseNode)]
        for node in stoppable:
            node.stop()
            if spin_between:
                deadline = time.monotonic() + _LAST_WORDS
                while (remaining := deadline - time.monotonic()) > 0:
                    self.executor.spin_once(remaining)
            self.executor.remove_node(node)
        if stoppable:
            time.sleep(_LINGER)

    def _on_signal(self, *_: object) -> None:
        self.interrupted = True
