"""`auv check`: what was understood of a mission, a vehicle or a policy."""

import math
from itertools import pairwise
from pathlib import Path
from typing import Any

from auv_core.control import capabilities
from auv_core.errors import InputError, error_context
from auv_core.guidance.geofence import Geofence
from auv_core.io import files
from auv_core.missions import Datum, Mission, load_mission
from auv_core.surface.vessel import RUDDER_UNIT, Vessel
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.loading import SHIPPED, load_any_vehicle
from auv_core.vehicle.underwater import Vehicle, require_underwater

EXAMPLES = Path(__file__).parents[1] / "examples"


def example(vehicle: VehicleBase) -> Path:
    return EXAMPLES / ("survey.yaml" if vehicle.length_scale >= 1.0 else "harbour.csv")


def flyable_mission(path: Path, vehicle: VehicleBase, datum: Datum | None = None) -> Mission:
    mission = load_mission(path, datum)
    with error_context(path):
        Geofence(vehicle).check(mission.waypoints)
    return mission


def check(name: str, vehicle: str | None, datum: Datum | None) -> tuple[dict[str, Any], str]:
    """The findings, as data and as text. With a `vehicle`, a mission or policy must suit it."""
    path = Path(name).expanduser()
    if path.suffix.lower() == ".onnx":
        return _policy(path, vehicle)
    if (SHIPPED / f"{name}.yaml").exists() or _is_vehicle(path):
        loaded = load_any_vehicle(name)
        return _vessel(loaded) if isinstance(loaded, Vessel) else _vehicle(require_underwater(loaded))
    return _mission(path, vehicle, datum)


def _is_vehicle(path: Path) -> bool:
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        return False
    with error_context(path):
        text = files.read_text(path).lower()
        keys = {line.partition(":")[0].strip('" ') for line in text.splitlines()[:500]}
        if ("tam" in keys and "mass" not in keys | {"format"}) or "ros__parameters" in keys:
            raise InputError("is another stack's configuration; name it in a vehicle file, as 'allocation: FILE'")
    return bool(keys & {"mass", "thrusters", "thruster_model"})


def _mission(path: Path, vehicle: str | None, datum: Datum | None) -> tuple[dict[str, Any], str]:
    if vehicle:
        mission = flyable_mission(path, load_any_vehicle(vehicle), datum)
    else:
        mission = load_mission(path, datum)
        for number, each in enumerate(mission.waypoints, 1):
            if not -12000 <= (z := each.position[2]) <= 0:
                where = "above the surface" if z > 0 else "deeper than any sea"
                raise InputError(f"{path}: waypoint {number} is {where}, at z = {z:g} m; z is up, 0 at the surface")
    points = [each.position for each in mission.waypoints]
    length = sum(math.dist(a, b) for a, b in pairwise(points))
    facts = {
        "kind": "mission",
        "format": mission.format,
        "waypoints": [list(point) for point in points],
        "speeds": [each.speed or None for each in mission.waypoints],
        "headings": [None if math.isnan(each.heading) else each.heading for each in mission.waypoints],
        "radii": [each.radius or None for each in mission.waypoints],
        "dwells": [each.dwell for each in mission.waypoints],
        "length": length,
        "datum": mission.datum and list(mission.datum),
        "ignored": list(mission.ignored),
    }
    depths = [0.0 - point[2] for point in points]
    lines = [
        f"Mission ({mission.format}): {len(points)} waypoints, {length:.1f} m, "
        f"{min(depths):g} to {max(depths):g} m deep"
    ]
    lines += [f"Datum: {mission.datum.latitude:.8f}, {mission.datum.longitude:.8f}"] if mission.datum else []
    lines.append(f"{'':>4}{'east':>11}{'north':>11}{'up':>9}{'m/s':>7}{'yaw deg':>9}{'radius':>8}{'dwell':>7}")
    for number, ((x, y, z), speed, heading, radius, dwell) in enumerate(mission.waypoints[:50], 1):
        yaw = "free" if math.isnan(heading) else f"{math.degrees(heading):.0f}"
        speed_, radius_, dwell_ = (f"{value:.3g}" if value else "-" for value in (speed, radius, dwell))
        lines.append(f"{number:>4}{x:>11.2f}{y:>11.2f}{z:>9.2f}{speed_:>7}{yaw:>9}{radius_:>8}{dwell_:>7}")
    lines += [f"and {len(points) - 50} more"] * (len(points) > 50)
    return facts, "\n".join(lines + [f"Not flown: {each}" for each in mission.ignored])


