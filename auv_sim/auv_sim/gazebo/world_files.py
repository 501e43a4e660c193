"""A vehicle file as a Gazebo world on stock systems, and the ros_gz_bridge configuration for it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import yaml

from auv_core.topics import output_topic
from auv_core.vehicle.underwater import GRAVITY, Vehicle
from auv_sim.gazebo import hydrodynamics

WORLD = "ocean"

# Gazebo integrates to first order, so a quick vehicle needs shorter steps.
_PHYSICS_STEP = 0.005  # s
_QUICK_PHYSICS_STEP = 0.0025  # s
_QUICK_TIME_SCALE = 1.0  # s; a vehicle with a shorter time scale is quick
_ODOMETRY_PER_STEP = 10  # a stepped world asks for odometry faster than it steps, so that every step has one

_MAX_WATER_DEPTH = 40  # vehicle lengths, if the vehicle is rated for more; this keeps the seabed in view
_SEABED_MARGIN = 1.1  # the seabed is this much deeper, so that a vehicle at that depth is clear of it
_SPAWN_DEPTH = 4  # vehicle lengths; well under the surface
_SPAWN_SPACING = 3  # vehicle lengths between neighbours, so that they do not touch

# Each thruster needs a propeller link, which must have a mass. These are too small to change the vehicle's motion.
_PROPELLER_MASS = 1e-6  # of the vehicle's mass
_PROPELLER_INERTIA = 1e-7  # of the vehicle's mass times its length squared

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("auv_sim.gazebo"), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.filters["numbers"] = lambda values: " ".join(f"{float(value):.12g}" for value in values)


class _Bridge(NamedTuple):
    """How one kind of topic is bridged. The fields are ros_gz_bridge's keys."""

    ros_type_name: str
    gz_type_name: str
    direction: str


_CLOCK = _Bridge("rosgraph_msgs/msg/Clock", "gz.msgs.Clock", "GZ_TO_ROS")
_ODOMETRY = _Bridge("nav_msgs/msg/Odometry", "gz.msgs.Odometry", "GZ_TO_ROS")
_CURRENT = _Bridge("geometry_msgs/msg/Vector3", "gz.msgs.Vector3d", "ROS_TO_GZ")
_THRUST = _Bridge("std_msgs/msg/Float64", "gz.msgs.Double", "ROS_TO_GZ")


@dataclass(frozen=True)
class Model:
    """One vehicle in the world. Its name is in its Gazebo topics."""

    name: str
    vehicle: Vehicle
    pose: Sequence[float]  # x, y, z, roll, pitch, yaw
    namespace: str = ""  # of its ROS topics
    current: Sequence[float] = (0.0, 0.0, 0.0)  # until one is published

    @property
    def odometry_topic(self) -> str:
        return f"/model/{self.name}/odometry"

    @property
    def current_topic(self) -> str:
        return f"/model/{self.name}/ocean_current"

    def thrust_topic(self, index: int) -> str:
        return f"/model/{self.name}/joint/thruster_{index}/cmd_thrust"


def physics_step(vehicle: Vehicle, interactive: bool = False) -> float:
    """In seconds. An interactive world takes steps twice as long, as each is a `/clock` message to every node."""
    step = _PHYSICS_STEP if vehicle.time_scale >= _QUICK_TIME_SCALE else _QUICK_PHYSICS_STEP
    return 2 * step if interactive else step


def varied(vehicle: Vehicle, mass: float, added_mass: float, drag: float, buoyancy: float) -> Vehicle:
    """The vehicle as `Plant.vary` changes it."""
    return replace(
        vehicle,
        mass=vehicle.mass * mass,
        inertia=vehicle.inertia * mass,
        volume=mass * (vehicle.volume + buoyancy * vehicle.mass / vehicle.water_density),
        added_mass=vehicle.added_mass * added_mass,
        linear_damping=vehicle.linear_damping * drag,
        quadratic_damping=vehicle.quadratic_damping * drag,
    )


