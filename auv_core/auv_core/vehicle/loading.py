"""From a vehicle file to a vehicle."""

import math
import pkgutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from auv_core import frames
from auv_core.arrays import Array
from auv_core.errors import InputError, error_context
from auv_core.io import files
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.importers import read_allocation, read_curve
from auv_core.vehicle.schema import Thruster, ThrusterModel, ThrusterWiring, VehicleFile
from auv_core.vehicle.underwater import AXES, Vehicle, require_underwater
from auv_core.vehicle.wiring import Connection, Wiring

SHIPPED = Path(__file__).parent / "shipped"

# The keys whose value may be the path of another project's file, relative to the vehicle file.
LINKED_FILE_READERS = {"allocation": read_allocation, "thruster_curve": read_curve}

# Reads a file that has the key `kind`. It is named and not imported, as that package is built on this one.
_OTHER_KIND_READER = "auv_core.surface.vessel:read_vessel"

# Defaults for a file that does not give them.
_DEFAULT_ROTOR_SPEED = 300.0  # rad/s at full thrust, from which the rotor constant follows
_DEFAULT_TIME_CONSTANT = 0.05  # s

_UNIT_FORCE_TOLERANCE = 0.05  # on the length of a thruster's direction in a matrix, whose entries may be rounded
_MIN_HORIZONTAL_AUTHORITY = 1e-3  # of the strongest thruster; less is only the rounding of a vertical direction

# The sign of each axis of a file's frame in ours, which is forward-left-up.
_AXIS_SIGNS = {"flu": (1.0, 1.0, 1.0), "frd": (1.0, -1.0, -1.0)}


def load_vehicle(name: str | Path) -> Vehicle:
    """A shipped underwater vehicle by name, or the file of one."""
    return require_underwater(load_any_vehicle(name))


def load_any_vehicle(name: str | Path) -> VehicleBase:
    """As `load_vehicle`, but it may be a surface vessel too."""
    path = files.named_file(name, SHIPPED, ".yaml")
    with error_context(name):
        data = files.read_yaml(path)
        if isinstance(data, dict):
            if "kind" in data:
                return pkgutil.resolve_name(_OTHER_KIND_READER)(data)
            _import_linked_files(data, path.parent)
        vehicle = _build_vehicle(files.validate(VehicleFile, data, _missing_alternatives(data)))
        _require_flyable(vehicle)
        return vehicle


def _import_linked_files(data: dict[str, Any], folder: Path) -> None:
    """Replace each value that is the path of another project's file with what that file holds."""
    for key, read in LINKED_FILE_READERS.items():
        if isinstance(data.get(key), str):
            data[key] = read(folder / data[key])


def _missing_alternatives(data: Any) -> list[str]:
    """What a file must give in one of several ways, and gives in none. No one key of the schema can require it."""
    if not isinstance(data, dict):
        return []
    missing = []
    if "thrusters" not in data and "allocation" not in data:
        missing.append("give either thrusters or allocation")

    def gives_max_thrust(entry: Any) -> bool:
        return isinstance(entry, dict) and "max_thrust" in entry

    thrusters = data.get("thrusters")
    each_gives_it = isinstance(thrusters, list) and all(map(gives_max_thrust, thrusters))
    if not (gives_max_thrust(data.get("thruster_model")) or each_gives_it or "thruster_curve" in data):
        missing.append("thruster_model: max_thrust is missing")
    return missing


