"""A surface vessel as in Lesy et al.: a propeller, a rudder and a ranging sensor."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from auv_core.craft import Craft
from auv_core.files import Strict
from auv_core.topics import thruster_topic

RUDDER_UNIT = 1e-3  # rad/s^2 at full rudder, for each unit of turn rate

Mass = Annotated[float, Field(ge=1, le=1e9)]
TurnRate = Annotated[float, Field(gt=0, le=1e5)]


class VesselFile(Strict):
    format: Annotated[Literal["1"], BeforeValidator(str)]
    kind: Annotated[Literal["vessel"], BeforeValidator(lambda value: str(value).lower())]
    name: str = Field(min_length=1, max_length=100)
    mass: Mass
    turn_rate: TurnRate
    max_thrust: float = Field(gt=0, le=1e8)
    radius: float = Field(ge=0.1, le=8)
    rays: int = Field(ge=8, le=720)
    range: float = Field(ge=20, le=2000)


@dataclass(frozen=True, eq=False)
class Vessel(Craft):
    """Actuator 0 is the propeller, in newtons. Actuator 1 is the rudder, from -1 to 1, positive to the left."""

    turn_rate: float
    rays: int  # evenly all round, anticlockwise from the bow
    range: float

    @classmethod
    def of(cls, file: VesselFile) -> "Vessel":
        limits = np.array([file.max_thrust, 1.0])
        return cls(
            name=file.name, size=np.full(3, 2 * file.radius), mass=file.mass, max_depth=10.0,
            allocation=np.eye(6)[:, [0, 5]], max_thrust=limits, max_reverse=limits,
            turn_rate=file.turn_rate, rays=file.rays, range=file.range,
        )  # fmt: skip

    @property
    def radius(self) -> float:
        """Of the disc that stands for its hull."""
        return self.length_scale / 2

    @property
    def actuator_topics(self) -> list[str]:
        return [thruster_topic(0), "rudder"]

    @cached_property
    def speed_scale(self) -> float:
        return 5.0

    @cached_property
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
