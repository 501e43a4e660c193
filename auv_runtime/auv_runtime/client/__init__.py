"""A client of a running stack. The `auv` commands are built on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from auv_runtime.client.piloting import Client, VehicleState
from auv_runtime.client.stack import TIMEOUT
from auv_runtime.client.task import Task
from auv_runtime.session import Session

__all__ = ["TIMEOUT", "Client", "Task", "VehicleState", "connect"]


@contextmanager
def connect(namespace: str = "") -> Iterator[Client]:
    """A client of the stack in that namespace."""
    # It writes no log file, so that a full or read-only disk cannot keep the operator from stopping the vehicle.
    with Session(["--ros-args", "--disable-external-lib-logs", "-r", f"__ns:=/{namespace.strip('/')}"]) as session:
        yield session.add(partial(Client, session))
