"""From a vehicle file to a vehicle."""

import math
import pkgutil
from pathlib import Path

import numpy as np

from auv_core import frames
from auv_core.arrays import Array
from auv_core.errors import InputError, error_context
from auv_core.io import files
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.importers import read_allocation, read_curve
from auv_core.vehicle.schema import Thruster, ThrusterModel, VehicleFile
from auv_core.vehicle.underwater import AXES, Vehicle, require_underwater

SHIPPED = Path(__file__).parent / "shipped"

# Reads a file that has the key `kind`. It is named and not imported, as that package is built on this one.
_OTHER_KIND_READER = "auv_core.surface.vessel:read_vessel"

_NOMINAL_ROTOR_SPEED = 300.0  # rad/s at full thrust, where the file gives no rotor constant


def load_vehicle(name: str | Path) -> Vehicle:
    """A shipped underwater vehicle by name, or the file of one."""
    return require_underwater(load_any_vehicle(name))


def load_any_vehicle(name: str | Path) -> VehicleBase:
    path = files.named_file(name, SHIPPED, ".yaml")
    with error_context(name):
        data = files.parse_yaml(files.read_text(path))
        if isinstance(data, dict) and "kind" in data:
            return pkgutil.resolve_name(_OTHER_KIND_READER)(data)
        for key, read in (("allocation", read_allocation), ("thruster_curve", read_curve)):
            if isinstance(data, dict) and isinstance(data.get(key), str):
                data[key] = read(path.parent / data[key])
        vehicle = _convert(files.validate(VehicleFile, data))
        _require_flyable(vehicle)
        return vehicle


def _convert(file: VehicleFile) -> Vehicle:
    flip = np.array([1.0, 1.0, 1.0] if file.frame == "flu" else [1.0, -1.0, -1.0])
    flip6 = np.tile(flip, 2)
    models: list[ThrusterModel]
    if file.thrusters is not None:
        models = list(file.thrusters)
        positions = np.array([thruster.position for thruster in file.thrusters])
        directions = np.array([_direction(thruster) for thruster in file.thrusters])
        allocation = np.hstack([directions, np.cross(positions, directions)]).T
    else:
        allocation = np.array(file.allocation)
        models = [ThrusterModel()] * allocation.shape[1]
        force = np.linalg.norm(allocation[:3], axis=0)
        if (wrong := np.flatnonzero(np.abs(force - 1) > 0.05)).size:
            raise InputError(
                f"allocation: thruster {wrong[0]} gives {force[wrong[0]]:.3g} N for each newton of "
                "thrust; the rows should be x, y, z, roll, pitch, yaw, in newtons and metres"
            )
        positions = np.cross(allocation[:3].T, allocation[3:].T)  # a point on each line of thrust

    def each(key: str, default: float | Array) -> Array:
        given = [(getattr(model, key), getattr(file.thruster_model, key)) for model in models]
        values = np.array([shared if own is None else own for own, shared in given], dtype=float)
        return np.where(np.isnan(values), default, values)

    curve = file.thruster_curve
    max_thrust = each("max_thrust", max(curve.thrust) if curve else math.nan)
    if np.isnan(max_thrust).any():
        raise InputError("thruster_model: max_thrust is missing")
    added_mass = np.array(file.added_mass)
    return Vehicle(
        name=file.name,
        size=np.array(file.size),
        mass=file.mass,
        inertia=np.array(file.inertia) * np.outer(flip, flip),
        center_of_mass=flip * file.center_of_mass,
        volume=file.volume,
        center_of_buoyancy=flip * file.center_of_buoyancy,
        water_density=file.water_density,
        added_mass=(added_mass + added_mass.T) / 2 * np.outer(flip6, flip6),
        linear_damping=np.array(file.linear_damping),
        quadratic_damping=np.array(file.quadratic_damping),
        max_depth=file.max_depth,
        chosen_cruise_speed=file.cruise_speed,
        allocation=np.ascontiguousarray(allocation * flip6[:, None]),
        thruster_positions=positions * flip,
        max_thrust=max_thrust,
        max_reverse=each("max_reverse", -min(curve.thrust) if curve else max_thrust),
        rotor_constant=each("rotor_constant", max_thrust / _NOMINAL_ROTOR_SPEED**2),
        time_constant=each("time_constant", 0.05),
        dead_band=each("dead_band", 0.0),
        curve=curve,
    )


def _direction(thruster: Thruster) -> Array:
    if thruster.rpy_deg is not None:
        attitude = frames.from_euler(*np.radians(thruster.rpy_deg))
        return np.array(frames.to_world(attitude, (1.0, 0.0, 0.0)))
    direction = np.array(thruster.direction)
    return np.asarray(direction / np.linalg.norm(direction))


def _require_flyable(vehicle: Vehicle) -> None:
    drag = vehicle.linear_damping + vehicle.quadratic_damping
    if not drag.all():
        raise InputError(f"damping: {AXES[int(drag.argmin())]} has none, linear or quadratic")
    if vehicle.authority[:2].max() < 1e-3 * vehicle.max_thrust.max():
        raise InputError("thrusters: none pushes forward or sideways")
    excess = vehicle.buoyancy - vehicle.weight
    if abs(excess) > vehicle.authority[2]:
        raise InputError(
            f"mass and volume: it is {abs(excess):.0f} N {'buoyant' if excess > 0 else 'heavy'}, and "
            f"its thrusters give {vehicle.authority[2]:.0f} N vertically, so it cannot hold a depth"
        )
    if vehicle.center_of_buoyancy[2] < vehicle.center_of_mass[2]:
        raise InputError(
            "center_of_buoyancy: it is below the centre of mass, so the vehicle would capsize; "
            "z is up in the frame flu and down in frd"
        )
    if np.any(vehicle.dead_band >= np.minimum(vehicle.max_thrust, vehicle.max_reverse)):
        raise InputError("dead_band: should be under the thrust limits, in newtons")
