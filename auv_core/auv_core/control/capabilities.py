"""What a vehicle can do, as our allocator would do it."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from auv_core.arrays import Array
from auv_core.control.allocation import Allocator
from auv_core.vehicle.underwater import AXES, Vehicle


def lacking(vehicle: Vehicle, disabled: Collection[int] = ()) -> list[str]:
    return [AXES[axis] for axis in Allocator(vehicle, disabled).lacking]


def _reach(vehicle: Vehicle, disabled: Collection[int] = ()) -> Array:
    """For each axis, the least and the most that can be had with the other controlled axes at zero."""
    controlled = [axis for axis in range(6) if AXES[axis] not in lacking(vehicle, disabled)]
    allocator, reach = Allocator(vehicle, disabled, rows=controlled), np.zeros((6, 2))
    for axis in controlled:
        for side, sign in enumerate((-1, 1)):
            wanted = np.outer(sign * np.linspace(0, 1.3, 261), np.eye(6)[axis] * vehicle.authority)
            short = np.abs(allocator.shortfall(wanted, allocator.allocate(wanted)))
            met = (short <= 2e-3 * vehicle.authority)[:, controlled].all(1)
            reach[axis, side] = wanted[met, axis][-1]
    return reach


def axes(vehicle: Vehicle) -> dict[str, dict[str, list[float]]]:
    """Each axis's range of force or torque, and of the speed at which drag would balance it."""
    force = _reach(vehicle)
    speed = np.column_stack([-vehicle.terminal_speed(-force[:, 0]), vehicle.terminal_speed(force[:, 1])])
    return {
        name: {"force": (force[i] + 0.0).tolist(), "speed": (speed[i] + 0.0).tolist()} for i, name in enumerate(AXES)
    }


def trim(vehicle: Vehicle) -> dict[str, float]:
    """How it lies and moves under water with no power."""
    excess = vehicle.buoyancy - vehicle.weight
    x, y, z = vehicle.center_of_buoyancy - vehicle.center_of_mass
    return {
        "net_buoyancy": excess,
        "roll_deg": math.degrees(math.atan2(y, z)),
        "pitch_deg": math.degrees(math.atan2(-x, math.hypot(y, z))) + 0.0,
        "rise_speed": math.copysign(vehicle.terminal_speed(np.full(6, abs(excess)))[2], excess),
    }


def losses(vehicle: Vehicle) -> list[dict[str, Any]]:
    """For each thruster: the axes lost with it, and the share of force kept on the others."""
    whole, already = np.ptp(_reach(vehicle), axis=1), lacking(vehicle)
    found = []
    for index in range(vehicle.thrusters):
        left, gone = np.ptp(_reach(vehicle, [index]), axis=1), lacking(vehicle, [index])
        kept = {
            name: min(1.0, float(left[i] / whole[i])) for i, name in enumerate(AXES) if whole[i] and name not in gone
        }
        found.append({"lost_axes": [name for name in gone if name not in already], "force_kept": kept})
    return found
