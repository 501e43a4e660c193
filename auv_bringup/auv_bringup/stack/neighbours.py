"""Looks for what is already running under a stack's name, before the stack adds anything to it."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from rclpy.node import Node

from auv_core.errors import InputError
from auv_runtime.session import Session

# Discovery usually takes under a second, but a packet that is lost is repeated only after a pause.
_DISCOVERY_TIME = 3.0  # s
_ADVICE = (
    "To run beside it, take a namespace of your own, with --ros-args -r __ns:=/practice (the other commands then "
    "need --namespace practice), or another ROS_DOMAIN_ID"
)


class Neighbours:
    """A new participant discovers only living ones, so a stack that was killed is never in the way."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._discovered_at = time.monotonic() + _DISCOVERY_TIME
        name = f"lookout_{os.getpid()}"
        self._node = session.add(partial(Node, name, start_parameter_services=False, enable_rosout=False))

    def require_room(self, node_names: Sequence[str], publishes_odometry: bool) -> None:
        """Wait for what is left of the discovery time, and refuse if a stack of those nodes would meet another."""
        self._session.spin(timeout=self._discovered_at - time.monotonic())
        if self._session.interrupted:
            raise KeyboardInterrupt
        node, namespace = self._node, self._node.get_namespace()
        where = f"namespace {namespace}, ROS_DOMAIN_ID {node.context.get_domain_id()}"
        running = {name for name, its_namespace in node.get_node_names_and_namespaces() if its_namespace == namespace}
        if taken := sorted(running.intersection(node_names)):
            raise InputError(f"a stack is already running ({where}), with {', '.join(taken)}. {_ADVICE}")
        odom = node.resolve_topic_name("odom")
        if publishes_odometry and (sources := node.get_publishers_info_by_topic(odom)):
            raise InputError(
                f"{sources[0].node_name} already publishes {odom} ({where}), and the simulator would be a second "
                f"source. To fly on that odometry, give --sim none. {_ADVICE}"
            )


@contextmanager
def discovering(ros_arguments: Sequence[str]) -> Iterator[Neighbours]:
    """Discovery goes on in the background, so do slow work inside this, before `require_room`."""
    with Session(ros_arguments) as session:
        yield Neighbours(session)
