"""`auv check` for a mission."""

import math
from itertools import pairwise
from pathlib import Path
from typing import Any

from auv_bringup.mission_files import load_flyable_mission
from auv_core.errors import InputError
from auv_core.guidance.route import Waypoint
from auv_core.missions import Datum, Mission, load_mission
from auv_core.vehicle.loading import load_any_vehicle
from auv_core.vehicle.schema import MAX_OCEAN_DEPTH

_MAX_LISTED = 50  # waypoints in the text, which is about a screenful; the data has them all
_TABLE_ROW = "{:>4}{:>11}{:>11}{:>9}{:>7}{:>9}{:>8}{:>7}"


def check_mission(path: Path, vehicle_name: str | None, datum: Datum | None) -> tuple[dict[str, Any], str]:
    if vehicle_name:
        mission = load_flyable_mission(path, load_any_vehicle(vehicle_name), datum)
    else:
        mission = load_mission(path, datum)
        _require_in_the_sea(path, mission)
    waypoints = mission.waypoints
    length = sum(math.dist(first.position, second.position) for first, second in pairwise(waypoints))
    data = {
        "kind": "mission",
        "format": mission.format,
        "waypoints": [list(waypoint.position) for waypoint in waypoints],
        "speeds": [waypoint.speed or None for waypoint in waypoints],
        "headings": [None if math.isnan(waypoint.heading) else waypoint.heading for waypoint in waypoints],
        "free_headings": [waypoint.free_heading for waypoint in waypoints],
        "radii": [waypoint.radius or None for waypoint in waypoints],
        "dwells": [waypoint.dwell for waypoint in waypoints],
        "length": length,
        "datum": list(mission.datum) if mission.datum else None,
        "fence": None if mission.fence is None else mission.fence.wkt,
        "depends_on_start": mission.depends_on_start,
        "ignored": list(mission.ignored),
    }
    return data, _describe(mission, length)


def _require_in_the_sea(path: Path, mission: Mission) -> None:
    for number, waypoint in enumerate(mission.waypoints, 1):
        _, _, z = waypoint.position
        if not -MAX_OCEAN_DEPTH <= z <= 0:
            where = "above the surface" if z > 0 else "deeper than any sea"
            raise InputError(f"{path}: waypoint {number} is {where}, at z = {z:g} m; z is up, 0 at the surface")


def _describe(mission: Mission, length: float) -> str:
    count = len(mission.waypoints)
    depths = [0.0 - waypoint.position[2] for waypoint in mission.waypoints]  # negating 0 would print "-0"
    lines = [
        f"Mission ({mission.format}): {count} waypoints, {length:.1f} m, {min(depths):g} to {max(depths):g} m deep"
    ]
    if mission.datum:
        lines.append(f"Datum: {mission.datum.latitude:.8f}, {mission.datum.longitude:.8f}")
    if mission.fence is not None:
        lines.append("Fence: the file's own binds this mission, and every leg is inside it")
    if mission.depends_on_start:
        lines.append("Start: the first leg depends on where the vehicle is, which 'auv send' fills in")
    lines.append(_TABLE_ROW.format("", "east", "north", "up", "m/s", "yaw deg", "radius", "dwell"))
    lines += [_table_row(number, waypoint) for number, waypoint in enumerate(mission.waypoints[:_MAX_LISTED], 1)]
    if count > _MAX_LISTED:
        lines.append(f"and {count - _MAX_LISTED} more")
    lines += [f"Not flown: {item}" for item in mission.ignored]
    return "\n".join(lines)


def _table_row(number: int, waypoint: Waypoint) -> str:
    def optional(value: float) -> str:
        return f"{value:.3g}" if value else "-"

    coordinates = [f"{coordinate:.2f}" for coordinate in waypoint.position]
    unset = "free" if waypoint.free_heading else "track"
    yaw = unset if math.isnan(waypoint.heading) else f"{math.degrees(waypoint.heading):.0f}"
    return _TABLE_ROW.format(
        number, *coordinates, optional(waypoint.speed), yaw, optional(waypoint.radius), optional(waypoint.dwell)
    )
