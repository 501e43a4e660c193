"""Other projects' files that a vehicle file may point to: allocation matrices and thrust curves."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

from auv_core.errors import InputError, error_context
from auv_core.io.documents import find_key
from auv_core.io.files import parse_small_yaml, read_text
from auv_core.io.tables import parse_number, read_matrix, read_table

_TAM_ROWS = ("x", "y", "z", "rx", "ry", "rz")  # the keys under which ros2_control gives the matrix's rows
# The words by which a table may label those rows. K, M and N are Fossen's.
_AXIS_LABELS = (
    ("x", "fx", "surge"),
    ("y", "fy", "sway"),
    ("z", "fz", "heave"),
    ("rx", "mx", "tx", "k", "roll"),
    ("ry", "my", "ty", "m", "pitch"),
    ("rz", "mz", "tz", "n", "yaw"),
)
_AXIS_OF_LABEL = {label: axis for axis, labels in enumerate(_AXIS_LABELS) for label in labels}
_PWM_GROUPING = re.compile(r"(?<=^[12])[,. ](?=\d{3}(?!\d))")  # 1,500 can only be thousands, as a pulse width in µs
_MAX_CURVE_ROWS = 10_000  # five for each microsecond of the widest range of pulse widths
_YAML_SUFFIXES = (".yaml", ".yml", ".json")
_NEWTONS_PER_UNIT = {"n": 1.0, "kgf": 9.80665, "lbf": 4.448222}
_CURVE_KEY_OF_WORD = {"pwm": "pwm", "force": "thrust", "thrust": "thrust", "power": "power"}


def read_allocation(path: Path) -> Any:
    """The thruster allocation matrix (TAM) in UUV Simulator's TAM.yaml, a ROS parameter file or a table.

    Its rows are returned as they were written, to be validated with the rest of the vehicle file.
    """
    with error_context(path):
        text = read_text(path)
        if path.suffix.lower() in _YAML_SUFFIXES or re.search(r"\btam\W?:\s*[-\[{#a-z]", text):
            return _rows_in_yaml(parse_small_yaml(text))
        return _rows_in_table(read_matrix(text))


def _rows_in_yaml(data: Any) -> Any:
    holders = find_key(data, "tam")
    if len(holders) != 1:
        raise InputError(f"should hold one 'tam' entry, and has {len(holders)}")
    matrix = holders[0]["tam"]
    if not isinstance(matrix, dict):
        return matrix
    if missing := [f"'{row}'" for row in _TAM_ROWS if row not in matrix]:
        raise InputError(f"tam lacks the row {', '.join(missing)}")
    return [matrix[row] for row in _TAM_ROWS]


def _rows_in_table(labelled_rows: list[tuple[str, list[float]]]) -> list[list[float]]:
    """Rows that are labelled by axis may come in any order. A row of 0, 1, 2, ... above them numbers the thrusters."""
    axes = [_AXIS_OF_LABEL.get(_first_word(label), -1) for label, _ in labelled_rows]
    rows = [row for _, row in labelled_rows]
    if sorted(axes[-len(_TAM_ROWS) :]) == list(range(len(_TAM_ROWS))):
        rows = [row for _, row in sorted(zip(axes, rows, strict=True))]
    width = len(rows[0])
    if len(rows) == len(_TAM_ROWS) + 1 and rows[0] in (list(range(width)), list(range(1, width + 1))):
        rows = rows[1:]
        if [row[0] for row in rows] == list(range(len(rows))):  # and pandas numbers the rows too
            rows = [row[1:] for row in rows]
    if len(rows) != len(_TAM_ROWS):
        raise InputError(
            f"has {len(rows)} rows of numbers; it should have x, y, z, roll, pitch and yaw, "
            "with a column for each thruster"
        )
    return rows


def read_curve(path: Path) -> dict[str, list[float]]:
    """A `thruster_curve` from a bench table with columns for PWM, force (N, kgf or lbf) and, if measured, power."""
    with error_context(path):
        table = read_table(read_text(path), lambda header: {"pwm", "thrust"} <= set(_curve_columns(header)))
        if table is None:
            raise InputError("has no header row with a PWM column and a force column")
        header, rows = table.header, list(islice(table.rows, _MAX_CURVE_ROWS + 1))
        if len(rows) > _MAX_CURVE_ROWS:
            raise InputError(f"has more than the limit of {_MAX_CURVE_ROWS} rows")
        columns = _curve_columns(header)
        to_newtons = _newtons_per_unit(header[columns["thrust"]])
        points = []
        for line_number, row in rows:
            with error_context(f"line {line_number}"):
                if len(row) < len(header) or any(row[len(header) :]):
                    raise InputError(f"has {len(row)} values under {len(header)} columns")
                cells = {key: row[index] for key, index in columns.items()}
                cells["pwm"] = _PWM_GROUPING.sub("", cells["pwm"])
                points.append({key: parse_number(cell) for key, cell in cells.items()})
        points.sort(key=lambda point: point["pwm"])
        curve = {key: [point[key] for point in points] for key in columns}
        return curve | {"thrust": [force * to_newtons for force in curve["thrust"]]}


def _curve_columns(header: list[str]) -> dict[str, int]:
    """The index of each column that a curve uses, going by the first word of its heading."""
    first_words = [_first_word(cell) for cell in header]
    return {_CURVE_KEY_OF_WORD[word]: index for index, word in enumerate(first_words) if word in _CURVE_KEY_OF_WORD}


def _first_word(cell: str) -> str:
    return re.split(r"[^a-z]", cell.lower())[0]


def _newtons_per_unit(heading: str) -> float:
    unit = re.sub(r"force|thrust|[^a-z]", "", heading.lower())
    if unit not in _NEWTONS_PER_UNIT:
        raise InputError(f"column '{heading}' should name its unit: N, kgf or lbf")
    return _NEWTONS_PER_UNIT[unit]
