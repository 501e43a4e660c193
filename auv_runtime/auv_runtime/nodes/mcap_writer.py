"""Writes serialised ROS 2 messages to an MCAP file, from a thread of its own."""

import queue
import re
import threading
import time
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import yaml
from mcap.writer import Writer
from rclpy.qos import QoSProfile

from auv_core.io import recording
from auv_runtime.ros import conversions

_FLUSH_PERIOD = 0.5  # s; about the most that a killed process loses
_BURST_PERIOD = 0.1  # s; writing in bursts, this thread seldom competes with control for the interpreter
_CLOSE_TIMEOUT = 10.0  # s; a stalled disk must not keep the process from ending
_MAX_BACKLOG = 200_000  # messages that may wait for a slow disk: minutes of flight, and under 200 MB
_IDL_TO_MSG_TYPES = {"double": "float64", "float": "float32", "boolean": "bool", "octet": "byte"}
_SCHEMA_SEPARATOR = "=" * 80
_QOS_POLICIES = ("history", "depth", "reliability", "durability", "liveliness")
_QOS_DURATIONS = ("deadline", "lifespan", "liveliness_lease_duration")


class Channel(NamedTuple):
    message_type: Any
    offered_qos: QoSProfile  # with which a player is to publish it


class _Message(NamedTuple):
    topic: str
    nanoseconds: int
    data: bytes


class McapWriter:
    """`add` never blocks. If the disk fails, `problem` says so and messages are dropped."""

    def __init__(self, path: Path, topics: dict[str, Channel], metadata: dict[str, str]) -> None:
        """`metadata` is written first, and again at the end with what has been added to it by then."""
        self.metadata = metadata
        self.path, self._file = _create(path)
        self.problem = ""
        self.written = 0
        self._queue: queue.SimpleQueue[_Message | None] = queue.SimpleQueue()  # None ends the file
        self._thread = threading.Thread(target=self._write_file, args=(topics,), daemon=True)
        self._thread.start()

    def add(self, topic: str, nanoseconds: int, data: bytes) -> None:
        if self._queue.qsize() >= _MAX_BACKLOG:
            self.problem = self.problem or "the disk is too slow, so messages were dropped"
        elif self._thread.is_alive():
            self._queue.put(_Message(topic, nanoseconds, data))

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join(timeout=_CLOSE_TIMEOUT)
        if self._thread.is_alive():
            self.problem = self.problem or f"the disk did not take the end of the file within {_CLOSE_TIMEOUT:g} s"

    def _write_file(self, topics: dict[str, Channel]) -> None:
        try:
            with self._file:
                writer = Writer(self._file)
                writer.start(profile="ros2", library="auv-stack")
                self._write_metadata(writer)
                channels = {topic: _register(writer, topic, channel) for topic, channel in topics.items()}
                self._write_messages(writer, channels)
                self._write_metadata(writer)
                writer.finish()
        except OSError as error:
            self.problem = f"recording stopped: {error.strerror}"
        except Exception as error:  # the node must never read "recording" once this thread has ended
            self.problem = f"recording stopped: {error!r}"
            raise

    def _write_metadata(self, writer: Writer) -> None:
        writer.add_metadata(recording.METADATA_NAME, recording.sealed(self.metadata))

    def _write_messages(self, writer: Writer, channels: dict[str, int]) -> None:
        flushed_at = time.monotonic()
        while True:
            for _ in range(self._queue.qsize()):
                message = self._queue.get()
                if message is None:
                    return
                writer.add_message(channels[message.topic], message.nanoseconds, message.data, message.nanoseconds)
                self.written += 1
            if time.monotonic() - flushed_at >= _FLUSH_PERIOD:
                writer.flush()
                flushed_at = time.monotonic()
            time.sleep(_BURST_PERIOD)


def _create(path: Path) -> tuple[Path, BinaryIO]:
    """Never overwrites: a name that is taken gets a number."""
    path.parent.mkdir(parents=True, exist_ok=True)
    candidate, number = path, 1
    while True:
        try:
            return candidate, candidate.open("xb")
        except FileExistsError:
            number += 1
            candidate = path.with_stem(f"{path.stem}-{number}")


def _register(writer: Writer, topic: str, channel: Channel) -> int:
    message_type = channel.message_type
    package = message_type.__module__.split(".")[0]
    schema = writer.register_schema(f"{package}/msg/{message_type.__name__}", "ros2msg", _schema(message_type).encode())
    return writer.register_channel(topic, "cdr", schema, {"offered_qos_profiles": _describe_qos(channel.offered_qos)})


def _describe_qos(qos: QoSProfile) -> str:
    """With the policies as numbers. rosbag2 expects that of a file that has none of its own metadata."""
    profile: dict[str, Any] = {name: int(getattr(qos, name)) for name in _QOS_POLICIES}
    profile |= {name: {"sec": 0, "nsec": 0} for name in _QOS_DURATIONS}  # 0 is unspecified
    return yaml.safe_dump([profile | {"avoid_ros_namespace_conventions": False}], sort_keys=False)


def _schema(message_type: Any) -> str:
    """A message's ros2msg schema: its fields, then those of every message that it contains."""
    nested: dict[str, str] = {}
    fields = _describe_fields(message_type, nested)
    return fields + "".join(f"{_SCHEMA_SEPARATOR}\nMSG: {name}\n{text}" for name, text in nested.items())


def _describe_fields(message_type: Any, nested: dict[str, str]) -> str:
    """A line for each field. The messages among them, and theirs, are added to `nested`."""
    lines = []
    for field, idl_type in message_type.get_fields_and_field_types().items():
        as_array = re.sub(r"sequence<(.*?)(, \d+)?>", r"\1[]", idl_type)
        element, bracket, length = as_array.partition("[")
        lines.append(f"{_IDL_TO_MSG_TYPES.get(element, element)}{bracket}{length} {field}\n")
        if "/" in element and element not in nested:
            nested[element] = _describe_fields(conversions.message_type(element), nested)
    return "".join(lines)
