"""Other projects' files that a vehicle file may point to: allocation matrices and thrust curves."""

import re
from pathlib import Path
from typing import Any

from auv_core.errors import InputError, error_context
from auv_core.io.files import parse_yaml, read_text
from auv_core.io.tables import parse_number, read_table

_AXES = ("x", "y", "z", "rx", "ry", "rz")
_NEWTONS = {"n": 1.0, "kgf": 9.80665, "lbf": 4.448222}


def read_allocation(path: Path) -> Any:
    """The rows of `tam` in UUV Simulator's TAM.yaml or in a ros2_control parameter file."""
    with error_context(path):
        found = _find_tam(parse_yaml(read_text(path)), depth=4)
        if len(found) != 1:
            raise InputError(f"should hold one 'tam' entry, and has {len(found)}")
        if not isinstance(found[0], dict):
            return found[0]
        if missing := [axis for axis in _AXES if axis not in found[0]]:
            raise InputError(f"tam lacks the row '{missing[0]}'")
        return [found[0][axis] for axis in _AXES]


def _find_tam(data: Any, depth: int) -> list[Any]:
    if not isinstance(data, dict) or depth == 0:
        return []
    if "tam" in data:
        return [data["tam"]]
    return [tam for value in data.values() for tam in _find_tam(value, depth - 1)]


def read_curve(path: Path) -> dict[str, list[float]]:
    """A bench table with columns for PWM, force (N, kgf or lbf) and, if measured, power."""
    with error_context(path):
        table = read_table(read_text(path), lambda header: {"pwm", "thrust"} <= set(_columns(header)))
        if table is None:
            raise InputError("has no header row with a PWM column and a force column")
        header, rows = table
        columns = _columns(header)
        unit = re.sub(r"force|thrust|[^a-z]", "", header[columns["thrust"]].lower())
        if unit not in _NEWTONS:
            raise InputError(f"column '{header[columns['thrust']]}' should name its unit: N, kgf or lbf")
        points = []
        for line, row in rows:
            with error_context(f"line {line}"):
                if len(row) < len(header) or any(row[len(header) :]):
                    raise InputError(f"has {len(row)} values under {len(header)} columns")
                points.append({name: parse_number(row[index]) for name, index in columns.items()})
        points.sort(key=lambda point: point["pwm"])
        curve = {name: [point[name] for point in points] for name in columns}
        return curve | {"thrust": [force * _NEWTONS[unit] for force in curve["thrust"]]}


def _columns(header: list[str]) -> dict[str, int]:
    names = {"pwm": "pwm", "force": "thrust", "thrust": "thrust", "power": "power"}
    words = [re.split(r"[^a-z]", cell.lower())[0] for cell in header]
    return {names[word]: index for index, word in enumerate(words) if word in names}