def _vehicle(vehicle: Vehicle) -> tuple[dict[str, Any], str]:
    axes, trim, losses = capabilities.axes(vehicle), capabilities.trim(vehicle), capabilities.losses(vehicle)
    lacking = capabilities.lacking(vehicle)
    facts = {
        "kind": "vehicle", "name": vehicle.name, "thrusters": vehicle.thrusters, "rank": 6 - len(lacking),
        "lacking_axes": lacking, "axes": axes, "trim": trim, "without_thruster": losses,
        "cruise_speed": vehicle.cruise_speed, "waypoint_radius": vehicle.waypoint_radius,
        "time_scale": vehicle.time_scale, "policy_period": vehicle.policy_period, "max_depth": vehicle.max_depth,
        "allocation": vehicle.allocation.tolist(),
    }  # fmt: skip
    lines = [
        f"Vehicle {vehicle.name}: {vehicle.mass:g} kg, {vehicle.thrusters} thrusters, rated to {vehicle.max_depth:g} m",
        f"It lacks {' and '.join(lacking)}: rank {6 - len(lacking)}" if lacking else "It controls all six axes",
        f"{'':8}{'N or N m':>20}{'m/s or rad/s':>20}",
    ]
    for name, axis in axes.items():
        force, speed = (f"{axis[key][0]:.{d}f} to {axis[key][1]:.{d}f}" for key, d in (("force", 1), ("speed", 2)))
        lines.append(f"{name:8}{force:>20}{speed:>20}")
    lines.append(
        f"Trim: {abs(trim['net_buoyancy']):.1f} N {'buoyant' if trim['net_buoyancy'] >= 0 else 'heavy'}, roll "
        f"{trim['roll_deg']:.1f} and pitch {trim['pitch_deg']:.1f} degrees; unpowered it "
        f"{'rises' if trim['rise_speed'] >= 0 else 'sinks'} at {abs(trim['rise_speed']):.2f} m/s"
    )
    for index, loss in enumerate(losses):
        weaker = [f"{name} {share:.0%}" for name, share in loss["force_kept"].items() if share < 0.9]
        parts = [f"loses {' and '.join(loss['lost_axes'])}"] * bool(loss["lost_axes"])
        parts += [f"keeps {', '.join(weaker)}"] * bool(weaker)
        lines.append(f"Without thruster {index}: {'; '.join(parts) or 'little changes'}")
    lines.append(
        f"Defaults: cruise {vehicle.cruise_speed:.2f} m/s, waypoint radius {vehicle.waypoint_radius:g} m, "
        f"policy period {vehicle.policy_period:g} s, time scale {vehicle.time_scale:g} s"
    )
    return facts, "\n".join(lines)


def _vessel(vessel: Vessel) -> tuple[dict[str, Any], str]:
    facts = {name: getattr(vessel, name) for name in ("name", "mass", "turn_rate", "radius", "rays", "range")}
    text = (
        f"Vessel {vessel.name}: {vessel.mass:g} kg, a disc of radius {vessel.radius:g} m, {vessel.rays} rays of "
        f"{vessel.range:g} m\nFull thrust gives {vessel.max_thrust / vessel.mass:.3g} m/s^2, and full rudder "
        f"{vessel.turn_rate * RUDDER_UNIT:.3g} rad/s^2"
    )
    return {"kind": "vessel", "max_thrust": float(vessel.max_thrust), **facts}, text


def _policy(path: Path, vehicle: str | None) -> tuple[dict[str, Any], str]:
    from auv_sac_controller.factory import make_policy_law
    from auv_sac_controller.policy import Policy

    policy = Policy(path)
    metadata = policy.metadata
    if vehicle:
        make_policy_law(load_any_vehicle(vehicle), policy)
    run = ", ".join(f"{key} {value}" for key, value in metadata.training.items() if not isinstance(value, dict))
    lines = [
        f"Policy for {metadata.vehicle}: {len(metadata.fingerprint.limits)} thrusters, "
        f"deciding every {metadata.period:g} s",
        f"Features: {', '.join(metadata.features)}",
        f"Training: {run or 'not recorded'}",
    ]
    return {"kind": "policy", **metadata.model_dump(mode="json", exclude={"probes", "answers"})}, "\n".join(
        lines + [f"It fits {vehicle}"] * bool(vehicle)
    )
