"""MAVLink missions as the .cmp file of Blue Robotics' Cockpit, which is JSON. It holds no home position."""

from typing import Any, Literal

from pydantic import BaseModel, Field, FiniteFloat

from auv_core.errors import InputError, error_context
from auv_core.frames import Vec
from auv_core.guidance.route import check_count
from auv_core.io import files
from auv_core.io.documents import parse_json
from auv_core.missions.mavlink.interpreter import mission_from_items
from auv_core.missions.mavlink.items import Command, Frame, Home, MissionItem, check_item_count, item_of
from auv_core.missions.mission import Datum, Mission

_FRAMES = {
    "Absolute (relative to mean sea level)": Frame.GLOBAL_INT,
    "Relative to home": Frame.GLOBAL_RELATIVE_ALT_INT,
    "Relative to terrain": Frame.GLOBAL_TERRAIN_ALT_INT,
}
_UNITS_PER_DEGREE = 1e7  # of a command's own x and y, as in MISSION_ITEM_INT
_MAX_COMMANDS = 1000  # at one waypoint


class _Command(BaseModel):
    type: Literal["MAVLINK_NAV_COMMAND", "MAVLINK_NON_NAV_COMMAND"]  # the first kind is at its waypoint's position
    command: str
    param1: FiniteFloat | None = None
    param2: FiniteFloat | None = None
    param3: FiniteFloat | None = None
    param4: FiniteFloat | None = None
    x: FiniteFloat | None = None
    y: FiniteFloat | None = None
    z: FiniteFloat | None = None

    @property
    def is_at_waypoint(self) -> bool:
        return self.type == "MAVLINK_NAV_COMMAND"


_PLAIN_WAYPOINT = _Command(type="MAVLINK_NAV_COMMAND", command="MAV_CMD_NAV_WAYPOINT")


class _Waypoint(BaseModel):
    coordinates: tuple[FiniteFloat, FiniteFloat]
    altitude: FiniteFloat
    reference: str = Field(alias="altitudeReferenceType")
    commands: list[_Command] = Field(default_factory=list, max_length=_MAX_COMMANDS)  # older files have none


class _Settings(BaseModel):
    cruise_speed: FiniteFloat = Field(alias="defaultCruiseSpeed")


class _File(BaseModel):
    version: int = Field(le=0)
    settings: _Settings
    waypoints: list[Any]  # those of its surveys too; validated one by one, to refuse a long list at the first wrong one


def read(text: str, datum: Datum | None, start: Vec | None) -> Mission:
    file = files.validate(_File, parse_json(text))
    check_count(len(file.waypoints))
    speed = file.settings.cruise_speed
    set_speed = MissionItem("defaultCruiseSpeed", None, Frame.MISSION, Command.DO_CHANGE_SPEED, param2=speed)
    items: list[MissionItem] = []
    for number, data in enumerate(file.waypoints, 1):
        place = f"waypoint {number}"
        with error_context(place):
            items += _items_of(place, files.validate(_Waypoint, data))
        if number == 1 and speed > 0:  # as Cockpit does when it uploads the mission, and so jumps count this item
            items = [*(item for item in items if item.command != Command.DO_CHANGE_SPEED), set_speed]
        check_item_count(len(items))
    numbered = [item._replace(number=number) for number, item in enumerate(items, 1)]
    # Cockpit leaves the first leg to the vehicle's own speed setting. Here the file's speed covers that leg too.
    return mission_from_items([set_speed, *numbered], Home(), "Cockpit mission", datum, start)


def _items_of(place: str, waypoint: _Waypoint) -> list[MissionItem]:
    if waypoint.reference not in _FRAMES:
        raise InputError(f"altitudeReferenceType: should be one of {', '.join(map(repr, _FRAMES))}")
    commands = waypoint.commands or [_PLAIN_WAYPOINT]
    if not any(command.is_at_waypoint for command in commands):
        raise InputError("has no navigation command, so the vehicle would not go there")
    return [_item(place, waypoint, command) for command in commands]


def _item(place: str, waypoint: _Waypoint, command: _Command) -> MissionItem:
    name = command.command.removeprefix("MAV_CMD_")
    if name not in Command.__members__:
        raise InputError(f"{name[: files.MAX_QUOTED_LENGTH]} is not a command that we fly; remove it")
    if command.is_at_waypoint:
        location = [*waypoint.coordinates, waypoint.altitude]
    else:
        location = [(command.x or 0.0) / _UNITS_PER_DEGREE, (command.y or 0.0) / _UNITS_PER_DEGREE, command.z or 0.0]
    values = [command.param1, command.param2, command.param3, command.param4, *location]
    return item_of(place, None, _FRAMES[waypoint.reference], Command[name].value, values)
