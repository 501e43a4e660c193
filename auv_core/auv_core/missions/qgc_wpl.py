"""MAVLink missions as QGC WPL 110 text: a title line, then a line for each mission item."""

import math
import re

from auv_core.errors import InputError, error_context
from auv_core.guidance.route import MAX_WAYPOINTS, check_count
from auv_core.io.tables import parse_number
from auv_core.missions.mavlink import MAV_CMD_NAV_WAYPOINT, SEA_LEVEL_FRAMES, MissionItem, mission_from_items
from auv_core.missions.mission import Datum, Mission

_COLUMNS = 12  # index, current, frame, command, four parameters, latitude, longitude, altitude and autocontinue
_NO_COMMAND = 0
# A waypoint may come with speed, yaw and delay commands. A longer file is refused without the wait for parsing it.
_MAX_ITEMS = 4 * MAX_WAYPOINTS


def read(text: str, datum: Datum | None) -> Mission:
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1)]
    (_, title), *rows = [(number, line) for number, line in lines if line.strip(",;\t ") and not line.startswith("#")]
    if re.findall(r"\d+", title) != ["110"]:
        raise InputError(f"'{title[:20]}' is not QGC WPL 110")
    if len(rows) > _MAX_ITEMS:
        check_count(len(rows))
    items, ignored = [], []
    for number, line in rows:
        place = f"line {number}"
        with error_context(place):
            index, current, frame, command, *params, _autocontinue = _parse_line(line)
            if any(map(math.isnan, (index, current, frame, command))):
                raise InputError("its number, frame and command cannot be NaN")
        item = MissionItem(place, int(frame), int(command), *params)
        if index == 0 and _is_home(item, is_current=bool(current)):
            ignored.append(f"{place}: the home position")
        else:
            items.append(item)
    return mission_from_items(items, "QGC WPL 110", datum, ignored)


def _parse_line(line: str) -> list[float]:
    """The format separates values with tabs, but a file that has been through a spreadsheet may not."""
    words = line.split()
    separator = ";" if ";" in line else ","
    cells = words if len(words) == _COLUMNS else [cell.strip() for cell in line.split(separator)]
    if len(cells) != _COLUMNS:
        raise InputError(f"should have {_COLUMNS} values, and has {max(len(cells), len(words))}")
    return [math.nan if cell.lower() == "nan" else parse_number(cell.rstrip(",;")) for cell in cells]


def _is_home(first_item: MissionItem, is_current: bool) -> bool:
    """Ground stations write the home position as item 0, but a file from elsewhere may begin with a waypoint."""
    return (
        first_item.frame in SEA_LEVEL_FRAMES
        and first_item.command in (_NO_COMMAND, MAV_CMD_NAV_WAYPOINT)
        and (is_current or first_item.altitude >= 0)
    )
