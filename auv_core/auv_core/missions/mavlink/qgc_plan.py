"""MAVLink missions as QGroundControl's .plan file, which is JSON."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal

from pydantic import BaseModel, Field, FiniteFloat

from auv_core.errors import InputError, error_context
from auv_core.frames import Vec
from auv_core.io import files
from auv_core.io.documents import parse_json
from auv_core.missions.mavlink.fence import PlanFence, fence_area
from auv_core.missions.mavlink.interpreter import mission_from_items
from auv_core.missions.mavlink.items import MAX_ITEMS, MissionItem, check_item_count, home_at, item_of
from auv_core.missions.mission import Datum, Mission

_PARAM_COUNT = 7  # four parameters, then latitude, longitude and altitude


# Lists of items are validated one by one, so that a long list of wrong ones is refused at the first.
class _Transect(BaseModel):
    items: list[Any] = Field(alias="Items")
    follow_terrain: bool = Field(False, alias="FollowTerrain")


class _PlanItem(BaseModel):
    """A simple item is one MAVLink command. A complex item, such as a survey, may store its simple items."""

    type: Literal["SimpleItem", "ComplexItem"]
    command: int | None = None
    frame: int | None = None
    jump_id: int | None = Field(None, alias="doJumpId")
    params: list[float | None] = Field(default_factory=list, max_length=_PARAM_COUNT)
    coordinate: list[float | None] = Field(default_factory=list, max_length=3)  # older files keep it apart
    complex_type: str = Field("", alias="complexItemType")
    transect: _Transect | None = Field(None, alias="TransectStyleComplexItem")


class _PlanMission(BaseModel):
    items: list[Any]
    home: tuple[FiniteFloat | None, FiniteFloat | None, FiniteFloat | None] = Field(
        (0, 0, 0), alias="plannedHomePosition"
    )


class _Plan(BaseModel):
    mission: _PlanMission
    fence: PlanFence = Field(default_factory=PlanFence, alias="geoFence")
    rally: dict[str, Any] = Field({}, alias="rallyPoints")


def read(text: str, datum: Datum | None, start: Vec | None) -> Mission:
    data = parse_json(text)
    if isinstance(data, dict) and "mission" not in data and "groundStation" in data:
        raise InputError("is QGroundControl's old .mission or .fence file, which we do not read; save it as a .plan")
    plan = files.validate(_Plan, data)
    check_item_count(len(plan.mission.items))
    items = list(islice(_flatten(plan.mission.items), MAX_ITEMS + 1))
    check_item_count(len(items))
    home = home_at(*(math.nan if value is None else value for value in plan.mission.home))
    mission = mission_from_items(items, home, "QGroundControl plan", datum, start)
    ignored = ["the rally points, which ArduSub does not return to"] if plan.rally.get("points") else []
    with error_context("geoFence"):
        fence = fence_area(plan.fence, mission.datum)
    return mission._replace(ignored=[*ignored, *mission.ignored], fence=fence)


def _flatten(entries: list[Any]) -> Iterator[MissionItem]:
    for place, item in _validated(entries, "item "):
        if item.type == "SimpleItem":
            yield _simple_item(place, item)
        elif item.transect is None or not item.transect.items:
            name = item.complex_type or item.type
            raise InputError(f"{place}: the {name} stores no waypoints, so it cannot be flown")
        elif item.transect.follow_terrain:
            raise InputError(f"{place}: the {item.complex_type} follows the terrain, which we cannot sense")
        else:
            yield from (_simple_item(*each) for each in _validated(item.transect.items, f"{place}."))


def _validated(entries: list[Any], place_prefix: str) -> Iterator[tuple[str, _PlanItem]]:
    for number, entry in enumerate(entries, 1):
        place = f"{place_prefix}{number}"
        with error_context(place):
            item = files.validate(_PlanItem, entry)
        yield place, item


def _simple_item(place: str, item: _PlanItem) -> MissionItem:
    values = [*item.params, *item.coordinate]
    if item.command is None or item.frame is None or len(values) != _PARAM_COUNT:
        raise InputError(f"{place}: should have a command, a frame and {_PARAM_COUNT} params")
    return item_of(place, item.jump_id, item.frame, item.command, values)
