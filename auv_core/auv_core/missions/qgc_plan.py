"""MAVLink missions as QGroundControl's .plan file, which is JSON."""

import json
import math
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, Field

from auv_core.errors import InputError
from auv_core.io import files
from auv_core.missions.mavlink import FENCE_REFUSAL, MissionItem, mission_from_items
from auv_core.missions.mission import Datum, Mission

_PARAM_COUNT = 7  # four parameters, then latitude, longitude and altitude


class _PlanItem(BaseModel):
    """A simple item is one MAVLink command. A complex item, such as a survey, may store its simple items."""

    type: str
    command: int = 0
    frame: int = 0
    params: list[float | None] = []
    coordinate: list[float | None] = []  # older files keep the position apart from `params`
    complex_type: str = Field("", alias="complexItemType")
    transect: "_Transect | None" = Field(None, alias="TransectStyleComplexItem")


class _Transect(BaseModel):
    items: list[_PlanItem] = Field(alias="Items")
    follow_terrain: bool = Field(False, alias="FollowTerrain")


class _PlanMission(BaseModel):
    items: list[_PlanItem]


class _Plan(BaseModel):
    mission: _PlanMission
    fence: dict[str, Any] = Field({}, alias="geoFence")
    rally: dict[str, Any] = Field({}, alias="rallyPoints")


def read(text: str, datum: Datum | None) -> Mission:
    try:
        plan = files.validate(_Plan, json.loads(text))
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError("is nested too deeply to be a plan") from None
    if any(plan.fence.get(shape) for shape in ("circles", "polygons", "polygon")):
        raise InputError(FENCE_REFUSAL)
    ignored = ["the rally points"] if plan.rally.get("points") else []
    return mission_from_items(_flatten(plan.mission.items, "item "), "QGroundControl plan", datum, ignored)


def _flatten(items: list[_PlanItem], place_prefix: str) -> Iterator[MissionItem]:
    for number, item in enumerate(items, 1):
        place = f"{place_prefix}{number}"
        if item.type == "SimpleItem":
            params = [math.nan if value is None else value for value in (*item.params, *item.coordinate)]
            if len(params) != _PARAM_COUNT:
                raise InputError(f"{place}: should have {_PARAM_COUNT} params, and has {len(params)}")
            yield MissionItem(place, item.frame, item.command, *params)
        elif item.transect is None or not item.transect.items:
            name = item.complex_type or item.type
            raise InputError(f"{place}: the {name} stores no waypoints, so it cannot be flown")
        elif item.transect.follow_terrain:
            raise InputError(f"{place}: the {item.complex_type} follows the terrain, which we cannot sense")
        else:
            yield from _flatten(item.transect.items, f"{place}.")
