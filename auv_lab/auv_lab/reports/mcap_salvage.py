"""Reads every intact record of an MCAP file, also of one that was cut off or has damaged bytes.

It goes from record to record, because a file that was cut off has no index. After one that cannot be read, it searches
for the start of a chunk or of our metadata. So damage costs the chunks that it touches: half a second of flight each.
"""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress

from mcap import records
from mcap.exceptions import EndOfFile, McapError
from mcap.opcode import Opcode
from mcap.stream_reader import MAGIC_SIZE, StreamReader
from mcap.writer import MCAP0_MAGIC
from zstandard import ZstdError

from auv_core.io.recording import METADATA_NAME, is_intact

_HEAD = struct.Struct("<BQ")  # of every record: its opcode and its length
# A chunk names its compression after 36 bytes of length, times, size and checksum.
_LANDMARK = re.compile(rb"\x06.{36}\x04\0\0\0zstd|\x0c.{8}\x03\0\0\0" + METADATA_NAME.encode(), re.DOTALL)
# A damaged size can make the decompressor ask for any amount of memory.
_DAMAGE = (McapError, ZstdError, struct.error, ValueError, OverflowError, MemoryError)


class Salvage:
    """Iterate over it once. `is_complete` and `damaged_bytes` then describe the file."""

    def __init__(self, data: bytes) -> None:
        self.is_complete = False  # its end is there
        self.damaged_bytes = 0  # that were skipped to reach the next intact record
        self._data = data

    def __iter__(self) -> Iterator[records.McapRecord]:
        position = MAGIC_SIZE
        while position < len(self._data) and not self.is_complete:
            try:
                found, position = self._read_at(position)
            except _DAMAGE:
                landmark = _LANDMARK.search(self._data, position + 1)
                if landmark is None:
                    self.is_complete = self._data.endswith(MCAP0_MAGIC, position)
                    self.damaged_bytes += self.is_complete * (len(self._data) - position)
                    return
                self.damaged_bytes += landmark.start() - position
                position = landmark.start()
                continue
            self.is_complete = any(isinstance(record, records.Footer) for record in found)
            yield from found

    def _read_at(self, position: int) -> tuple[list[records.McapRecord], int]:
        """The record that starts there, or those inside it, and where it ends."""
        opcode, length = _HEAD.unpack_from(self._data, position)
        end = position + _HEAD.size + length
        # A damaged length could lead past intact chunks. Only an attachment can rightly have one inside.
        swallows_a_landmark = opcode != Opcode.ATTACHMENT and _LANDMARK.search(self._data, position + 1, end)
        if end > len(self._data) or swallows_a_landmark:
            raise ValueError("the record's length is wrong")
        reader = StreamReader(io.BytesIO(self._data[position:end]), skip_magic=True, validate_crcs=True)
        found: list[records.McapRecord] = []
        with suppress(EndOfFile):
            found.extend(reader.records)
        if not found or any(isinstance(each, records.Metadata) and not is_intact(each.metadata) for each in found):
            raise ValueError("the record is damaged")
        return found, end
