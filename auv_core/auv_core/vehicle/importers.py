"""Other projects' files that a vehicle file may point to: allocation matrices and thrust curves."""

import re
from pathlib import Path
from typing import Any

from auv_core.errors import InputError, error_context
from auv_core.io.files import parse_yaml, read_text
from auv_core.io.tables import parse_number, read_table

_TAM_ROWS = ("x", "y", "z", "rx", "ry", "rz")  # the keys under which ros2_control gives the matrix's rows
_TAM_SEARCH_DEPTH = 4  # levels of mappings: a namespace, a node, `ros__parameters` and `tam` itself
_NEWTONS_PER_UNIT = {"n": 1.0, "kgf": 9.80665, "lbf": 4.448222}
_CURVE_KEY_OF_WORD = {"pwm": "pwm", "force": "thrust", "thrust": "thrust", "power": "power"}


def read_allocation(path: Path) -> Any:
    """The thruster allocation matrix (TAM) in UUV Simulator's TAM.yaml or in a ros2_control parameter file.

    Its rows are returned as they were written, to be validated with the rest of the vehicle file.
    """
    with error_context(path):
        matrices = _find_matrices(parse_yaml(read_text(path)), _TAM_SEARCH_DEPTH)
        if len(matrices) != 1:
            raise InputError(f"should hold one 'tam' entry, and has {len(matrices)}")
        (matrix,) = matrices
        if not isinstance(matrix, dict):
            return matrix
        for row in _TAM_ROWS:
            if row not in matrix:
                raise InputError(f"tam lacks the row '{row}'")
        return [matrix[row] for row in _TAM_ROWS]


def _find_matrices(data: Any, depth: int) -> list[Any]:
    if not isinstance(data, dict) or depth == 0:
        return []
    if "tam" in data:
        return [data["tam"]]
    return [matrix for value in data.values() for matrix in _find_matrices(value, depth - 1)]


def read_curve(path: Path) -> dict[str, list[float]]:
    """A `thruster_curve` from a bench table with columns for PWM, force (N, kgf or lbf) and, if measured, power."""
    with error_context(path):
        table = read_table(read_text(path), lambda header: {"pwm", "thrust"} <= set(_curve_columns(header)))
        if table is None:
            raise InputError("has no header row with a PWM column and a force column")
        header, rows = table
        columns = _curve_columns(header)
        to_newtons = _newtons_per_unit(header[columns["thrust"]])
        points = []
        for line_number, row in rows:
            with error_context(f"line {line_number}"):
                if len(row) < len(header) or any(row[len(header) :]):
                    raise InputError(f"has {len(row)} values under {len(header)} columns")
                points.append({key: parse_number(row[index]) for key, index in columns.items()})
        points.sort(key=lambda point: point["pwm"])
        curve = {key: [point[key] for point in points] for key in columns}
        return curve | {"thrust": [force * to_newtons for force in curve["thrust"]]}


def _curve_columns(header: list[str]) -> dict[str, int]:
    """The index of each column that a curve uses, going by the first word of its heading."""
    first_words = [re.split(r"[^a-z]", cell.lower())[0] for cell in header]
    return {_CURVE_KEY_OF_WORD[word]: index for index, word in enumerate(first_words) if word in _CURVE_KEY_OF_WORD}


def _newtons_per_unit(heading: str) -> float:
    unit = re.sub(r"force|thrust|[^a-z]", "", heading.lower())
    if unit not in _NEWTONS_PER_UNIT:
        raise InputError(f"column '{heading}' should name its unit: N, kgf or lbf")
    return _NEWTONS_PER_UNIT[unit]
