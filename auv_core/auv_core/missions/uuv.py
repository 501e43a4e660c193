"""UUV Simulator's waypoint YAML: in ENU, in NED, or as the bare list, or as Plankton's parameter file."""

import math
from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, Field

from auv_core import frames
from auv_core.errors import InputError, error_context
from auv_core.guidance.route import MAX_WAYPOINTS, Waypoint, check_count
from auv_core.io import files
from auv_core.io.documents import find_key, parse_yaml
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
    waypoints: list[Any]  # validated one by one, so that a long list of wrong ones is refused at the first


def read(text: str, start: frames.Vec | None) -> Mission:
    if text.count("point") > MAX_WAYPOINTS + _COUNT_MARGIN:  # parsing such a file would take seconds
        check_count(text.count("point:") or 1)
    file = files.validate(_File, _as_plain_file(parse_yaml(text)))
    check_count(len(file.waypoints))
    is_ned = file.inertial_frame_id in ("world_ned", "ned")
    waypoints, offsets = [], []
    for number, data in enumerate(file.waypoints, 1):
        with error_context(f"waypoint {number}"):
            entry = files.validate(_Entry, data)
            angle = entry.heading or 0.0
            if abs(angle) > _MAX_HEADING:
                raise InputError(f"the heading should be in radians, and {angle:g} looks like degrees")
        is_fixed = entry.heading is not None if entry.use_fixed_heading is None else entry.use_fixed_heading
        point = frames.vec_at(entry.point, 0)
        heading, offset = (angle, 0.0) if is_fixed else (math.nan, angle)
        if is_ned:
            point, heading, offset = frames.ned_to_enu(point), frames.compass_to_enu(heading), -offset
        waypoints.append(Waypoint(point, entry.speed, heading, entry.radius, entry.dwell))
        offsets.append(offset)
    if any(offsets):
        waypoints = _turned_from_legs(waypoints, offsets, start or (0.0, 0.0, 0.0))
    return Mission(waypoints, f"UUV Simulator YAML, {'NED' if is_ned else 'ENU'}", depends_on_start=bool(offsets[0]))


def _as_plain_file(data: Any) -> Any:
    """Plankton keeps the same keys under `ros__parameters`, and its waypoints in a mapping, in their order."""
    if isinstance(data, list):
        return {"waypoints": data}
    holders = find_key(data, "waypoints")
    if len(holders) != 1:
        return data
    (file,) = holders
    entries = file["waypoints"]
    return file | {"waypoints": list(entries.values())} if isinstance(entries, dict) else file


def _turned_from_legs(waypoints: list[Waypoint], offsets: list[float], start: frames.Vec) -> list[Waypoint]:
    """A heading that is not fixed is added to the direction of the leg. A vertical leg keeps that of the one before."""
    positions = [start, *(waypoint.position for waypoint in waypoints)]
    directions = [_direction(origin, end) for origin, end in pairwise(positions)]
    direction = next((each for each in directions if each is not None), None)  # for vertical legs at the beginning
    if direction is None:
        raise InputError("a heading is added to its leg's direction, and every leg is vertical; set use_fixed_heading")
    turned = []
    for waypoint, offset, leg_direction in zip(waypoints, offsets, directions, strict=True):
        direction = direction if leg_direction is None else leg_direction
        turned.append(waypoint._replace(heading=math.remainder(direction + offset, math.tau)) if offset else waypoint)
    return turned


def _direction(origin: frames.Vec, end: frames.Vec) -> float | None:
    east, north, _ = frames.sub(end, origin)
    return math.atan2(north, east) if east or north else None
