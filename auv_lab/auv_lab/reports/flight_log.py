"""Reads a recording into arrays, including one whose recorder was killed."""

import json
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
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


@dataclass
class FlightLog:
    vehicle: Vehicle
    complete: bool  # false if the recorder was cut off
    _raw: dict[str, list[tuple[float, bytes]]]
    _decoders: dict[str, Callable[[bytes], Any]]

    @property
    def topics(self) -> list[str]:
        return list(self._raw)

    def messages(self, topic: str, most: int | None = None) -> Iterator[tuple[float, Any]]:
        """The time of receipt and the message, thinned evenly to about `most`."""
        raw = self._raw.get(topic, [])
        stride = 1 if most is None else max(1, len(raw) // most)
        return ((time, self._decoders[topic](data)) for time, data in raw[::stride])

    def table(self, topic: str, row: Callable[[Any], list[float]], most: int | None = None) -> Array:
        """For each message its header's stamp, then `row` of it."""
        found = [[stamp_of(message), *row(message)] for _, message in self.messages(topic, most)]
        return np.array([each for each in found if len(each) == len(found[-1])], dtype=float)


def stamp_of(message: Any) -> float:
    return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)


def read_log(path: Path) -> FlightLog:
    topics: dict[int, str] = {}
    schemas, decoders, raw, notes = {}, {}, defaultdict(list), {}
    factory, complete = DecoderFactory(), True
    with error_context(path):
        try:
            with path.open("rb") as file:
                for record in StreamReader(file, validate_crcs=True).records:
                    if isinstance(record, records.Message):
                        raw[topics[record.channel_id]].append((record.log_time * 1e-9, record.data))
                    elif isinstance(record, records.Schema):
                        schemas[record.id] = record
                    elif isinstance(record, records.Channel):
                        topics[record.id] = record.topic
                        decoders[record.topic] = factory.decoder_for(
                            record.message_encoding, schemas.get(record.schema_id)
                        )
                    elif isinstance(record, records.Metadata) and record.name == "auv":
                        notes = record.metadata
        except OSError as error:
            raise InputError(f"cannot be read ({error.strerror})") from None
        except (EndOfFile, McapError, ZstdError, struct.error, ValueError):
            complete = False
        if not notes:
            raise InputError("is not a recording made by our recorder")
        if notes.get("format") != FORMAT:
            raise InputError(f"recording format {notes.get('format')} is unknown; this release reads format {FORMAT}")
        if "/scan" in decoders:
            raise InputError("is a vessel's recording, and the report is for underwater vehicles")
        if not raw["/odom"]:
            raise InputError("holds no odometry")
        with error_context("its vehicle"):
            vehicle = Vehicle.from_snapshot(files.validate(VehicleSnapshot, json.loads(notes["vehicle"])))
    return FlightLog(vehicle, complete, dict(raw), decoders)  # type: ignore[arg-type]
