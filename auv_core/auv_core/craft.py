"""What the nodes need to know of anything that they steer, under water or on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from auv_core.kernel import Array
from auv_core.topics import thruster_topic


@dataclass(frozen=True, eq=False)
class Craft:
    """SI units in the forward-left-up body frame. Actuator arrays have one entry for each."""

    name: str
    size: Array
    mass: float
    max_depth: float
    allocation: Array  # 6 x actuators: command to wrench
    max_thrust: Array
    max_reverse: Array  # a magnitude

    @property
    def thrusters(self) -> int:
        return len(self.max_thrust)

    @property
    def actuator_topics(self) -> list[str]:
        return [thruster_topic(index) for index in range(self.thrusters)]

    @cached_property
    def length_scale(self) -> float:
        return float(self.size.max())

    @cached_property
    def speed_scale(self) -> float:
        raise NotImplementedError

    @cached_property
    def time_scale(self) -> float:
        raise NotImplementedError

    @cached_property
    def scales(self) -> Array:
        """Length, speed and time, as kernels take them."""
        return np.array([self.length_scale, self.speed_scale, self.time_scale])

    @property
    def odometry_period(self) -> float:
        """The step of simulated odometry, s."""
        raise NotImplementedError

    @property
    def policy_period(self) -> float:
        """How often a policy trained for it decides, s."""
        raise NotImplementedError

    @property
    def cruise_speed(self) -> float:
        raise NotImplementedError

    @property
    def waypoint_radius(self) -> float:
        raise NotImplementedError

    @property
    def floating_depth(self) -> float:
        """The least depth at which the hull is under water."""
        raise NotImplementedError

    def limit(self, thrust: Array) -> Array:
        return np.minimum(np.maximum(thrust, -self.max_reverse), self.max_thrust)

    def fraction(self, thrust: Array) -> Array:
        """Thrust as a signed share of its limit in that direction."""
        return thrust / np.where(thrust < 0, self.max_reverse, self.max_thrust)

    def from_fraction(self, fraction: Array) -> Array:
        return fraction * np.where(fraction < 0, self.max_reverse, self.max_thrust)
