"""MAVLink missions, as QGroundControl's .plan and as QGC WPL 110 text."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from auv_core import frames
from auv_core.errors import InputError, error_context
from auv_core.guidance.route import MAX_WAYPOINTS, Waypoint, check_count
from auv_core.io import files
from auv_core.io.tables import parse_number
from auv_core.missions.mission import Datum, Mission, localise

_WAYPOINT, _LOITER_TIME, _SPLINE, _DELAY, _CONDITION_YAW, _CHANGE_SPEED = 16, 19, 82, 93, 115, 178
_GLOBAL_FRAMES, _SEA_LEVEL_FRAMES, _TERRAIN_FRAMES = (0, 3, 5, 6), (0, 5), (10, 11)
_FENCE_COMMANDS = range(5000, 5005)
_NOT_FLOWN = {
    17: "loiter", 18: "loiter turns", 20: "return to launch", 21: "land", 22: "take off", 177: "jump",
    183: "set servo", 201: "region of interest", 205: "mount control", 206: "camera trigger distance",
    530: "camera mode", 2000: "start images", 2001: "stop images", 2500: "start video", 2501: "stop video",
}  # fmt: skip
_FENCE = "has a fence, which would not be kept; remove it, and set the mission node's fence parameter"


class _Item(NamedTuple):
    place: str
    frame: int
    command: int
    params: list[float]  # the last three are latitude, longitude and altitude; NaN is unset


def read_wpl(text: str, datum: Datum | None) -> Mission:
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1)]
    (_, title), *rows = [(number, line) for number, line in lines if line.strip(",;\t ") and line[0] != "#"]
    if re.findall(r"\d+", title) != ["110"]:
        raise InputError(f"'{title[:20]}' is not QGC WPL 110")
    if len(rows) > 4 * MAX_WAYPOINTS:
        check_count(len(rows))
    items, ignored = [], []
    for number, line in rows:
        cells = line.split() if len(line.split()) == 12 else re.split(r"\s*;\s*" if ";" in line else r"\s*,\s*", line)
        with error_context(f"line {number}"):
            if len(cells) != 12:
                raise InputError(f"should have 12 values, and has {max(len(cells), len(line.split()))}")
            row = [math.nan if cell.lower() == "nan" else parse_number(cell.rstrip(",;")) for cell in cells]
            if math.isnan(sum(row[:4])):
                raise InputError("its number, frame and command cannot be NaN")
        item = _Item(f"line {number}", int(row[2]), int(row[3]), row[4:11])
        # Ground stations write the home position as row 0: from sea level, and current or not under water.
        if (
            row[0] == 0
            and item.frame in _SEA_LEVEL_FRAMES
            and item.command in (0, _WAYPOINT)
            and (row[1] or row[10] >= 0)
        ):
            ignored.append(f"line {number}: the home position")
        else:
            items.append(item)
    return _fly(items, "QGC WPL 110", datum, ignored)


class _Entry(BaseModel):
    type: str
    command: int = 0
    frame: int = 0
    params: list[float | None] = []
    coordinate: list[float | None] = []  # older files keep the position apart
    kind: str = Field("", alias="complexItemType")
    transect: "_Transect | None" = Field(None, alias="TransectStyleComplexItem")


class _Transect(BaseModel):
    items: list[_Entry] = Field(alias="Items")
    follow_terrain: bool = Field(False, alias="FollowTerrain")


class _Items(BaseModel):
    items: list[_Entry]


class _Plan(BaseModel):
    mission: _Items
    fence: dict[str, Any] = Field({}, alias="geoFence")
    rally: dict[str, Any] = Field({}, alias="rallyPoints")


def read_plan(text: str, datum: Datum | None) -> Mission:
    try:
        plan = files.validate(_Plan, json.loads(text))
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError("is nested too deeply to be a plan") from None
    if any(plan.fence.get(shape) for shape in ("circles", "polygons", "polygon")):
        raise InputError(_FENCE)
    ignored = ["the rally points"] if plan.rally.get("points") else []
    return _fly(_flatten(plan.mission.items, "item "), "QGroundControl plan", datum, ignored)


def _flatten(entries: list[_Entry], prefix: str) -> Iterator[_Item]:
    for number, entry in enumerate(entries, 1):
        place = f"{prefix}{number}"
        params = [math.nan if value is None else value for value in (*entry.params, *entry.coordinate)]
        if entry.type == "SimpleItem":
            if len(params) != 7:
                raise InputError(f"{place}: should have 7 params, and has {len(params)}")
            yield _Item(place, entry.frame, entry.command, params)
        elif entry.transect is None or not entry.transect.items:
            raise InputError(f"{place}: the {entry.kind or entry.type} stores no waypoints, so it cannot be flown")
        elif entry.transect.follow_terrain:
            raise InputError(f"{place}: the {entry.kind} follows the terrain, which we cannot sense")
        else:
            yield from _flatten(entry.transect.items, f"{place}.")


def _fly(items: Iterable[_Item], name: str, datum: Datum | None, ignored: list[str]) -> Mission:
    waypoints: list[Waypoint] = []
    speed, heading = 0.0, math.nan
    for place, frame, command, params in items:
        first, second, _, fourth = (0.0 if math.isnan(value) else value for value in params[:4])
        if command in (_WAYPOINT, _SPLINE, _LOITER_TIME):
            with error_context(place):
                position = _position(frame, params, waypoints[-1] if waypoints else None)
            # Ground stations write a yaw of 0 where none was chosen, so north is given as 360.
            yaw = frames.compass_to_enu(math.radians(fourth)) if command == _WAYPOINT and fourth else heading
            waypoints.append(Waypoint(position, speed, yaw, second if command == _WAYPOINT else 0.0, first))
            heading = math.nan
            if command == _SPLINE:
                ignored.append(f"{place}: the spline's curve; its leg is flown straight")
        elif command == _CHANGE_SPEED and first in (0, 1):
            speed = second if second > 0 else 0.0 if second == -2 else speed
        elif command == _CONDITION_YAW and not fourth:
            heading = frames.compass_to_enu(math.radians(first))
        elif command == _DELAY and first >= 0 and waypoints:
            waypoints[-1] = waypoints[-1]._replace(dwell=waypoints[-1].dwell + first)
        elif command in _FENCE_COMMANDS:
            raise InputError(f"{place}: {_FENCE}")
        else:
            ignored.append(
                f"{place}: command {command}" + (f" ({_NOT_FLOWN[command]})" if command in _NOT_FLOWN else "")
            )
    if not math.isnan(heading):
        ignored.append("the last yaw command, which no waypoint follows")
    waypoints, datum = localise(waypoints, datum)
    return Mission(waypoints, name, datum, ignored)


def _position(frame: int, params: list[float], last: Waypoint | None) -> frames.Vec:
    latitude, longitude, altitude = params[4:]
    if frame in _TERRAIN_FRAMES:
        raise InputError("its altitude is relative to the terrain, which we cannot sense")
    if frame not in _GLOBAL_FRAMES:
        raise InputError(f"frame {frame} is not a global frame")
    if math.isnan(altitude):
        raise InputError("has no altitude")
    if (latitude == longitude == 0) or math.isnan(latitude + longitude):  # MAVLink's "where you are"
        if last is None:
            raise InputError("has no latitude and longitude, and no waypoint before it")
        latitude, longitude = last.position[:2]
    return (latitude, longitude, altitude)
