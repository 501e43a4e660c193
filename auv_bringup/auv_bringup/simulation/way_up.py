"""Simulates on after a mission has been given up, to see whether the vehicle comes to the surface."""

from typing import Any

from auv_bringup.simulation.truth import depth_of, is_afloat
from auv_core.vehicle.base import VehicleBase
from auv_runtime.session import Session

_SLOWEST_ASCENT = 0.25  # of the cruise speed; a vehicle that has lost a thruster, or its depth, may rise this slowly
_ASCENT_MARGIN = 60.0  # s on top, for a response that waits before it surfaces, and for the slow last metre
_FLOATING_TIME = 5.0  # s at the surface, so that a vehicle that only tumbles through it does not count


def wait_until_afloat(session: Session, simulator: Any, vehicle: VehicleBase) -> bool:
    """Returns whether the vehicle came up in the time that its depth allows, and stayed there."""
    depth = max(0.0, depth_of(simulator.world.state[0]))
    deadline = simulator.time + depth / (_SLOWEST_ASCENT * vehicle.cruise_speed) + _ASCENT_MARGIN
    submerged_at = simulator.time

    def has_floated() -> bool:
        nonlocal submerged_at
        if not is_afloat(vehicle, simulator.world.state[0]):
            submerged_at = simulator.time
        return simulator.time - submerged_at >= _FLOATING_TIME

    session.spin(lambda: has_floated() or simulator.time > deadline)
    return has_floated()
