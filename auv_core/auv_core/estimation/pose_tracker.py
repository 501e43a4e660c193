"""The filtered position and heading, for a node that follows the vehicle but does not control it."""

from typing import NamedTuple

import numpy as np

from auv_core import frames
from auv_core.estimation.estimators import make_estimator
from auv_core.estimation.odometry import OdometrySample
from auv_core.state import ATTITUDE, POSITION
from auv_core.vehicle.base import VehicleBase

_MIN_PERIOD = 0.045  # s; just under 20 Hz odometry's period. Quicker updates would cost time and tell nothing more


class TrackedPose(NamedTuple):
    position: frames.Vec
    yaw: float
    dt: float  # since the last one; 0 for the first, and after the clock went back
    stamp: float = 0.0  # s, of its odometry
    attitude: frames.Quat = (0.0, 0.0, 0.0, 1.0)


class PoseTracker:
    def __init__(self, vehicle: VehicleBase) -> None:
        self._filter = make_estimator("filtered", vehicle)
        self._no_thrust = np.zeros((1, vehicle.actuator_count))  # the filter's disturbance stands in for the thrust
        self._skipped = 0.0

    def update(self, sample: OdometrySample) -> TrackedPose | None:
        """None for odometry that came too soon after the last to be used."""
        dt = self._skipped + sample.dt if sample.dt > 0 else 0.0
        if 0 < dt < _MIN_PERIOD:
            self._skipped = dt
            return None
        self._skipped = 0.0
        estimate = self._filter.update(np.array([sample.state]), self._no_thrust, np.array([dt]))[0].tolist()
        position = frames.vec_at(self._filter.corrected_position[0].tolist(), POSITION)
        attitude = frames.quat_at(estimate, ATTITUDE)
        return TrackedPose(position, frames.yaw_of(attitude), dt, sample.stamp, attitude)