def world_sdf(models: Sequence[Model], *, interactive: bool = True) -> str:
    """An `interactive` world runs in real time with scenery; the other is bare, for stepping."""
    vehicle = models[0].vehicle
    return _TEMPLATES.get_template("world.sdf.jinja").render(
        name=WORLD,
        interactive=interactive,
        gravity=GRAVITY,
        step=physics_step(vehicle, interactive),
        density=vehicle.water_density,
        seabed=-_SEABED_MARGIN * min(vehicle.max_depth, _MAX_WATER_DEPTH * vehicle.length_scale),
        bodies=[_template_values(model, interactive) for model in models],
    )


def bridge_config(models: Sequence[Model]) -> list[dict[str, str]]:
    """The entries of ros_gz_bridge's `config_file`."""
    entries = [_bridge_entry("/clock", f"/world/{WORLD}/clock", _CLOCK)]
    for model in models:
        prefix = f"/{model.namespace.strip('/')}".rstrip("/")
        entries.append(_bridge_entry(f"{prefix}/odom", model.odometry_topic, _ODOMETRY))
        entries.append(_bridge_entry(f"{prefix}/current", model.current_topic, _CURRENT))
        for index, actuator in enumerate(model.vehicle.actuators):
            topic = output_topic(actuator.topic, simulated=True)
            entries.append(_bridge_entry(f"{prefix}/{topic}", model.thrust_topic(index), _THRUST))
    return entries


def write_files(folder: Path, vehicle: Vehicle, namespaces: Sequence[str]) -> tuple[Path, Path]:
    """The world and the bridge's configuration, with one vehicle for each namespace, side by side."""
    models = []
    for index, namespace in enumerate(namespaces):
        name = namespace.strip("/").replace("/", "_") or "auv"
        y = _SPAWN_SPACING * vehicle.length_scale * index
        z = -_SPAWN_DEPTH * vehicle.length_scale
        models.append(Model(name, vehicle, (0, y, z, 0, 0, 0), namespace))
    folder.mkdir(parents=True, exist_ok=True)
    world_path = folder / f"{WORLD}.sdf"
    world_path.write_text(world_sdf(models))
    bridge_path = folder / "bridge.yaml"
    bridge_path.write_text(yaml.safe_dump(bridge_config(models), sort_keys=False))
    return world_path, bridge_path


def _bridge_entry(ros_topic: str, gz_topic: str, bridge: _Bridge) -> dict[str, str]:
    return {"ros_topic_name": ros_topic, "gz_topic_name": gz_topic, **bridge._asdict()}


def _template_values(model: Model, interactive: bool) -> dict[str, Any]:
    vehicle = model.vehicle
    # Buoyancy comes from collision volume: a box as tall as the hull, so that it surfaces as in the built-in plant.
    length, width, height = vehicle.size
    shrink = math.sqrt(vehicle.volume / vehicle.size.prod())
    coriolis = hydrodynamics.current_coriolis_tags(vehicle)
    return {
        "model": model,
        "vehicle": vehicle,
        "buoyancy_box": [length * shrink, width * shrink, height],
        "added_mass": hydrodynamics.added_mass_tags(vehicle),
        "through_water": hydrodynamics.damping_tags(vehicle) | coriolis,
        "over_ground": {tag: -value for tag, value in coriolis.items()},
        "thruster_poses": _thruster_poses(vehicle),
        "thrust_ranges": np.sort(vehicle.to_hardware(np.array([-vehicle.max_reverse, vehicle.max_thrust])), axis=0).T,
        "propeller_mass": _PROPELLER_MASS * vehicle.mass,
        "propeller_inertia": _PROPELLER_INERTIA * vehicle.mass * vehicle.length_scale**2,
        "odometry_rate": 1 / vehicle.odometry_period if interactive else _ODOMETRY_PER_STEP / physics_step(vehicle),
    }


def _thruster_poses(vehicle: Vehicle) -> list[list[float]]:
    """The position, roll, pitch and yaw that point each propeller's x axis along the thrust of a positive output."""
    poses = []
    directions = vehicle.to_hardware(vehicle.allocation[:3]).T
    for position, (x, y, z) in zip(vehicle.thruster_positions, directions, strict=True):
        pitch = -math.atan2(z, math.hypot(x, y))
        yaw = math.atan2(y, x)
        poses.append([*position, 0.0, pitch, yaw])
    return poses
