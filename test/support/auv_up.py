"""`auv up` as a user runs it."""

import signal
import subprocess
import uuid
from contextlib import contextmanager

import psutil

from support.files import AUV


@contextmanager
def auv_up(monkeypatch, *words, ros=()):
    namespace = f"t{uuid.uuid4().hex[:8]}"
    monkeypatch.setenv("AUV_NAMESPACE", namespace)
    with subprocess.Popen([*AUV, "up", *words, "--ros-args", "-r", f"__ns:=/{namespace}", *ros]) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def children_of(process):
    children = {child.cmdline()[4]: child for child in psutil.Process(process.pid).children()}
    assert set(children) == {"thruster_driver", "mission"}
    return children
