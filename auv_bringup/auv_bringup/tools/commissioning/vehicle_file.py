"""Puts wiring into a vehicle file, and leaves every other character of it as it was.

PyYAML says where each key and value stands, and the new ones are spliced in there. A library that loads a file and
dumps it again can keep its comments, but would reflow its matrices and close up its columns.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from auv_core.errors import InputError, error_context
from auv_core.io import files
from auv_core.vehicle.loading import LINKED_FILE_READERS, SHIPPED, load_vehicle
from auv_core.vehicle.wiring import Connection, Wiring


class _Edit(NamedTuple):
    start: int  # characters into the text
    end: int
    text: str


def choose_target(vehicle: str, out: Path | None) -> Path:
    """Where the wiring of that vehicle is to be written."""
    if out:
        if out.exists() or not out.parent.is_dir():
            raise InputError(f"--out: {out} should be a new file in a folder that exists")
        return out
    path = files.named_file(vehicle, SHIPPED, ".yaml")
    if path.resolve().parent == SHIPPED.resolve():
        raise InputError(f"{vehicle} is shipped with the stack, so --write needs --out FILE, for a copy of your own")
    return path


def write_wiring(vehicle: str, wiring: Wiring, target: Path) -> None:
    """The target is replaced only by a file that has been read back with that wiring."""
    source = files.named_file(vehicle, SHIPPED, ".yaml")
    text = files.read_text(source)
    root = yaml.compose(text, yaml.CBaseLoader)
    edits = _wiring_edits(root, load_vehicle(source).wiring, wiring)
    moves = target.parent.resolve() != source.parent.resolve()
    if moves:
        edits += _absolute_links(root, source.parent)
    newline = "\r\n" if "\r\n" in text else "\n"
    for edit in sorted(edits, reverse=True):
        text = text[: edit.start] + edit.text.replace("\n", newline) + text[edit.end :]

    draft = target.with_name(f"{target.name}.partial")  # beside it, as it may name files that are
    draft.write_bytes(text.encode())
    try:
        with error_context(f"{target} is unchanged, as the wiring does not fit into it"):
            if load_vehicle(draft).wiring != wiring:
                raise InputError("its thrusters share their keys")
    finally:
        draft.unlink()
    files.write_atomically(target.resolve(), text.encode())  # resolved, so that a symbolic link stays one


def _wiring_edits(root: Any, old: Wiring, new: Wiring) -> list[_Edit]:
    entries = _value_of(root, "thrusters") or _value_of(root, "wiring")
    if entries is None:
        return [_new_wiring_list(root, new)]
    edits = []
    for entry, before, after in zip(entries.value, old, new, strict=True):
        added = []
        for key, old_value, new_value in zip(Connection._fields, before, after, strict=True):
            if new_value == old_value:
                continue
            if node := _value_of(entry, key):
                edits.append(_Edit(node.start_mark.index, node.end_mark.index, json.dumps(new_value)))
            else:
                added.append(f"{key}: {json.dumps(new_value)}")
        if added:
            edits.append(_add_pairs(entry, added))
    return edits


def _new_wiring_list(root: Any, wiring: Wiring) -> _Edit:
    entries = [f"{{channel: {channel}, invert: {json.dumps(invert)}}}" for channel, invert in wiring]
    if root.flow_style:
        return _add_pairs(root, [f"wiring: [{', '.join(entries)}]"])
    indent = " " * root.start_mark.column
    lines = ["", f"{indent}wiring:", *(f"{indent}  - {entry}" for entry in entries), ""]
    return _Edit(root.end_mark.index, root.end_mark.index, "\n".join(lines))


def _add_pairs(mapping: Any, pairs: list[str]) -> _Edit:
    """They go before the mapping's first key, which is the one place that every style of mapping has."""
    if not mapping.value:
        return _Edit(mapping.start_mark.index, mapping.end_mark.index, f"{{{', '.join(pairs)}}}")
    first_key = mapping.value[0][0].start_mark
    separator = ", " if mapping.flow_style else "\n" + " " * first_key.column
    return _Edit(first_key.index, first_key.index, "".join(pair + separator for pair in pairs))


def _absolute_links(root: Any, folder: Path) -> list[_Edit]:
    """For a copy in another folder, which must still find the files that the original names."""
    edits = []
    for key in LINKED_FILE_READERS:
        node = _value_of(root, key)
        if isinstance(node, yaml.ScalarNode):
            path = json.dumps(str((folder / node.value).resolve()), ensure_ascii=False)
            edits.append(_Edit(node.start_mark.index, node.end_mark.index, path))
    return edits


def _value_of(mapping: Any, key: str) -> Any:
    """None if it has no such key. Keys are read in any case."""
    return next((value for name, value in mapping.value if name.value.lower() == key), None)
