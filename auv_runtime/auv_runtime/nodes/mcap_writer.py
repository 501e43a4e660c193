"""Writes serialised ROS 2 messages to an MCAP file, from a thread of its own."""

import queue
import re
import threading
import time
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from mcap.writer import Writer

_FLUSH_PERIOD = 0.5  # s; the most that a killed process loses
_BACKLOG = 200_000  # messages that may wait for a slow disk
_IDL_NAMES = {"double": "float64", "float": "float32", "boolean": "bool", "octet": "byte"}


def definition(kind: Any) -> str:
    """A message's ros2msg schema: its fields, then those of every message that it contains."""
    texts: dict[str, str] = {}

    def visit(name: str, each: Any) -> None:
        texts[name] = ""
        for field, idl in each.get_fields_and_field_types().items():
            base, array = re.fullmatch(r"([\w/]+)(.*)", re.sub(r"sequence<(.*?)(, \d+)?>", r"\1[]", idl)).groups()  # type: ignore[union-attr]
            texts[name] += f"{_IDL_NAMES.get(base, base)}{array} {field}\n"
            if "/" in base and base not in texts:
                package, message = base.split("/")
                visit(base, getattr(import_module(f"{package}.msg"), message))

    visit("", kind)
    return "".join(f"{'=' * 80}\nMSG: {name}\n{text}" if name else text for name, text in texts.items())


def _create(path: Path) -> tuple[Path, BinaryIO]:
    """Never overwrites: a taken name gets a number."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        free = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
        try:
            return free, free.open("xb")
        except FileExistsError:
            continue
    raise AssertionError


class Recording:
    """`add` never blocks. If the disk fails, `problem` says so and messages are dropped."""

    def __init__(self, path: Path, topics: dict[str, Any], metadata: dict[str, str]) -> None:
        self.path, self._file = _create(path)
        self.problem, self.written = "", 0
        self._queue: queue.SimpleQueue[tuple[str, int, bytes] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._write, args=(topics, metadata), daemon=True)
        self._thread.start()

    def add(self, topic: str, nanoseconds: int, data: bytes) -> None:
        if self._queue.qsize() >= _BACKLOG:
            self.problem = self.problem or "the disk is too slow, so messages were dropped"
        elif self._thread.is_alive():
            self._queue.put((topic, nanoseconds, data))

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join(timeout=10)

    def _write(self, topics: dict[str, Any], metadata: dict[str, str]) -> None:
        try:
            with self._file:
                writer = Writer(self._file)
                writer.start(profile="ros2", library="auv-stack")
                writer.add_metadata("auv", metadata)
                channels = {}
                for topic, kind in topics.items():
                    name = f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}"
                    schema = writer.register_schema(name, "ros2msg", definition(kind).encode())
                    channels[topic] = writer.register_channel(topic, "cdr", schema)
                self._drain(writer, channels)
                writer.finish()
        except OSError as error:
            self.problem = f"recording stopped: {error.strerror}"

    def _drain(self, writer: Writer, channels: dict[str, int]) -> None:
        """In bursts, so that this thread seldom competes with control for the interpreter."""
        flushed = time.monotonic()
        while True:
            for _ in range(self._queue.qsize()):
                if (item := self._queue.get()) is None:
                    return
                topic, nanoseconds, data = item
                writer.add_message(channels[topic], nanoseconds, data, nanoseconds)
                self.written += 1
            if time.monotonic() - flushed >= _FLUSH_PERIOD:
                writer.flush()
                flushed = time.monotonic()
            time.sleep(0.1)