def _build_vehicle(file: VehicleFile) -> Vehicle:
    signs = np.array(_AXIS_SIGNS[file.frame])
    wrench_signs = np.tile(signs, 2)
    allocation, positions = _layout_from_poses(file.thrusters) if file.thrusters else _layout_from_matrix(file)
    thruster_models: Sequence[ThrusterModel] = file.thrusters or [ThrusterModel()] * len(positions)

    def per_thruster(key: str, default: float | Array) -> Array:
        """Each thruster's own value, or else that of `thruster_model`, or else the default."""
        shared = getattr(file.thruster_model, key)
        individual = [getattr(model, key) for model in thruster_models]
        values = np.array([shared if value is None else value for value in individual], dtype=float)  # None is NaN
        return np.where(np.isnan(values), default, values)

    curve = file.thruster_curve
    max_thrust = per_thruster("max_thrust", max(curve.thrust) if curve else math.nan)
    added_mass = np.array(file.added_mass)
    return Vehicle(
        name=file.name,
        size=np.array(file.size),
        mass=file.mass,
        inertia=np.array(file.inertia) * np.outer(signs, signs),
        center_of_mass=signs * file.center_of_mass,
        volume=file.volume,
        center_of_buoyancy=signs * file.center_of_buoyancy,
        water_density=file.water_density,
        added_mass=(added_mass + added_mass.T) / 2 * np.outer(wrench_signs, wrench_signs),
        linear_damping=np.array(file.linear_damping),
        quadratic_damping=np.array(file.quadratic_damping),
        max_depth=file.max_depth,
        chosen_cruise_speed=file.cruise_speed,
        allocation=np.ascontiguousarray(allocation * wrench_signs[:, None]),
        thruster_positions=positions * signs,
        max_thrust=max_thrust,
        max_reverse=per_thruster("max_reverse", -min(curve.thrust) if curve else max_thrust),
        rotor_constant=per_thruster("rotor_constant", max_thrust / _DEFAULT_ROTOR_SPEED**2),
        time_constant=per_thruster("time_constant", _DEFAULT_TIME_CONSTANT),
        dead_band=per_thruster("dead_band", 0.0),
        curve=curve,
        wiring=_wiring(file.thrusters or file.wiring or [ThrusterWiring()] * len(positions)),
    )


def _wiring(entries: Sequence[ThrusterWiring]) -> Wiring:
    channels = [index if entry.channel is None else entry.channel for index, entry in enumerate(entries)]
    for index, channel in enumerate(channels):
        if channels.index(channel) != index:
            raise InputError(
                f"channel: thrusters {channels.index(channel)} and {index} are both on channel {channel}; "
                "they count from 0, and one that is given no channel is on that of its own number"
            )
    return tuple(Connection(channel, entry.invert) for channel, entry in zip(channels, entries, strict=True))


def _layout_from_poses(thrusters: list[Thruster]) -> tuple[Array, Array]:
    """The allocation matrix and the thrusters' positions."""
    positions = np.array([thruster.position for thruster in thrusters])
    directions = np.array([_direction(thruster) for thruster in thrusters])
    return np.hstack([directions, np.cross(positions, directions)]).T, positions


def _layout_from_matrix(file: VehicleFile) -> tuple[Array, Array]:
    """The allocation matrix and, as it does not say where a thruster is, a point on each line of thrust."""
    allocation = np.array(file.allocation)
    forces, torques = allocation[:3], allocation[3:]
    for index, force in enumerate(np.linalg.norm(forces, axis=0)):
        if abs(force - 1) > _UNIT_FORCE_TOLERANCE:
            raise InputError(
                f"allocation: thruster {index} gives {force:.3g} N for each newton of "
                "thrust; the rows should be x, y, z, roll, pitch, yaw, in newtons and metres"
            )
    return allocation, np.cross(forces.T, torques.T)


def _direction(thruster: Thruster) -> Array:
    if thruster.rpy_deg is not None:
        attitude = frames.from_euler(*np.radians(thruster.rpy_deg))
        return np.array(frames.to_world(attitude, (1.0, 0.0, 0.0)))
    direction = np.array(thruster.direction)
    return np.asarray(direction / np.linalg.norm(direction))


def _require_flyable(vehicle: Vehicle) -> None:
    """Refuse figures that are each in range, but that together make a vehicle that no controller could fly."""
    damping = vehicle.linear_damping + vehicle.quadratic_damping
    if not damping.all():
        raise InputError(f"damping: {AXES[int(damping.argmin())]} has none, linear or quadratic")
    surge_force, sway_force, heave_force = vehicle.authority[:3]
    if max(surge_force, sway_force) < _MIN_HORIZONTAL_AUTHORITY * vehicle.max_thrust.max():
        raise InputError("thrusters: none pushes forward or sideways")
    net_buoyancy = vehicle.buoyancy - vehicle.weight
    if abs(net_buoyancy) > heave_force:
        raise InputError(
            f"mass and volume: it is {abs(net_buoyancy):.0f} N {'buoyant' if net_buoyancy > 0 else 'heavy'}, and "
            f"its thrusters give {heave_force:.0f} N vertically, so it cannot hold a depth"
        )
    if vehicle.center_of_buoyancy[2] < vehicle.center_of_mass[2]:
        raise InputError(
            "center_of_buoyancy: it is below the centre of mass, so the vehicle would capsize; "
            "z is up in the frame flu and down in frd"
        )
    if np.any(vehicle.dead_band >= np.minimum(vehicle.max_thrust, vehicle.max_reverse)):
        raise InputError("dead_band: should be under the thrust limits, in newtons")
