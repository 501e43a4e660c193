"""From YAML or JSON text to plain data, within limits that keep a wrong file from filling the memory."""

import json
from collections.abc import Iterator
from typing import Any

import yaml

from auv_core.errors import InputError

MAX_VALUES = 3_000_000  # keys, numbers, lists and mappings; the longest mission has under 30 for each waypoint
_MAX_ENTRIES = 200_000  # in one YAML list or mapping; twice the longest mission, whose own limit is the clearer one
_MAX_DEPTH = 32  # of lists and mappings inside each other; no file of ours needs a quarter of it
_MERGE_KEY = "<<"


def parse_json(text: str) -> Any:
    if sum(text.count(mark) for mark in ",[{") > MAX_VALUES:  # one of these comes before each value
        raise InputError(f"has more than the limit of {MAX_VALUES} values")
    try:
        return json.loads(text, parse_int=float)  # Python refuses to convert a very long integer
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError("is nested too deeply") from None


def parse_yaml(text: str, max_values: int = MAX_VALUES) -> Any:
    """Keys become lower case, and values stay text for pydantic to convert.

    YAML's own rules would read `1e3` as text and `010` as eight.
    """
    try:
        return _Builder(yaml.parse(text, yaml.CBaseLoader), max_values).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        is_tab = error.problem_mark and text.startswith("\t", error.problem_mark.index)
        cause = "it is indented with a tab; use spaces" if is_tab else error.problem
        raise InputError(f"line {line}: not valid YAML ({cause})") from None
    except yaml.YAMLError as error:
        raise InputError(f"not valid YAML ({str(error).splitlines()[0]})") from None


class _Builder:
    """Builds the data from the parser's events, so that it can stop at a limit.

    PyYAML's own loader first composes the whole file, at about 400 bytes a value, and deep nesting overflows its stack.
    """

    def __init__(self, events: Iterator[Any], max_values: int) -> None:
        self._events = events
        self._max_values = max_values
        self._count = 0  # of the values so far; an alias counts as all that it stands for
        self._anchors: dict[str, tuple[Any, int]] = {}  # each one's data, and how many values that has

    def document(self) -> Any:
        roots = (event for event in self._events if isinstance(event, yaml.NodeEvent))
        first = next(roots, None)
        data = self._value(first, depth=0) if first else None
        for number, event in enumerate(roots):
            if number or self._value(event, depth=0):  # a `---` at the end opens an empty document, which is harmless
                raise _error_at(event, "a second document begins; a file holds one")
        return data

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        count_before = self._count
        self._add_to_count(1)
        if isinstance(event, yaml.ScalarEvent):
            value: Any = event.value
        elif depth >= _MAX_DEPTH:
            raise _error_at(event, f"is nested deeper than the limit of {_MAX_DEPTH} levels")
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(entry, depth + 1) for entry in self._entries()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._count - count_before)
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise _error_at(event, f"*{event.anchor} names no anchor that is complete before it")
        value, count = self._anchors[event.anchor]
        self._add_to_count(count)
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self._entries():
            key = self._value(event, depth)
            if not isinstance(key, str):
                raise _error_at(event, "a key should be a word")
            if key.lower() in mapping:
                raise _error_at(event, f"'{key.lower()}' is given twice")
            mapping[key.lower()] = self._value(next(self._events), depth)
            if key == _MERGE_KEY:
                mapping[key] = _merged(mapping[key], event)
        return mapping.pop(_MERGE_KEY, {}) | mapping

    def _entries(self) -> Iterator[Any]:
        """The first event of each entry of the list or mapping that has just begun."""
        for count, event in enumerate(self._events):
            if isinstance(event, yaml.CollectionEndEvent):
                return
            if count == _MAX_ENTRIES:
                raise _error_at(event, f"a list or mapping has more than the limit of {_MAX_ENTRIES} entries")
            yield event

    def _add_to_count(self, count: int) -> None:
        self._count += count
        if self._count > self._max_values:
            raise InputError(f"has more than the limit of {self._max_values} values, counting what its aliases repeat")


def _merged(sources: Any, event: Any) -> dict[str, Any]:
    """What a merge key brings in: one mapping, or a list of them in which the earlier ones win."""
    merged: dict[str, Any] = {}
    for source in reversed(sources) if isinstance(sources, list) else [sources]:
        if not isinstance(source, dict):
            raise _error_at(event, f"{_MERGE_KEY} should name a mapping")
        merged |= source
    return merged


def _error_at(event: Any, cause: str) -> InputError:
    return InputError(f"line {event.start_mark.line + 1}: {cause}")


def find_key(data: Any, key: str, depth: int = 4) -> list[dict[str, Any]]:
    """The mappings that have this key, at the top or as deep as a ROS parameter file puts it.

    The levels are a namespace, a node, `ros__parameters` and the parameters.
    """
    if not isinstance(data, dict) or depth == 0:
        return []
    if key in data:
        return [data]
    return [mapping for value in data.values() for mapping in find_key(value, key, depth - 1)]
