"""Runs a node as a process of its own."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from auv_bringup.stack.nodes import node_class
from auv_runtime.session import Session

_ORPHAN_GRACE = 1.5  # s for which a driver whose stack was killed goes on sending zeros
_BACKGROUND_NODES = ("recorder", "viewer")
_BACKGROUND_NICENESS = 5  # on a busy computer, the nodes that control the vehicle come first


def run_node(name: str, arguments: Sequence[str], child: bool = False) -> None:
    """Run one node until a signal or, as a `child`, until shortly after its parent has gone."""
    make_node = node_class(name)
    parent = os.getppid()
    if name in _BACKGROUND_NODES:
        os.nice(_BACKGROUND_NICENESS)
    with Session(arguments) as session:
        session.add(make_node)
        orphaned = session.spin(lambda: child and os.getppid() != parent)
        if orphaned:
            session.spin(timeout=_ORPHAN_GRACE)


@contextmanager
def driver_process(arguments: Sequence[str]) -> Iterator[None]:
    """The thruster driver, in a process session of its own so that it outlives this process and can send zero."""
    command = [sys.executable, "-m", "auv_bringup", "node", "thruster_driver", "--child", *arguments]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as driver:
        try:
            yield
        finally:
            driver.terminate()
            driver.send_signal(signal.SIGCONT)  # a suspended process would never act on the first signal
