"""What the writer and the reader of a recording agree on: its format, and the MCAP metadata record that is ours."""

import json
import zlib

FORMAT = "1"
METADATA_NAME = "auv"
_CHECKSUM = "crc32"  # MCAP itself has one for each chunk of messages, but none for a metadata record


def sealed(metadata: dict[str, str]) -> dict[str, str]:
    contents = {key: value for key, value in metadata.items() if key != _CHECKSUM}
    return contents | {_CHECKSUM: f"{zlib.crc32(json.dumps(contents, sort_keys=True).encode()):08x}"}


def is_intact(metadata: dict[str, str]) -> bool:
    """An early recording has no checksum."""
    return _CHECKSUM not in metadata or metadata == sealed(metadata)
