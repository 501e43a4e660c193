"""UUV Simulator's waypoint YAML: in ENU, in NED, or as the bare list."""

import math
from typing import Annotated, Literal

from pydantic import AliasChoices, BeforeValidator, Field

from auv_core import frames
from auv_core.errors import InputError
from auv_core.guidance.route import MAX_WAYPOINTS, Waypoint, check_count
from auv_core.io import files
from auv_core.missions.mission import Mission

_MAX_HEADING = 2 * math.pi + 0.01  # rad; a full turn, with room for rounding it up
_COUNT_MARGIN = 1000  # times that the word "point" may appear besides once for each waypoint, as in comments


class _Entry(files.StrictModel):
    point: list[float] = Field(min_length=3, max_length=3)
    speed: float = Field(0.0, validation_alias=AliasChoices("max_forward_speed", "speed"))
    heading: float | None = None
    use_fixed_heading: bool | None = None
    radius: float = Field(0.0, validation_alias=AliasChoices("radius_acceptance", "radius"))
    dwell: float = 0.0


class _File(files.StrictModel):
    inertial_frame_id: Annotated[
        Literal["world", "world_ned", "odom", "map", "enu", "ned"], BeforeValidator(lambda name: str(name).lower())
    ] = "world"
    waypoints: list[_Entry]


def read(text: str) -> Mission:
    if text.count("point") > MAX_WAYPOINTS + _COUNT_MARGIN:  # parsing such a file would take seconds
        check_count(text.count("point:"))
    data = files.parse_yaml(text)
    file = files.validate(_File, {"waypoints": data} if isinstance(data, list) else data)
    is_ned = file.inertial_frame_id in ("world_ned", "ned")
    waypoints, ignored = [], []
    for number, entry in enumerate(file.waypoints, 1):
        point = frames.vec_at(entry.point, 0)
        heading = _fixed_heading(entry)
        if abs(heading) > _MAX_HEADING:
            raise InputError(f"waypoint {number}: the heading should be in radians, and {heading:g} looks like degrees")
        if entry.heading and math.isnan(heading):
            ignored.append(f"waypoint {number}: its heading, as use_fixed_heading is false")
        if is_ned:
            point, heading = frames.ned_to_enu(point), frames.compass_to_enu(heading)
        waypoints.append(Waypoint(point, entry.speed, heading, entry.radius, entry.dwell))
    return Mission(waypoints, f"UUV Simulator YAML, {'NED' if is_ned else 'ENU'}", ignored=ignored)


def _fixed_heading(entry: _Entry) -> float:
    """NaN if the heading is left free. A heading that is given is used unless `use_fixed_heading` is false."""
    is_fixed = entry.heading is not None if entry.use_fixed_heading is None else entry.use_fixed_heading
    return (entry.heading or 0.0) if is_fixed else math.nan
