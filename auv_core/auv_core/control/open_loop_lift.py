"""The last way up for a heavy vehicle: a gentle, steady lift along its own up axis, with no torque.

It needs no odometry and no controller. Only buoyancy keeps that axis pointing up, so a vehicle that does not right
itself gets none, and nor does one whose remaining thrusters would tip it.
"""

import math
from functools import lru_cache

import numpy as np

from auv_core.control.allocation import Allocator
from auv_core.guidance.surfacing.lift import WEIGHT_MARGIN
from auv_core.vehicle.underwater import AXES, Vehicle

_MAX_THRUST = 0.5  # of each thruster's limit, as nothing is there to correct what it does
_MAX_TILT = math.radians(20)  # that the vehicle's trim, or the torque that comes with the lift, may give it
_LEAST_DELIVERED = 0.5  # of the lift that was asked for
_MAX_NET_WEIGHT = 0.1  # of the weight; a vehicle that seems heavier is in a down-current, or has little drag
_HEAVE, _ROLL, _PITCH = (AXES.index(axis) for axis in ("heave", "roll", "pitch"))


class OpenLoopLift:
    """Each method gives a thrust for each thruster, or None if there is no safe one."""

    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle = vehicle

    def blind(self, unusable: frozenset[int], thrust_limit: float) -> tuple[float, ...] | None:
        """For a vehicle that is heavy by its file. One that rises by itself is left to do so."""
        vehicle = self._vehicle
        net_weight = vehicle.weight - vehicle.buoyancy
        if net_weight < 0:
            return None
        return _thrust_for(vehicle, net_weight + WEIGHT_MARGIN * vehicle.weight, unusable, thrust_limit)

    def opposite(self, sink_rate: float, unusable: frozenset[int], thrust_limit: float) -> tuple[float, ...] | None:
        """For a vehicle whose vertical thrusters are reversed. `sink_rate` is its m/s with no thrust."""
        vehicle = self._vehicle
        drag = (vehicle.linear_damping[_HEAVE] + vehicle.quadratic_damping[_HEAVE] * sink_rate) * sink_rate
        net_weight = min(float(drag), _MAX_NET_WEIGHT * vehicle.weight)
        return _thrust_for(vehicle, -(net_weight + WEIGHT_MARGIN * vehicle.weight), unusable, thrust_limit)


@lru_cache(maxsize=1)  # it is asked for with every command, and seldom changes
def _thrust_for(
    vehicle: Vehicle, force: float, unusable: frozenset[int], thrust_limit: float
) -> tuple[float, ...] | None:
    forward, left, height = vehicle.center_of_buoyancy - vehicle.center_of_mass
    if math.hypot(forward, left) >= height * math.tan(_MAX_TILT):
        return None
    allocator = Allocator(vehicle, unusable, min(thrust_limit, _MAX_THRUST))
    demand = np.zeros((1, len(AXES)))
    demand[0, _HEAVE] = force
    thrust = allocator.allocate(demand)[0]
    wrench = allocator.matrix @ thrust
    would_tip = math.hypot(wrench[_ROLL], wrench[_PITCH]) > vehicle.buoyancy * height * math.sin(_MAX_TILT)
    if would_tip or wrench[_HEAVE] / force < _LEAST_DELIVERED:
        return None
    return tuple(thrust.tolist())
