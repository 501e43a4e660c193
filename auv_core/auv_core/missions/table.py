"""Missions as CSV: x, y and z or depth, or latitude, longitude and depth."""

import math
import re
from collections.abc import Callable

from auv_core import frames
from auv_core.errors import InputError
from auv_core.guidance.route import Waypoint, check_count
from auv_core.io.tables import number_parser, read_table
from auv_core.missions.mission import Datum, Mission, localise

_NAMES = {
    **dict.fromkeys(("x", "east", "easting"), "x"),
    **dict.fromkeys(("y", "north", "northing"), "y"),
    **dict.fromkeys(("z", "up"), "z"),
    **dict.fromkeys(("depth", "down"), "depth"),
    **dict.fromkeys(("lat", "latitude"), "latitude"),
    **dict.fromkeys(("lon", "lng", "long", "longitude"), "longitude"),
    **dict.fromkeys(("radius", "tolerance"), "radius"),
    **dict.fromkeys(("dwell", "hold", "wait"), "dwell"),
    **{name: name for name in ("speed", "heading", "yaw")},
}
_LENGTH = {"": 1.0, "m": 1.0, "meters": 1.0, "metres": 1.0, "ft": 0.3048, "feet": 0.3048}
_DEGREES = {"deg": 1.0, "degrees": 1.0, "\N{DEGREE SIGN}": 1.0}
_ANGLE = {**dict.fromkeys(_DEGREES, math.pi / 180), "rad": 1.0, "radians": 1.0}
_UNITS = {
    **dict.fromkeys(("x", "y", "z", "depth", "radius"), _LENGTH),
    **{name: {"": 1.0, **_DEGREES} for name in ("latitude", "longitude")},
    "speed": {"": 1.0, "ms": 1.0, "mps": 1.0, **dict.fromkeys(("kn", "kt", "knots"), 1852 / 3600)},
    "dwell": {"": 1.0, "s": 1.0, "sec": 1.0, "seconds": 1.0, "min": 60.0},
    "heading": _ANGLE,  # clockwise from north
    "yaw": _ANGLE,  # anticlockwise from east
}
_PAIRS = ({"x", "y"}, {"latitude", "longitude"})


def _split(cell: str) -> tuple[str | None, str]:
    """A header cell's column and unit: 'Depth (m)' is depth and m."""
    name, *unit = re.findall(r"[a-z]+|\N{DEGREE SIGN}", cell.lower()) or [""]
    return _NAMES.get(name), "".join(unit)


def _is_header(header: list[str]) -> bool:
    names = {_split(cell)[0] for cell in header}
    whole = not any(re.search(r"[,;\t|]", cell) for cell in header if _split(cell)[0])
    return whole and any(pair <= names for pair in _PAIRS)


def _columns(header: list[str]) -> dict[str, tuple[int, float]]:
    """For each column that we fly, its place and its factor to SI."""
    columns: dict[str, tuple[int, float]] = {}
    for index, cell in enumerate(header):
        name, unit = _split(cell)
        if name in columns:
            raise InputError(f"the columns '{header[columns[name][0]]}' and '{cell}' mean the same; keep one")
        if name is not None:
            if unit not in _UNITS[name]:
                known = ", ".join(f"{name}_{each}" for each in _UNITS[name] if each.isalpha())
                raise InputError(f"column '{cell}': its unit is missing or unknown; name it one of {known}")
            columns[name] = (index, _UNITS[name][unit])
    for either in (("z", "depth"), ("x", "latitude"), ("heading", "yaw")):
        if set(either) <= set(columns):
            raise InputError(f"has both {either[0]} and {either[1]} columns; keep one")
    if not {"z", "depth"} & set(columns):
        raise InputError("has no z (up) or depth (down) column; an altitude above the seabed cannot be flown")
    return columns


def read(text: str, datum: Datum | None) -> Mission:
    table = read_table(text, _is_header)
    if table is None:
        raise InputError("has no header row that names x, y and z (or depth), or latitude, longitude and depth")
    header, rows = table
    check_count(len(rows))
    columns = _columns(header)
    used = {index for index, _ in columns.values()}
    number = number_parser(row[index] for _, row in rows for index in used if index < len(row))
    waypoints = []
    for line, row in rows:
        try:
            if any(row[len(header) :]):
                raise InputError(f"has {len(row)} values under {len(header)} columns")
            waypoints.append(_waypoint(row + [""] * (len(header) - len(row)), columns, number))
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
    ignored = [f"the column '{cell}'" for index, cell in enumerate(header) if cell and index not in used]
    if "latitude" not in columns:
        return Mission(waypoints, "CSV", ignored=ignored)
    waypoints, datum = localise(waypoints, datum)
    return Mission(waypoints, "CSV, geographic", datum, ignored)


def _waypoint(row: list[str], columns: dict[str, tuple[int, float]], number: Callable[[str], float]) -> Waypoint:
    values = {}
    for name, (index, factor) in columns.items():
        if row[index] or name not in ("speed", "radius", "dwell", "heading", "yaw"):
            try:
                values[name] = number(row[index]) * factor
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
    if values.get("depth", 0.0) < 0:
        raise InputError(f"depth: {values['depth']:g} is above the surface; depth is positive down, z positive up")
    first, second = ("x", "y") if "x" in values else ("latitude", "longitude")
    position = (values[first], values[second], values["z"] if "z" in values else 0.0 - values["depth"])
    yaw = frames.compass_to_enu(values["heading"]) if "heading" in values else values.get("yaw", math.nan)
    return Waypoint(position, values.get("speed", 0.0), yaw, values.get("radius", 0.0), values.get("dwell", 0.0))
