"""The estimators that can stand between the odometry and a control law."""

import math
from typing import Literal

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.estimation.state_filter import StateFilter
from auv_core.estimation.water_filter import WaterFilter
from auv_core.frames import quat_at, rotation_between, scale, set_quat, set_vec, sub, to_body, vec_at
from auv_core.kernel import Row, Rows, kernel
from auv_core.state import ATTITUDE, POSITION, RATE, VELOCITY, estimates_at_rest
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import Vehicle

# filtered: the state filter on all of the odometry, updated with every message.
# compass: the state filter on the position and the heading alone, updated at each decision.
# raw: no filter, updated at each decision.
# water: the water filter, updated with every message.
EstimatorKind = Literal["filtered", "compass", "raw", "water"]


class Unfiltered:
    """The latest measurement as an estimate row with no disturbance, behind the interface of `StateFilter`.

    A twist that is NaN is replaced by the finite difference of the poses.
    """

    def __init__(self, count: int) -> None:
        self.estimate = estimates_at_rest(count)
        self.output = self.estimate
        self.corrected_position = self.estimate[:, POSITION : POSITION + 3]

    def tune(self, bandwidth: float) -> None:
        """There is nothing to tune."""

    def restart(self, rows: Mask, measured: Array) -> None:
        _copy_measurements(self.estimate, np.where(rows[:, None], measured, np.nan), np.zeros(len(rows)))

    def update(self, measured: Array, thrust: Array, dt: Array) -> Array:
        _copy_measurements(self.estimate, measured, dt)
        return self.estimate


@kernel(outputs=1)
def _copy_measurements(estimates: Rows, measurements: Rows, time_steps: Row) -> None:
    for i in range(len(estimates)):
        estimate, measured, dt = estimates[i], measurements[i], time_steps[i]
        if math.isnan(measured[POSITION]):
            continue
        position, attitude = vec_at(measured, POSITION), quat_at(measured, ATTITUDE)
        velocity, rate = vec_at(measured, VELOCITY), vec_at(measured, RATE)
        inverse_dt = 1.0 / dt if dt > 0.0 else 0.0
        if math.isnan(velocity[0]):
            velocity = scale(to_body(attitude, sub(position, vec_at(estimate, POSITION))), inverse_dt)
        if math.isnan(rate[0]):
            rate = scale(rotation_between(quat_at(estimate, ATTITUDE), attitude), inverse_dt)
        set_vec(estimate, POSITION, position)
        set_quat(estimate, ATTITUDE, attitude)
        set_vec(estimate, VELOCITY, velocity)
        set_vec(estimate, RATE, rate)


def make_estimator(kind: EstimatorKind, vehicle: VehicleBase, count: int = 1) -> StateFilter | Unfiltered:
    """The state filter needs an underwater vehicle's model, so any other vehicle goes unfiltered."""
    if kind == "raw" or not isinstance(vehicle, Vehicle):
        return Unfiltered(count)
    if kind == "water":
        return WaterFilter(vehicle, count)
    return StateFilter(vehicle, count, compass_only=kind == "compass")
