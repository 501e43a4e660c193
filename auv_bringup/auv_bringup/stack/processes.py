"""Runs a node as a process of its own."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from rclpy.parameter import Parameter

from auv_bringup.stack.nodes import node_class
from auv_runtime.session import Session

_ORPHAN_GRACE = 1.5  # s for which a driver whose stack was killed goes on sending zeros
_STOP_TIMEOUT = 5.0  # s that a child has to stop in before it is killed
_BACKGROUND_NODES = ("recorder", "viewer")
_BACKGROUND_NICENESS = 5  # on a busy computer, the nodes that control the vehicle come first


def node_factory(name: str, simulated: bool) -> Callable[..., Any]:
    """A constructor's override outranks every ROS argument, so no parameter file can turn a simulation on hardware."""
    overrides = [Parameter("simulated", value=True)] if simulated else []
    return partial(node_class(name), parameter_overrides=overrides)


def run_node(name: str, arguments: Sequence[str], simulated: bool = False, parent: int | None = None) -> None:
    """Run one node until a signal, or until the process `parent` has gone, which it may have done already."""
    make_node = node_factory(name, simulated)
    if name in _BACKGROUND_NODES:
        os.nice(_BACKGROUND_NICENESS)
    with Session(arguments) as session:
        session.add(make_node)
        orphaned = session.spin(lambda: parent is not None and os.getppid() != parent)
        if orphaned and name == "thruster_driver":
            session.spin(timeout=_ORPHAN_GRACE)


@contextmanager
def node_process(name: str, arguments: Sequence[str], simulated: bool) -> Iterator["subprocess.Popen[bytes]"]:
    """It is in a process session of its own, so that a Ctrl-C does not stop it before this process has sent zero."""
    options = ["--parent", str(os.getpid()), *(["--simulated"] if simulated else [])]
    command = [sys.executable, "-m", "auv_bringup", "node", name, *options, *arguments]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as child:
        try:
            yield child
        finally:
            child.terminate()
            child.send_signal(signal.SIGCONT)  # a suspended process would never act on the first signal
            try:
                child.wait(_STOP_TIMEOUT)
            except subprocess.TimeoutExpired:
                child.kill()
