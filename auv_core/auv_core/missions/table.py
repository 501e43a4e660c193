"""Missions as CSV: x, y and z or depth, or latitude, longitude and depth."""

import math
import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from auv_core import frames
from auv_core.errors import InputError
from auv_core.guidance.route import MAX_WAYPOINTS, Waypoint, check_count
from auv_core.io.tables import number_parser, read_table
from auv_core.missions.mission import Datum, Mission, to_local_frame

_FOOT = 0.3048  # m
_KNOT = 1852 / 3600  # m/s

# From each way of writing a unit to its factor. The empty one is for a header cell that names no unit.
_LENGTH_UNITS = {"": 1.0, "m": 1.0, "meters": 1.0, "metres": 1.0, "ft": _FOOT, "feet": _FOOT}
_SPEED_UNITS = {"": 1.0, "ms": 1.0, "mps": 1.0, "kn": _KNOT, "kt": _KNOT, "knots": _KNOT}
_TIME_UNITS = {"": 1.0, "s": 1.0, "sec": 1.0, "seconds": 1.0, "min": 60.0}
_DEGREES = ("deg", "degrees", "\N{DEGREE SIGN}")
_GEOGRAPHIC_UNITS = dict.fromkeys(("", *_DEGREES), 1.0)  # latitude and longitude stay in degrees
_ANGLE_UNITS = dict.fromkeys(_DEGREES, math.pi / 180) | {"rad": 1.0, "radians": 1.0}  # neither is safe to assume


class _Quantity(NamedTuple):
    synonyms: tuple[str, ...]
    units: dict[str, float]
    may_be_blank: bool = False


_QUANTITIES = {
    "x": _Quantity(("east", "easting"), _LENGTH_UNITS),
    "y": _Quantity(("north", "northing"), _LENGTH_UNITS),
    "z": _Quantity(("up",), _LENGTH_UNITS),
    "depth": _Quantity(("down",), _LENGTH_UNITS),
    "latitude": _Quantity(("lat",), _GEOGRAPHIC_UNITS),
    "longitude": _Quantity(("lon", "lng", "long"), _GEOGRAPHIC_UNITS),
    "speed": _Quantity((), _SPEED_UNITS, may_be_blank=True),
    "heading": _Quantity((), _ANGLE_UNITS, may_be_blank=True),  # clockwise from north
    "yaw": _Quantity((), _ANGLE_UNITS, may_be_blank=True),  # anticlockwise from east
    "radius": _Quantity(("tolerance",), _LENGTH_UNITS, may_be_blank=True),
    "dwell": _Quantity(("hold", "wait"), _TIME_UNITS, may_be_blank=True),
}
_NAME_OF_WORD = {word: name for name, quantity in _QUANTITIES.items() for word in (name, *quantity.synonyms)}
_HORIZONTAL_PAIRS = ({"x", "y"}, {"latitude", "longitude"})
_FREE = "free"  # in place of a heading
_SUMMARY_LABELS = {"total", "totals", "grand total", "sum", "average", "mean"}
_CONFLICTING_PAIRS = (("z", "depth"), ("x", "latitude"), ("heading", "yaw"))


class _Column(NamedTuple):
    position: int  # in a row
    factor: float  # from the column's unit to ours


def read(text: str, datum: Datum | None) -> Mission:
    table = read_table(text, _is_header)
    if table is None:
        raise InputError("has no header row that names x, y and z (or depth), or latitude, longitude and depth")
    header, rows = table.header, list(islice(table.rows, MAX_WAYPOINTS + 1))
    check_count(len(rows))
    columns = _find_columns(header)
    used = {column.position for column in columns.values()}
    parse = number_parser(row[position] for _, row in rows for position in used if position < len(row))
    heading_column = columns.get("heading") or columns.get("yaw")
    waypoints = []
    for line_number, row in rows:
        try:  # `error_context` would be slow on a long mission
            if any(row[len(header) :]):
                raise InputError(f"has {len(row)} values under {len(header)} columns")
            if row[0].lower().rstrip(":") in _SUMMARY_LABELS:
                raise InputError(f"is a spreadsheet's '{row[0]}' row, and not a waypoint; remove it")
            padded = row + [""] * (len(header) - len(row))
            is_free = heading_column is not None and padded[heading_column.position].lower() == _FREE
            if heading_column and is_free:
                padded[heading_column.position] = ""
            waypoints.append(_waypoint(_parse_row(padded, columns, parse), is_free))
        except InputError as error:
            raise InputError(f"line {line_number}: {error}") from None
    ignored = [f"the column '{cell}'" for position, cell in enumerate(header) if cell and position not in used]
    if "latitude" not in columns:
        return Mission(waypoints, "CSV", ignored=ignored)
    waypoints, datum = to_local_frame(waypoints, datum)
    return Mission(waypoints, "CSV, geographic", datum, ignored)


def _name_and_unit(cell: str) -> tuple[str | None, str]:
    """The header cell 'Depth (m)' gives depth and m. The name is None for a column that we do not fly."""
    first_word, *unit = re.findall(r"[a-z]+|\N{DEGREE SIGN}", cell.lower()) or [""]
    return _NAME_OF_WORD.get(first_word), "".join(unit)


def _is_header(cells: list[str]) -> bool:
    names = set()
    for cell in cells:
        name, _ = _name_and_unit(cell)
        if name and re.search(r"[,;\t|]", cell):  # the line was split at the wrong separator
            return False
        names.add(name)
    return any(pair <= names for pair in _HORIZONTAL_PAIRS)


def _find_columns(header: list[str]) -> dict[str, _Column]:
    columns: dict[str, _Column] = {}
    for position, cell in enumerate(header):
        name, unit = _name_and_unit(cell)
        if name is None:
            continue
        if name in columns:
            raise InputError(f"the columns '{header[columns[name].position]}' and '{cell}' mean the same; keep one")
        units = _QUANTITIES[name].units
        if unit not in units:
            choices = ", ".join(f"{name}_{known}" for known in units if known.isalpha())
            raise InputError(f"column '{cell}': its unit is missing or unknown; name it one of {choices}")
        columns[name] = _Column(position, units[unit])
    for first, second in _CONFLICTING_PAIRS:
        if first in columns and second in columns:
            raise InputError(f"has both {first} and {second} columns; keep one")
    if "z" not in columns and "depth" not in columns:
        raise InputError("has no z (up) or depth (down) column; an altitude above the seabed cannot be flown")
    return columns


def _parse_row(row: list[str], columns: dict[str, _Column], parse: Callable[[str], float]) -> dict[str, float]:
    values = {}
    for name, (position, factor) in columns.items():
        if row[position] or not _QUANTITIES[name].may_be_blank:
            try:
                values[name] = parse(row[position]) * factor
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
    return values


def _waypoint(values: dict[str, float], free_heading: bool) -> Waypoint:
    if values.get("depth", 0.0) < 0:
        raise InputError(f"depth: {values['depth']:g} is above the surface; depth is positive down, z positive up")
    z = values["z"] if "z" in values else 0.0 - values["depth"]  # negating a depth of 0 would give -0.0
    position = (values["x"], values["y"], z) if "x" in values else (values["latitude"], values["longitude"], z)
    yaw = frames.compass_to_enu(values["heading"]) if "heading" in values else values.get("yaw", math.nan)
    speed, radius, dwell = (values.get(name, 0.0) for name in ("speed", "radius", "dwell"))
    return Waypoint(position, speed, yaw, radius, dwell, free_heading)
