"""The upward thrust, and what it tells of how far the hull has been lifted out of the water."""

import math

from auv_core import frames
from auv_core.arrays import Array
from auv_core.vehicle.underwater import Vehicle

# Of the weight. Where nothing tells whether it is rising, the vehicle is taken to be this much heavier than its file.
WEIGHT_MARGIN = 0.03

_SMOOTHING_TIME = 0.5  # s; takes out the controller's answer to sensor noise
# Staying this far under keeps noise in the depth from lifting the hull again.
_CLEARANCE = 0.1  # hull lengths, and at least the next
_LEAST_CLEARANCE = 0.1  # m


class Lift:
    def __init__(self, vehicle: Vehicle) -> None:
        self.force = 0.0  # N upwards, smoothed
        self.clearance = max(_LEAST_CLEARANCE, _CLEARANCE * vehicle.length_scale)  # m
        self._forces = vehicle.allocation[:3]
        self._net_weight = max(0.0, vehicle.weight - vehicle.buoyancy)
        self._height = float(vehicle.size[2])
        self._buoyancy = vehicle.buoyancy

    @property
    def excess(self) -> float:
        """The newtons beyond those that carry the vehicle's weight under water."""
        return self.force - self._net_weight

    def update(self, attitude: frames.Quat, thrust: Array, dt: float) -> None:
        _, _, force = frames.to_world(attitude, frames.vec_at((self._forces @ thrust).tolist(), 0))
        if math.isfinite(force):
            self.force += (force - self.force) * dt / (_SMOOTHING_TIME + dt)

    def resting_z(self, z: float) -> float:
        """For a vehicle that has stalled at `z`: the highest z that it can keep without holding its hull in the air."""
        emerged = self._height * min(1.0, max(0.0, self.excess / self._buoyancy))
        return z - emerged - self.clearance
