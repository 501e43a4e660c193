"""MAVLink missions as QGC WPL 110 text: a title line, then a line for each mission item."""

import math
import re
from itertools import islice

from auv_core.errors import InputError, error_context
from auv_core.frames import Vec
from auv_core.io.tables import lines_of, parse_number
from auv_core.missions.mavlink.interpreter import mission_from_items
from auv_core.missions.mavlink.items import (
    MAX_ITEMS,
    SEA_LEVEL_FRAMES,
    Home,
    MissionItem,
    check_item_count,
    home_at,
    item_of,
)
from auv_core.missions.mission import Datum, Mission

_COLUMNS = 12  # index, current, frame, command, four parameters, latitude, longitude, altitude and autocontinue
_TITLE = re.compile(r'^[ \t",;]*QGC\W+WPL\b\W*(?P<version>\d*)', re.IGNORECASE | re.MULTILINE)
_TITLE_SEARCH_LENGTH = 10_000  # characters; room for any notes above the title
_PADDING = ',;\t" '  # that a spreadsheet puts around a row's values


def is_wpl(text: str) -> bool:
    return bool(_TITLE.search(text[:_TITLE_SEARCH_LENGTH]))


def read(text: str, datum: Datum | None, start: Vec | None) -> Mission:
    lines = ((number, line.strip(_PADDING)) for number, line in enumerate(lines_of(text), 1))
    filled = ((number, line) for number, line in lines if line.strip() and not line.startswith("#"))
    title = next(filter(None, (_TITLE.match(line) for _, line in filled)), None)
    if title is None or title["version"] != "110":
        raise InputError("is not version 110 of QGC WPL, which is the only one that we read")
    rows = list(islice(filled, MAX_ITEMS + 1))
    check_item_count(len(rows))
    items = [_parse_item(f"line {number}", line) for number, line in rows]

    home, ignored = Home(), []
    if items and items[0].number == 0:  # ArduPilot keeps its home there, and never flies to it
        first = items.pop(0)
        home = home_at(first.latitude, first.longitude, first.altitude if first.frame in SEA_LEVEL_FRAMES else math.nan)
        ignored.append(f"{first.place}: the home position")
    mission = mission_from_items(items, home, "QGC WPL 110", datum, start)
    return mission._replace(ignored=[*ignored, *mission.ignored])


def _parse_item(place: str, line: str) -> MissionItem:
    with error_context(place):
        number, _current, frame, command, *values, _autocontinue = _parse_line(line)
        if not all(value.is_integer() for value in (number, frame, command)):
            raise InputError("its number, frame and command should be whole numbers")
    return item_of(place, int(number), int(frame), int(command), values)


def _parse_line(line: str) -> list[float]:
    """The format separates values with tabs, but a file that has been edited or through a spreadsheet may not."""
    line = line.partition("# ")[0].replace('"', "").strip()
    words = line.split()
    separator = ";" if ";" in line else ","
    cells = words if len(words) == _COLUMNS else [cell.strip() for cell in line.split(separator)]
    if len(cells) != _COLUMNS:
        raise InputError(f"should have {_COLUMNS} values, and has {max(len(cells), len(words))}")
    return [math.nan if cell.lower() == "nan" else parse_number(cell.rstrip(",;")) for cell in cells]
