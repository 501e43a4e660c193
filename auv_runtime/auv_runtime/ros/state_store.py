"""State that must outlive a node's process, as JSON files. A thread writes them, so a slow disk delays nothing."""

import json
import os
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rclpy.node import Node

State = dict[str, Any]


class UnreadableState(Exception):
    """The file exists, but what it held is lost."""


class StateStore:
    """One file for one node of one vehicle. A disk that fails is logged, and never stops a flight."""

    def __init__(self, node: Node, folder: str, kind: str) -> None:
        root = Path(folder or Path(os.environ.get("ROS_HOME") or "~/.ros") / "auv").expanduser()
        stack_folder = root / f"domain{node.context.get_domain_id()}" / node.get_namespace().strip("/")
        self._path = stack_folder / f"{node.get_name()}.{kind}.json"
        self._log = node.get_logger()
        self._writer = ThreadPoolExecutor(max_workers=1)  # one, so that the writes keep their order

    def read(self) -> State:
        """Empty if there is no file."""
        try:
            state = json.loads(self._path.read_text())
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            raise UnreadableState(f"{self._path} cannot be read ({error.strerror})") from None
        except ValueError:
            state = None
        if not isinstance(state, dict):
            raise UnreadableState(f"{self._path} is damaged")
        return state

    def write(self, state: State) -> Future[str]:
        """A failure leaves the old state. The result says why it failed, and is empty if it did not."""
        return self._writer.submit(self._write, json.dumps(state), self._path.with_suffix(".partial"))

    def overwrite(self, state: State) -> Future[str]:
        """As `write`, but the old state goes first. A full disk or a power cut then leaves the file unreadable."""
        return self._writer.submit(self._write, json.dumps(state), self._path)

    def close(self) -> None:
        """Wait for what has not been written yet."""
        self._writer.shutdown()

    def _write(self, text: str, target: Path) -> str:
        try:
            _make_folder(target.parent)
            with target.open("w") as file:
                os.fsync(file.fileno())  # the truncation must hold even if the rest fails
                _sync_folder(target.parent)
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            target.replace(self._path)
            _sync_folder(target.parent)
        except OSError as error:
            problem = f"{self._path} cannot be written ({error.strerror})"
            self._log.warning(problem)
            return problem
        return ""


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync_folder(folder.parent)


def _sync_folder(folder: Path) -> None:
    """A file's name is on disk only once its folder is."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class StoredLatch:
    """A flag that errs towards being set: a file that cannot be read counts as set."""

    def __init__(self, store: StateStore, key: str) -> None:
        self.cause = ""  # why it was found set, if the file did not say so
        self._store = store
        self._key = key
        self._writing: Future[str] | None = None
        try:
            self.state = store.read()
        except UnreadableState as error:
            self.state = {key: True}
            self.cause = str(error)

    @property
    def is_set(self) -> bool:
        return bool(self.state.get(self._key))

    @property
    def is_writing(self) -> bool:
        return self._writing is not None and not self._writing.done()

    @property
    def problem(self) -> str:
        """Why the last write failed; empty if it did not, or has not ended."""
        return self._writing.result() if self._writing and self._writing.done() else ""

    @property
    def is_stored(self) -> bool:
        """Whether it is set, and a restart would find it so."""
        return self.is_set and not self.is_writing and not self.problem

    def set_unless_writable(self) -> None:
        """A file that cannot be written may have missed a setting. This waits for the disk, so call it at start."""
        if not self.is_set and (problem := self._store.write(self.state).result()):
            self.cause = problem
            self.save(True)

    def save(self, is_set: bool, **other_state: Any) -> None:
        self.state = self.state | other_state | {self._key: is_set}
        self._writing = self._store.overwrite(self.state) if is_set else self._store.write(self.state)
