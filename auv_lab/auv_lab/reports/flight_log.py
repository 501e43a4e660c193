"""Reads a recording, including one whose recorder was killed or whose bytes are damaged."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from mcap import records
from mcap_ros2.decoder import DecoderFactory

from auv_core.arrays import Array
from auv_core.errors import InputError, error_context
from auv_core.io import files
from auv_core.io.recording import FORMAT, METADATA_NAME
from auv_core.vehicle.snapshot import VehicleSnapshot
from auv_core.vehicle.underwater import Vehicle
from auv_lab.reports.mcap_salvage import Salvage


@dataclass
class _McapContents:
    """Messages stay serialised until they are asked for, because decoding is slow and a report needs few of them."""

    messages: dict[str, list[tuple[float, bytes]]] = field(default_factory=dict)  # By topic.
    decoders: dict[str, Any] = field(default_factory=dict)  # By topic.
    metadata: dict[str, str] = field(default_factory=dict)
    complete: bool = True
    damaged_bytes: int = 0


class FlightLog:
    def __init__(self, vehicle: Vehicle, contents: _McapContents) -> None:
        self.vehicle = vehicle
        self.complete = contents.complete  # False if the recorder was cut off.
        self.damaged_bytes = contents.damaged_bytes
        self.summary: dict[str, Any] = json.loads(contents.metadata.get("summary", "{}"))  # As `auv fly` printed it.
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
            was_ours = contents.damaged_bytes and "/odom" in contents.decoders
            raise InputError(
                "its vehicle's description is damaged" if was_ours else "is not a recording made by our recorder"
            )
        version = contents.metadata.get("format")
        if version != FORMAT:
            raise InputError(f"recording format {version} is unknown; this release reads format {FORMAT}")
        if "/scan" in contents.decoders:
            raise InputError("is a vessel's recording, and the report is for underwater vehicles")
        if "/odom" not in contents.messages:
            raise InputError("is damaged where it names its topics" if contents.damaged_bytes else "holds no odometry")
        with error_context("its vehicle"):
            snapshot = files.validate(VehicleSnapshot, json.loads(contents.metadata["vehicle"]))
            return FlightLog(Vehicle.from_snapshot(snapshot), contents)


def _read_mcap(path: Path) -> _McapContents:
    """The schemas, the channels and the metadata are in a file twice, so that one copy may be lost."""
    try:
        salvage = Salvage(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})") from None
    contents = _McapContents()
    schemas: dict[int, records.Schema] = {}
    channels: dict[int, records.Channel] = {}
    by_channel: dict[int, list[tuple[float, bytes]]] = defaultdict(list)
    for record in salvage:
        if isinstance(record, records.Message):
            by_channel[record.channel_id].append((record.log_time * 1e-9, record.data))
        elif isinstance(record, records.Schema):
            schemas.setdefault(record.id, record)  # The first copy is in a chunk, which has a checksum.
        elif isinstance(record, records.Channel):
            channels.setdefault(record.id, record)
        elif isinstance(record, records.Metadata) and record.name == METADATA_NAME:
            contents.metadata = record.metadata

    decoder_factory = DecoderFactory()
    for channel in channels.values():
        if channel.schema_id in schemas:
            contents.decoders[channel.topic] = decoder_factory.decoder_for(
                channel.message_encoding, schemas[channel.schema_id]
            )
            if channel.id in by_channel:
                contents.messages[channel.topic] = by_channel[channel.id]
    contents.complete, contents.damaged_bytes = salvage.is_complete, salvage.damaged_bytes
    return contents
