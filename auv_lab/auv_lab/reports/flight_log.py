"""Reads a recording, including one whose recorder was killed."""

import json
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from mcap import records
from mcap.exceptions import EndOfFile, McapError
from mcap.stream_reader import StreamReader
from mcap_ros2.decoder import DecoderFactory
from zstandard import ZstdError

from auv_core.arrays import Array
from auv_core.errors import InputError, error_context
from auv_core.io import files
from auv_core.vehicle.snapshot import VehicleSnapshot
from auv_core.vehicle.underwater import Vehicle

FORMAT = "1"
_METADATA_NAME = "auv"  # Of the MCAP metadata record that holds the format and the vehicle.


@dataclass
class _McapContents:
    """Messages stay serialised until they are asked for, because decoding is slow and a report needs few of them."""

    messages: dict[str, list[tuple[float, bytes]]] = field(default_factory=lambda: defaultdict(list))  # By topic.
    decoders: dict[str, Any] = field(default_factory=dict)  # By topic.
    metadata: dict[str, str] = field(default_factory=dict)
    complete: bool = True


class FlightLog:
    def __init__(self, vehicle: Vehicle, contents: _McapContents) -> None:
        self.vehicle = vehicle
        self.complete = contents.complete  # False if the recorder was cut off.
        self.topics = list(contents.messages)  # Those that have any messages.
        self._contents = contents

    def messages(self, topic: str, thin_to: int | None = None) -> Iterator[tuple[float, Any]]:
        """The time of receipt and the message. They are thinned evenly to about `thin_to`, if that is given."""
        serialised = self._contents.messages.get(topic, [])
        stride = 1 if thin_to is None else max(1, len(serialised) // thin_to)
        return ((time, self._contents.decoders[topic](data)) for time, data in serialised[::stride])

    def table(self, topic: str, columns: Callable[[Any], list[float]], thin_to: int | None = None) -> Array:
        """A row for each message: its header's stamp, then `columns` of it.

        A row that is not as long as the last is left out, as that of a malformed command would be.
        """
        rows = [[stamp_of(message), *columns(message)] for _, message in self.messages(topic, thin_to)]
        return np.array([row for row in rows if len(row) == len(rows[-1])], dtype=float)


def stamp_of(message: Any) -> float:
    return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)


def read_log(path: Path) -> FlightLog:
    with error_context(path):
        contents = _read_mcap(path)
        if not contents.metadata:
            raise InputError("is not a recording made by our recorder")
        version = contents.metadata.get("format")
        if version != FORMAT:
            raise InputError(f"recording format {version} is unknown; this release reads format {FORMAT}")
        if "/scan" in contents.decoders:
            raise InputError("is a vessel's recording, and the report is for underwater vehicles")
        if "/odom" not in contents.messages:
            raise InputError("holds no odometry")
        with error_context("its vehicle"):
            snapshot = files.validate(VehicleSnapshot, json.loads(contents.metadata["vehicle"]))
            return FlightLog(Vehicle.from_snapshot(snapshot), contents)


def _read_mcap(path: Path) -> _McapContents:
    """Read record by record from the start, because a file that was cut off has no index."""
    contents = _McapContents()
    decoder_factory = DecoderFactory()
    schemas: dict[int, records.Schema] = {}
    topics: dict[int, str] = {}
    try:
        with path.open("rb") as file:
            for record in StreamReader(file, validate_crcs=True).records:
                if isinstance(record, records.Message):
                    contents.messages[topics[record.channel_id]].append((record.log_time * 1e-9, record.data))
                elif isinstance(record, records.Schema):
                    schemas[record.id] = record
                elif isinstance(record, records.Channel):
                    topics[record.id] = record.topic
                    schema = schemas.get(record.schema_id)
                    contents.decoders[record.topic] = decoder_factory.decoder_for(record.message_encoding, schema)
                elif isinstance(record, records.Metadata) and record.name == _METADATA_NAME:
                    contents.metadata = record.metadata
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})") from None
    except (EndOfFile, McapError, ZstdError, struct.error, ValueError):
        contents.complete = False
    return contents
