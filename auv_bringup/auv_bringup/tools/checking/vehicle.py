"""`auv check` for an underwater vehicle."""

from typing import Any

from auv_core.control import capabilities
from auv_core.vehicle.underwater import AXES, Vehicle
from auv_core.vehicle.wiring import Wiring

_NOTABLY_WEAKER = 0.9  # the text leaves out an axis that keeps this fraction of its force without a thruster
_TABLE_ROW = "{:8}{:>20}{:>20}"


def check_vehicle(vehicle: Vehicle) -> tuple[dict[str, Any], str]:
    lacking = capabilities.uncontrolled_axes(vehicle)
    rank = len(AXES) - len(lacking)
    axes = capabilities.axis_limits(vehicle)
    trim = capabilities.trim(vehicle)
    losses = capabilities.thruster_losses(vehicle)
    data = {
        "kind": "vehicle",
        "name": vehicle.name,
        "thrusters": vehicle.thrusters,
        "rank": rank,
        "lacking_axes": lacking,
        "axes": axes,
        "trim": trim,
        "without_thruster": losses,
        "cruise_speed": vehicle.cruise_speed,
        "waypoint_radius": vehicle.waypoint_radius,
        "time_scale": vehicle.time_scale,
        "policy_period": vehicle.policy_period,
        "max_depth": vehicle.max_depth,
        "allocation": vehicle.allocation.tolist(),
        "wiring": [connection._asdict() for connection in vehicle.wiring],
    }
    lines = [
        f"Vehicle {vehicle.name}: {vehicle.mass:g} kg, {vehicle.thrusters} thrusters, rated to {vehicle.max_depth:g} m",
        f"It lacks {' and '.join(lacking)}: rank {rank}" if lacking else "It controls all six axes",
        _TABLE_ROW.format("", "N or N m", "m/s or rad/s"),
        *(_describe_axis(name, ranges) for name, ranges in axes.items()),
        _describe_trim(trim),
        _describe_wiring(vehicle.wiring),
        *(_describe_loss(index, loss) for index, loss in enumerate(losses)),
        f"Defaults: cruise {vehicle.cruise_speed:.2f} m/s, waypoint radius {vehicle.waypoint_radius:g} m, "
        f"policy period {vehicle.policy_period:g} s, time scale {vehicle.time_scale:g} s",
    ]
    return data, "\n".join(lines)


def _describe_axis(name: str, ranges: dict[str, list[float]]) -> str:
    force = "{:.1f} to {:.1f}".format(*ranges["force"])
    speed = "{:.2f} to {:.2f}".format(*ranges["speed"])
    return _TABLE_ROW.format(name, force, speed)


def _describe_trim(trim: dict[str, float]) -> str:
    net_buoyancy, rise_speed = trim["net_buoyancy"], trim["rise_speed"]
    return (
        f"Trim: {abs(net_buoyancy):.1f} N {'buoyant' if net_buoyancy >= 0 else 'heavy'}, "
        f"roll {trim['roll_deg']:.1f} and pitch {trim['pitch_deg']:.1f} degrees; "
        f"unpowered it {'rises' if rise_speed >= 0 else 'sinks'} at {abs(rise_speed):.2f} m/s"
    )


def _describe_wiring(wiring: Wiring) -> str:
    channels = [f"{channel}{' (inverted)' if invert else ''}" for channel, invert in wiring]
    return f"Wiring: the thrusters, in order, are on channels {', '.join(channels)}"


def _describe_loss(thruster: int, loss: dict[str, Any]) -> str:
    weaker = [f"{axis} {fraction:.0%}" for axis, fraction in loss["force_kept"].items() if fraction < _NOTABLY_WEAKER]
    effects = []
    if loss["lost_axes"]:
        effects.append(f"loses {' and '.join(loss['lost_axes'])}")
    if weaker:
        effects.append(f"keeps {', '.join(weaker)}")
    return f"Without thruster {thruster}: {'; '.join(effects) or 'little changes'}"
