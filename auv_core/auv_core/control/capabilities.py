"""What a vehicle can do under the stack's allocator, as `auv check` reports it."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from auv_core.arrays import Array
from auv_core.control.allocation import Allocator
from auv_core.vehicle.underwater import AXES, Vehicle

# The demands that are tried on each axis, as fractions of its authority, in steps of 0.005. They go beyond 1 because
# the authority averages a thruster's forward and reverse limits.
_TRIAL_DEMANDS = np.linspace(0, 1.3, 261)
_SHORTFALL_TOLERANCE = 2e-3  # of an axis's authority; less than half a step between trials

_HEAVE = AXES.index("heave")


def uncontrolled_axes(vehicle: Vehicle, disabled: Collection[int] = ()) -> list[str]:
    """The names of the axes that cannot be controlled."""
    return [AXES[axis] for axis in Allocator(vehicle, disabled).uncontrolled_axes]


def axis_limits(vehicle: Vehicle) -> dict[str, dict[str, list[float]]]:
    """Each axis's range of force or torque, and of the speed at which drag would balance it."""
    least, most = _wrench_limits(vehicle)
    forces = np.column_stack([least, most])
    speeds = np.column_stack([-vehicle.terminal_speed(-least), vehicle.terminal_speed(most)])
    # Adding 0.0 turns -0.0 into 0.0, for the report.
    return {
        name: {"force": (force + 0.0).tolist(), "speed": (speed + 0.0).tolist()}
        for name, force, speed in zip(AXES, forces, speeds, strict=True)
    }


def trim(vehicle: Vehicle) -> dict[str, float]:
    """How the vehicle lies under water with no power, and how fast it rises, in m/s."""
    net_buoyancy = vehicle.buoyancy - vehicle.weight
    x, y, z = vehicle.center_of_buoyancy - vehicle.center_of_mass
    vertical_speed = vehicle.terminal_speed(np.full(6, abs(net_buoyancy)))[_HEAVE]
    return {
        "net_buoyancy": net_buoyancy,
        "roll_deg": math.degrees(math.atan2(y, z)),
        "pitch_deg": math.degrees(math.atan2(-x, math.hypot(y, z))) + 0.0,  # never -0.0
        "rise_speed": math.copysign(vertical_speed, net_buoyancy),
    }


def thruster_losses(vehicle: Vehicle) -> list[dict[str, Any]]:
    """For each thruster: the axes that are lost with it, and the fraction of the force that is kept on the others."""
    least, most = _wrench_limits(vehicle)
    full_range = most - least
    never_controlled = uncontrolled_axes(vehicle)
    report = []
    for thruster in range(vehicle.thrusters):
        least, most = _wrench_limits(vehicle, [thruster])
        remaining_range = most - least
        uncontrolled = uncontrolled_axes(vehicle, [thruster])
        force_kept = {
            name: min(1.0, float(remaining_range[axis] / full_range[axis]))
            for axis, name in enumerate(AXES)
            if full_range[axis] > 0 and name not in uncontrolled
        }
        lost_axes = [name for name in uncontrolled if name not in never_controlled]
        report.append({"lost_axes": lost_axes, "force_kept": force_kept})
    return report


def _wrench_limits(vehicle: Vehicle, disabled: Collection[int] = ()) -> tuple[Array, Array]:
    """The least and the most force or torque on each axis, with the other controlled axes held at zero."""
    uncontrolled = Allocator(vehicle, disabled).uncontrolled_axes
    controlled = [axis for axis in range(6) if axis not in uncontrolled]
    allocator = Allocator(vehicle, disabled, axes=controlled)

    def largest_met(axis: int, sign: int) -> float:
        demands = np.zeros((len(_TRIAL_DEMANDS), 6))
        demands[:, axis] = sign * _TRIAL_DEMANDS * vehicle.authority[axis]
        shortfall = np.abs(allocator.shortfall(demands, allocator.allocate(demands)))
        met = (shortfall <= _SHORTFALL_TOLERANCE * vehicle.authority)[:, controlled].all(1)
        return demands[met, axis][-1]

    least, most = np.zeros(6), np.zeros(6)
    for axis in controlled:
        least[axis] = largest_met(axis, -1)
        most[axis] = largest_met(axis, 1)
    return least, most
