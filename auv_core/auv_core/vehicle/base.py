"""What the nodes need to know of any vehicle, and the hooks by which a kind of vehicle differs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import BaseModel

from auv_core.arrays import Array


class Actuator(NamedTuple):
    """One entry of a command, and the topic on which the driver publishes it."""

    name: str
    unit: str
    topic: str


class DerivedOutput(NamedTuple):
    """The command in another form that hardware may want, such as pulse widths. It has a topic for each actuator."""

    topics: list[str]
    message_type: str  # a ROS type with one field, `data`
    convert: Callable[[Array], Array]  # takes the command as it is before `to_hardware`


@dataclass(frozen=True, eq=False)
class VehicleBase(ABC):
    """SI units in the forward-left-up body frame. A command is an array with one entry for each actuator."""

    name: str
    size: Array  # length, width and height
    mass: float
    max_depth: float
    allocation: Array  # 6 x actuators: from a command to the wrench

    # The ROS type of each topic that such a vehicle supplies besides odometry. The recorder stores them.
    sensor_topics: ClassVar[Mapping[str, str]] = {}

    @property
    @abstractmethod
    def actuators(self) -> list[Actuator]:
        """In the order of a command."""

    @property
    @abstractmethod
    def forward_limit(self) -> Array:
        """The largest command of each actuator."""

    @property
    @abstractmethod
    def reverse_limit(self) -> Array:
        """The size of the most negative command of each actuator."""

    @property
    @abstractmethod
    def speed_scale(self) -> float:
        """About the top speed, m/s."""

    @property
    @abstractmethod
    def time_scale(self) -> float:
        """The time in which the vehicle responds, s. The docs call it T."""

    @property
    @abstractmethod
    def odometry_period(self) -> float:
        """The step of simulated odometry, s."""

    @property
    @abstractmethod
    def policy_period(self) -> float:
        """How often a policy trained for it decides, s."""

    @property
    @abstractmethod
    def cruise_speed(self) -> float:
        """The speed of a leg that is given none, m/s."""

    @property
    @abstractmethod
    def waypoint_radius(self) -> float:
        """The radius of a waypoint that is given none, m."""

    @property
    @abstractmethod
    def floating_depth(self) -> float:
        """The least depth at which the hull is under water, m."""

    @abstractmethod
    def snapshot(self) -> BaseModel:
        """The figures that a recording stores."""

    def to_hardware(self, command: Array) -> Array:
        """The value that the driver publishes on each actuator's topic. Applying it twice gives the command back."""
        return command

    def derived_outputs(self) -> list[DerivedOutput]:
        """What the driver publishes besides the command itself."""
        return []

    def electrical_power(self, command: Array) -> Array | None:
        """Watts for all actuators together; None if that is not known."""
        return None

    @property
    def actuator_count(self) -> int:
        return int(self.allocation.shape[1])

    @cached_property
    def length_scale(self) -> float:
        """The hull's longest side, m."""
        return float(self.size.max())

    @cached_property
    def scales(self) -> Array:
        """The length, speed and time scales, as kernels take them."""
        return np.array([self.length_scale, self.speed_scale, self.time_scale])

    def limit(self, command: Array) -> Array:
        """The command clipped to the actuators' limits. NaN stays NaN."""
        return np.minimum(np.maximum(command, -self.reverse_limit), self.forward_limit)

    def fraction(self, command: Array) -> Array:
        """Each entry as a signed fraction of its limit in that direction."""
        return command / np.where(command < 0, self.reverse_limit, self.forward_limit)

    def from_fraction(self, fraction: Array) -> Array:
        return fraction * np.where(fraction < 0, self.reverse_limit, self.forward_limit)
