"""A node's subscription to the odometry, which keeps to one source."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from nav_msgs.msg import Odometry

from auv_core.safety.navigation.rate_limit import RateLimit
from auv_core.safety.navigation.source_lock import Sender, SourceLock
from auv_runtime.ros import conversions, rclpy_internals
from auv_runtime.ros.base_node import BaseNode
from auv_runtime.ros.qos import SENSOR

_SUBSCRIBE_DELAY = 0.001  # s; any will do, as a timer runs only once the node has an executor


class OdometryInput:
    """In real time it limits the rate, and a node that has fallen behind skips to the newest odometry.

    Under `use_sim_time` it passes each one on, as a simulator in lockstep waits for the answer.
    """

    def __init__(
        self, node: BaseNode[Any], on_odometry: Callable[[Odometry], None], is_armed: Callable[[], bool]
    ) -> None:
        self._node = node
        self._on_odometry = on_odometry
        self._is_armed = is_armed
        self._lock = SourceLock()
        self._takes_all = bool(node.get_parameter("use_sim_time").value)
        self._rate_limit = RateLimit(node.settings.max_odometry_rate)
        self._timer = node.every(_SUBSCRIBE_DELAY, self._subscribe)

    @property
    def has_two_sources(self) -> bool:
        return self._lock.has_two(time.monotonic())

    def _subscribe(self) -> None:
        """This must wait until the node has an executor, as not every kind can say who sent a message."""
        if self._timer.is_canceled():  # the events executor may have queued it more than once
            return
        self._timer.cancel()
        if rclpy_internals.gives_message_info(self._node.executor):
            self._subscription = self._node.create_subscription(Odometry, "odom", self._on_message, SENSOR)
        else:
            self._subscription = self._node.create_subscription(Odometry, "odom", self._on_odometry, SENSOR)

    def _on_message(self, odometry: Odometry, info: Mapping[str, Any]) -> None:
        if self._takes_all:
            if self._is_from_our_source(info):
                self._on_odometry(odometry)
            return
        waiting = [(odometry, info), *rclpy_internals.take_waiting(self._subscription)]
        ours = [message for message, its_info in waiting if self._is_from_our_source(its_info)]
        due = [message for message in ours if self._rate_limit.passes(_stamp_of(message))]
        if due:
            self._on_odometry(max(due, key=_stamp_of))

    def _is_from_our_source(self, info: Mapping[str, Any]) -> bool:
        gid = info.get("publisher_gid")  # Jazzy gives none
        sender = Sender(gid["data"] if gid else None, info.get("publication_sequence_number"))
        return self._lock.accepts(sender, time.monotonic(), self._is_armed())


def _stamp_of(odometry: Odometry) -> float:
    return conversions.seconds(odometry.header.stamp)
