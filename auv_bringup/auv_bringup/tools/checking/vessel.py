"""`auv check` for a surface vessel."""

from typing import Any

from auv_core.surface.vessel import RUDDER_UNIT, Vessel


def check_vessel(vessel: Vessel) -> tuple[dict[str, Any], str]:
    data = {
        "kind": "vessel",
        "max_thrust": float(vessel.max_thrust),
        "name": vessel.name,
        "mass": vessel.mass,
        "turn_rate": vessel.turn_rate,
        "radius": vessel.radius,
        "rays": vessel.rays,
        "range": vessel.range,
    }
    text = (
        f"Vessel {vessel.name}: {vessel.mass:g} kg, a disc of radius {vessel.radius:g} m, "
        f"{vessel.rays} rays of {vessel.range:g} m\n"
        f"Full thrust gives {vessel.max_thrust / vessel.mass:.3g} m/s^2, "
        f"and full rudder {vessel.turn_rate * RUDDER_UNIT:.3g} rad/s^2"
    )
    return data, text
