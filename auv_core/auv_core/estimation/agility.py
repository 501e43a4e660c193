"""Scales the water filter's process noise on the translations, so that it is quick only when it has to be.

A quick filter passes sensor noise on to the thrusters, which then keep reversing. A slow one is late to see a change of
the current. So it is quiet while the motion is explained, and quick after a surprise. A large load can change by much,
as when a snag lets go, so after a surprise under such a load it is quicker still.
V and T are the vehicle's speed and time scales.
"""

import math

import numpy as np

from auv_core.arrays import Array
from auv_core.vehicle.underwater import Vehicle

_QUIET = 0.4  # the factor while nothing surprises
_INNOVATION_SMOOTHING = 0.3  # T; it takes out most of the sensor noise
_SURPRISING = 0.05  # V of smoothed innovation, from which the surprise grows; it is complete at twice this
_SURPRISE_MEMORY = 1.0  # T

_HEAVY_LOAD = 0.36  # of full thrust; the noise is doubled under this load
_HEAVY_LOAD_EXPONENT = 6  # steep, so that ordinary flight lets no more noise through
_LOAD_MEMORY = 4.0  # T; it counts for a while, as the current takes time to be unlearnt
_PROMPT = 0.3  # T; with a longer delay, a quicker filter would make the loop ring


class Agility:
    def __init__(self, vehicle: Vehicle, count: int) -> None:
        self._speed_scale, self._time_scale = vehicle.speed_scale, vehicle.time_scale
        self._full_thrust = vehicle.authority[:2].max()
        self._innovation = np.zeros((count, 3))  # V, smoothed
        self._surprise = np.zeros((count, 1))  # from 0 to 1
        self._recent_load = np.zeros((count, 1))  # its peak, as a fraction of full thrust
        self._factor_when_surprised = np.ones((count, 1))

    @property
    def noise_factor(self) -> Array:
        """A column, with an entry for each vehicle."""
        return _QUIET + self._surprise * (self._factor_when_surprised - _QUIET)

    def add_innovation(self, velocity: Array, dt: float) -> None:
        """`velocity` is the part of the measured one that the model does not explain, in m/s."""
        step = dt / self._time_scale
        self._innovation += min(1.0, step / _INNOVATION_SMOOTHING) * (velocity / self._speed_scale - self._innovation)
        surprise = np.linalg.norm(self._innovation, axis=1, keepdims=True) / _SURPRISING - 1
        self._surprise = np.clip(surprise, self._surprise * math.exp(-step / _SURPRISE_MEMORY), 1.0)

    def add_load(self, load: Array, delay: Array, dt: float) -> None:
        """`load` is the mean force of the water over `dt` seconds, in N, and `delay` is the loop's, in seconds."""
        fraction = np.linalg.norm(load, axis=1, keepdims=True) / self._full_thrust
        decay = math.exp(-dt / (_LOAD_MEMORY * self._time_scale))
        self._recent_load = np.clip(fraction, decay * self._recent_load, 1.0)
        is_prompt = delay[:, None] < _PROMPT * self._time_scale
        self._factor_when_surprised = 1 + is_prompt * (self._recent_load / _HEAVY_LOAD) ** _HEAVY_LOAD_EXPONENT
