"""A vehicle in the stack's conventions, and the scales that everything else is tuned from."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from auv_core import files, frames
from auv_core.craft import Craft
from auv_core.files import InputError
from auv_core.kernel import Array
from auv_core.vehicle_file import Curve, Thruster, ThrusterModel, VehicleFile
from auv_core.vehicle_imports import read_allocation, read_curve
from auv_core.vessel import Vessel, VesselFile

GRAVITY = 9.81
AXES = ("surge", "sway", "heave", "roll", "pitch", "yaw")
SHIPPED = Path(__file__).parent / "vehicles"

_NOMINAL_ROTOR_SPEED = 300.0  # rad/s at full thrust, where the file gives no rotor constant


@dataclass(frozen=True, eq=False)
class Vehicle(Craft):
    """An underwater vehicle that hovers on thrusters."""

    inertia: Array  # about the centre of mass
    center_of_mass: Array
    volume: float
    center_of_buoyancy: Array
    water_density: float
    added_mass: Array
    linear_damping: Array
    quadratic_damping: Array
    chosen_cruise_speed: float | None
    thruster_positions: Array
    rotor_constant: Array
    time_constant: Array
    dead_band: Array
    curve: Curve | None

    @property
    def weight(self) -> float:
        return self.mass * GRAVITY

    @property
    def buoyancy(self) -> float:
        return self.volume * self.water_density * GRAVITY

    @cached_property
    def rigid_body_mass(self) -> Array:
        skew = np.cross(np.eye(3), self.center_of_mass)
        inertia = self.inertia - self.mass * skew @ skew
        return np.block([[self.mass * np.eye(3), -self.mass * skew], [self.mass * skew, inertia]])

    @cached_property
    def total_mass(self) -> Array:
        return self.rigid_body_mass + self.added_mass

    @cached_property
    def authority(self) -> Array:
        """On each axis, the force or torque of all thrusters together, whatever else they cause."""
        return np.asarray(np.abs(self.allocation) @ (self.max_thrust + self.max_reverse) / 2)

    def terminal_speed(self, wrench: Array) -> Array:
        """The speed on each axis at which drag equals `wrench`."""
        linear, quadratic = self.linear_damping, self.quadratic_damping
        return 2 * wrench / (linear + np.sqrt(linear**2 + 4 * quadratic * wrench) + 1e-12)

    @cached_property
    def speed_scale(self) -> float:
        """About the top speed, m/s."""
        return _two_figures(self.terminal_speed(self.authority)[:2].max())

    @cached_property
    def time_scale(self) -> float:
        """The time to cover its own length or, for a sluggish vehicle, to gather speed."""
        gathering = self.total_mass[0, 0] * self.speed_scale / self.authority[:2].max()
        return _two_figures(max(self.length_scale / self.speed_scale, 0.6 * gathering))

    @property
    def odometry_period(self) -> float:
        return 0.1 if self.time_scale >= 1.0 else 0.05

    @property
    def policy_period(self) -> float:
        return 0.2 if self.time_scale >= 1.2 else 0.1 if self.time_scale >= 0.4 else 0.05

    @property
    def cruise_speed(self) -> float:
        return self.chosen_cruise_speed or 0.4 * self.speed_scale

    @property
    def waypoint_radius(self) -> float:
        return round(min(0.5, max(0.2, 0.2 * self.length_scale)), 2)

    @property
    def floating_depth(self) -> float:
        return float(self.size[2] / 2 + self.center_of_buoyancy[2])

    def rotor_speed(self, thrust: Array) -> Array:
        return np.asarray(np.copysign(np.sqrt(np.abs(thrust) / self.rotor_constant), thrust))

    def power(self, thrust: Array) -> Array:
        """Summed over thrusters, in units of one thruster at full power."""
        share = np.abs(self.fraction(thrust))
        return np.asarray((share * np.sqrt(share)).sum(-1))


def _two_figures(value: float) -> float:
    """Rounded, so that a small edit of the file does not retune the stack."""
    return float(f"{value:.2g}")


def load_vehicle(name: str | Path) -> Vehicle:
    """A shipped underwater vehicle by name, or the file of one."""
    return underwater(load_craft(name))


def underwater(craft: Vehicle | Vessel) -> Vehicle:
    if isinstance(craft, Vessel):
        raise InputError(f"{craft.name} is a surface vessel, and this is for underwater vehicles")
    return craft


def load_craft(name: str | Path) -> Vehicle | Vessel:
    path = files.named_file(name, SHIPPED, ".yaml")
    with files.place(name):
        data = files.parse_yaml(files.read_text(path))
        if isinstance(data, dict) and "kind" in data:
            return Vessel.of(files.validate(VesselFile, data))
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
