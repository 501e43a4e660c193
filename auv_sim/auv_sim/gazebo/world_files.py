"""A vehicle file as a Gazebo world on stock systems, and the ros_gz_bridge configuration for it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import yaml

from auv_core.arrays import Array
from auv_core.topics import thruster_topic
from auv_core.vehicle.underwater import GRAVITY, Vehicle

WORLD = "ocean"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("auv_sim.gazebo"), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.filters["numbers"] = lambda values: " ".join(f"{float(each):.12g}" for each in values)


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


def physics_step(vehicle: Vehicle, watched: bool = False) -> float:
    """Gazebo integrates to first order, so a quick vehicle needs short steps. A watched world takes
    longer ones, as each is a `/clock` message to every node."""
    return (0.005 if vehicle.time_scale >= 1.0 else 0.0025) * (2 if watched else 1)


def varied(vehicle: Vehicle, mass: float, added_mass: float, drag: float, buoyancy: float) -> Vehicle:
    """As `pack_models` varies it."""
    return replace(
        vehicle,
        mass=vehicle.mass * mass,
        inertia=vehicle.inertia * mass,
        volume=mass * (vehicle.volume + buoyancy * vehicle.mass / vehicle.water_density),
        added_mass=vehicle.added_mass * added_mass,
        linear_damping=vehicle.linear_damping * drag,
        quadratic_damping=vehicle.quadratic_damping * drag,
    )


def world_sdf(models: Sequence[Model], *, watched: bool = True) -> str:
    """A `watched` world runs in real time with scenery; the other is bare, for stepping."""
    vehicle = models[0].vehicle
    return _TEMPLATES.get_template("world.sdf.jinja").render(
        name=WORLD,
        watched=watched,
        gravity=GRAVITY,
        step=physics_step(vehicle, watched),
        density=vehicle.water_density,
        seabed=-1.1 * min(vehicle.max_depth, 40 * vehicle.length_scale),
        models=[_describe(model, watched) for model in models],
    )


def bridge_config(models: Sequence[Model]) -> list[dict[str, str]]:
    """The entries of ros_gz_bridge's `config_file`."""

    def entry(ros: str, gz: str, kinds: tuple[str, str], direction: str) -> dict[str, str]:
        types = {"ros_type_name": kinds[0], "gz_type_name": f"gz.msgs.{kinds[1]}"}
        return {"ros_topic_name": ros, "gz_topic_name": gz, **types, "direction": direction}

    entries = [entry("/clock", f"/world/{WORLD}/clock", ("rosgraph_msgs/msg/Clock", "Clock"), "GZ_TO_ROS")]
    for model in models:
        prefix = f"/{model.namespace.strip('/')}".rstrip("/")
        entries.append(
            entry(f"{prefix}/odom", model.odometry_topic, ("nav_msgs/msg/Odometry", "Odometry"), "GZ_TO_ROS")
        )
        entries.append(
            entry(f"{prefix}/current", model.current_topic, ("geometry_msgs/msg/Vector3", "Vector3d"), "ROS_TO_GZ")
        )
        entries += [
            entry(
                f"{prefix}/{thruster_topic(index)}",
                model.thrust_topic(index),
                ("std_msgs/msg/Float64", "Double"),
                "ROS_TO_GZ",
            )
            for index in range(model.vehicle.thrusters)
        ]
    return entries


def write_files(folder: Path, vehicle: Vehicle, namespaces: Sequence[str]) -> tuple[Path, Path]:
    """The world and the bridge's configuration, with one vehicle for each namespace, side by side."""
    length = vehicle.length_scale
    models = [
        Model(name.strip("/").replace("/", "_") or "auv", vehicle, (0, 3 * length * index, -4 * length, 0, 0, 0), name)
        for index, name in enumerate(namespaces)
    ]
    folder.mkdir(parents=True, exist_ok=True)
    world, bridge = folder / f"{WORLD}.sdf", folder / "bridge.yaml"
    world.write_text(world_sdf(models))
    bridge.write_text(yaml.safe_dump(bridge_config(models), sort_keys=False))
    return world, bridge


def _describe(model: Model, watched: bool) -> dict[str, Any]:
    vehicle, length = model.vehicle, model.vehicle.length_scale
    # Buoyancy comes from collision volume: a box as tall as the hull, so that it surfaces as ours does.
    footprint = vehicle.size[:2] * math.sqrt(vehicle.volume / vehicle.size.prod())
    directions = vehicle.allocation[:3].T
    coriolis = _current_coriolis(vehicle.added_mass)
    damping = {f"{force}{speed}": -vehicle.linear_damping[i] for i, (force, speed) in enumerate(_AXES)}
    damping |= {f"{force}{speed}abs{speed}": -vehicle.quadratic_damping[i] for i, (force, speed) in enumerate(_AXES)}
    return {
        "model": model,
        "vehicle": vehicle,
        "float": [*footprint, vehicle.size[2]],
        "added_mass": {
            f"{a}{b}": vehicle.added_mass[i, j] for (i, a), (j, b) in product(enumerate("xyzpqr"), repeat=2) if i <= j
        },
        "through_water": damping | coriolis,
        "over_ground": {tag: -value for tag, value in coriolis.items()},
        "thrusters": [
            [*position, 0.0, -math.atan2(z, math.hypot(x, y)), math.atan2(y, x)]
            for position, (x, y, z) in zip(vehicle.thruster_positions, directions, strict=True)
        ],
        "propeller_mass": 1e-6 * vehicle.mass,
        "propeller_inertia": 1e-7 * vehicle.mass * length**2,
        "odometry_rate": 1 / vehicle.odometry_period if watched else 10 / physics_step(vehicle),
    }


_AXES = list(zip("xyzkmn", "UVWPQR", strict=True))


def _current_coriolis(added_mass: Array) -> dict[str, float]:
    """Q(nu) = -C_A(nu) nu + M_A[:, :3] (w x v), as the Hydrodynamics system's signed quadratic tags.

    DART takes the added mass's Coriolis force from the velocity over the ground. Adding Q of the
    velocity through the water, and taking away Q of that over the ground, gives Fossen's.
    """
    basis = np.eye(6)
    tags: dict[str, float] = {}
    for j, k in product(range(6), repeat=2):
        (v, w), (linear, angular) = basis[j].reshape(2, 3), added_mass[:, k].reshape(2, 3)
        wrench = -np.concatenate([np.cross(w, linear), np.cross(w, angular) + np.cross(v, linear)])
        wrench += added_mass[:, :3] @ np.cross(w, basis[k][:3])
        tags |= {f"{_AXES[i][0]}{_AXES[j][1]}{_AXES[k][1]}": float(wrench[i]) for i in np.flatnonzero(wrench)}
    return tags
