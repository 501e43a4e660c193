"""A surface vessel as in Lesy et al.: a propeller, a rudder and a ranging sensor."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from auv_core.arrays import Array
from auv_core.errors import InputError
from auv_core.io import files
from auv_core.topics import thruster_topic
from auv_core.vehicle.base import Actuator, VehicleBase

PROPELLER, RUDDER = 0, 1  # their places in a command
RUDDER_UNIT = 1e-3  # rad/s^2 at full rudder, for each unit of turn rate

_SURGE, _YAW = 0, 5  # the axes that they act on
_DEPTH_LIMIT = 10.0  # m; the mission server needs some range of depths, though a vessel stays at 0


class VesselFile(files.StrictModel):
    format: Annotated[Literal["1"], BeforeValidator(str)]
    kind: Annotated[Literal["vessel"], BeforeValidator(lambda value: str(value).lower())]
    name: str = Field(min_length=1, max_length=100)
    mass: float = Field(ge=1, le=1e9)
    turn_rate: float = Field(gt=0, le=1e5)
    max_thrust: float = Field(gt=0, le=1e8)
    radius: float = Field(ge=0.1, le=8)
    rays: int = Field(ge=8, le=720)
    range: float = Field(ge=20, le=2000)


class VesselSnapshot(files.StrictModel):
    """A vessel as a recording stores it (recording format 1). Stored files depend on these names."""

    name: str
    size: list[float]
    mass: float
    max_depth: float
    allocation: list[list[float]]
    max_thrust: list[float]  # the limits of the propeller and of the rudder
    max_reverse: list[float]
    turn_rate: float
    rays: int
    range: float


@dataclass(frozen=True, eq=False)
class Vessel(VehicleBase):
    """A command is the propeller's thrust in newtons, then the rudder from -1 to 1, positive to the left."""

    max_thrust: float  # N, ahead and astern
    turn_rate: float
    rays: int  # evenly all round, anticlockwise from the bow
    range: float

    sensor_topics: ClassVar = {"scan": "sensor_msgs/msg/LaserScan"}

    @property
    def radius(self) -> float:
        """Of the disc that stands for its hull."""
        return self.length_scale / 2

    @property
    def actuators(self) -> list[Actuator]:
        return [Actuator("propeller", "N", thruster_topic(0)), Actuator("rudder", "", "rudder")]

    @cached_property
    def forward_limit(self) -> Array:
        return np.array([self.max_thrust, 1.0])

    @property
    def reverse_limit(self) -> Array:
        return self.forward_limit

    # With no drag a vessel has no top speed, so its scales are chosen to suit the port task.

    @property
    def speed_scale(self) -> float:
        return 5.0

    @property
    def time_scale(self) -> float:
        return 10.0

    @property
    def odometry_period(self) -> float:
        return 0.2

    @property
    def policy_period(self) -> float:
        return 1.0

    @property
    def cruise_speed(self) -> float:
        return self.speed_scale

    @property
    def waypoint_radius(self) -> float:
        """A route counts arrival at 0.6 of this, which is about the port task's 10 m."""
        return 16.0

    @property
    def floating_depth(self) -> float:
        return 0.0

    def snapshot(self) -> VesselSnapshot:
        return VesselSnapshot(
            name=self.name,
            size=self.size.tolist(),
            mass=self.mass,
            max_depth=self.max_depth,
            allocation=self.allocation.tolist(),
            max_thrust=self.forward_limit.tolist(),
            max_reverse=self.reverse_limit.tolist(),
            turn_rate=self.turn_rate,
            rays=self.rays,
            range=self.range,
        )


def read_vessel(data: Any) -> Vessel:
    """From the parsed YAML of a vessel file."""
    file = files.validate(VesselFile, data)
    return Vessel(
        name=file.name,
        size=np.full(3, 2 * file.radius),
        mass=file.mass,
        max_depth=_DEPTH_LIMIT,
        allocation=np.eye(6)[:, [_SURGE, _YAW]],
        max_thrust=file.max_thrust,
        turn_rate=file.turn_rate,
        rays=file.rays,
        range=file.range,
    )


def require_vessel(vehicle: VehicleBase) -> Vessel:
    if not isinstance(vehicle, Vessel):
        raise InputError(f"{vehicle.name} is not a vessel")
    return vehicle
