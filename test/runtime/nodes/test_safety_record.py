"""The emergency stop and a failed commissioning, across restarts and on disks that fail."""

import contextlib
import os
import subprocess
import threading
import uuid
from functools import partial

import pytest

from auv_bringup.stack.composition import Stack
from auv_core.errors import InputError
from auv_core.faults import Fault
from auv_runtime.client import Client
from auv_runtime.nodes.supervisor import Supervisor
from auv_runtime.nodes.thruster_driver import ThrusterDriver
from auv_runtime.session import Session


@pytest.fixture
def boot():
    """Each call is a start of the same vehicle's supervisor and driver."""
    namespace = f"t{uuid.uuid4().hex[:8]}"

    @contextlib.contextmanager
    def start(folder):
        stack = Stack("rexrov2", "pid", "none", {"state_folder": str(folder)})
        with Session(stack.arguments(), namespace=namespace) as session:
            supervisor = session.add(Supervisor)
            session.add(ThrusterDriver)
            client = session.add(partial(Client, session))
            client.wait(lambda: client.status and supervisor.supervision.driver_instance, "the driver")
            client.supervision = supervisor.supervision
            yield client

    return start


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("mounting a tmpfs needs root")
    yield folder
    subprocess.run(["umount", folder], check=True)


def fill(disk):
    with pytest.raises(OSError, match="No space"):
        (disk / "recording").write_bytes(bytes(1 << 20))


def test_a_stop_on_a_full_disk_outlives_a_restart(boot, small_disk):
    with boot(small_disk) as client:
        fill(small_disk)
        client.emergency_stop()
        client.wait_for_stored_stop()  # in the block that its old contents had
    (small_disk / "recording").unlink()
    with boot(small_disk) as client:
        assert client.supervision.emergency_stop


def test_a_stop_that_cannot_be_stored_says_so_and_the_next_start_is_stopped(boot, small_disk):
    with boot(small_disk) as client:
        subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
        for _ in range(2):
            client.emergency_stop()
            with pytest.raises(InputError, match=r"is stopped, but .* not stored: .*Read-only"):
                client.wait_for_stored_stop()
        assert client.status.emergency_stop and client.status.last_fault_code == Fault.STOP_NOT_STORED
    with boot(small_disk) as client, pytest.raises(InputError, match=r"stop is latched, as .*Read-only"):
        client.arm()


def test_a_start_on_a_full_disk_is_stopped_until_the_operator_overrules_it(boot, small_disk):
    fill(small_disk)
    with boot(small_disk) as client:
        with pytest.raises(InputError, match=r"stop is latched, as .*No space"):
            client.arm()
        client.reset_emergency_stop()
        assert not client.session.spin(lambda: client.supervision.emergency_stop, timeout=1.2)


@pytest.mark.parametrize("node", ["supervisor", "thruster_driver"])
@pytest.mark.parametrize("contents", [b"", b'{"emergency_st', b"\xff\x00", b"[]", b'{"emergency_stop": true}'])
def test_either_file_stops_the_vehicle_if_it_says_so_or_is_unreadable(boot, tmp_path, node, contents):
    with boot(tmp_path) as client:
        assert not client.supervision.emergency_stop
    next(tmp_path.rglob(f"{node}.safety.json")).write_bytes(contents)
    with boot(tmp_path) as client:
        assert client.supervision.emergency_stop


def test_a_release_and_a_failed_commissioning_outlive_a_restart(boot, tmp_path):
    with boot(tmp_path) as client:
        client.emergency_stop()
        client.reset_emergency_stop()
        client.report_commissioning(False)
        client.session.spin(timeout=0.1)
    with boot(tmp_path) as client:
        assert client.supervision.commissioning_failed and not client.supervision.emergency_stop
        client.report_commissioning(True)
    with boot(tmp_path) as client:
        assert not client.supervision.commissioning_failed


def test_a_disk_that_hangs_holds_up_no_request(boot, tmp_path, monkeypatch):
    disk_answers, sync = threading.Event(), os.fsync
    with boot(tmp_path) as client:
        monkeypatch.setattr(os, "fsync", lambda descriptor: disk_answers.wait(20) and sync(descriptor))
        client.write_parameters("supervisor", thrust_limit=0.5)
        client.emergency_stop()
        with pytest.raises(InputError, match="not stored yet"):
            client.wait_for_stored_stop(timeout=0.7)
        assert client.status.emergency_stop
        disk_answers.set()
        client.wait_for_stored_stop()
