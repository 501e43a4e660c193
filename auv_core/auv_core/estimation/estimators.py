"""What a law makes of odometry before it acts on it."""

import math
from typing import Literal

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.estimation.state_filter import StateFilter
from auv_core.frames import quat_at, rotation_between, scale, set_quat, set_vec, sub, to_body, vec_at
from auv_core.kernel import Row, Rows, kernel
from auv_core.state import ATTITUDE, ESTIMATE_SIZE, POSITION, RATE, VELOCITY
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import Vehicle

# The filter on all of the odometry; a filter on its position and heading alone; no filter.
EstimatorKind = Literal["filtered", "compass", "raw"]


class Unfiltered:
    """The last measurement that was heard, laid out as an estimate. A missing twist is the change of pose."""

    def __init__(self, count: int) -> None:
        self.estimate = np.zeros((count, ESTIMATE_SIZE))
        self.estimate[:, ATTITUDE + 3] = 1.0
        self.anchored_position = self.estimate[:, :3]

    def tune(self, bandwidth: float) -> None:
        """It has none."""

    def restart(self, rows: Mask, measured: Array) -> None:
        self.update(np.where(rows[:, None], measured, np.nan), measured, np.zeros(len(rows)))

    def update(self, measured: Array, thrust: Array, dt: Array) -> Array:
        _take(self.estimate, measured, dt)
        return self.estimate


@kernel(outputs=1)
def _take(estimate: Rows, measured: Rows, steps: Row) -> None:
    for i in range(len(estimate)):
        out, seen = estimate[i], measured[i]
        if math.isnan(seen[POSITION]):
            continue
        p, q, rate = vec_at(seen, POSITION), quat_at(seen, ATTITUDE), 1.0 / steps[i] if steps[i] > 0.0 else 0.0
        v, w = vec_at(seen, VELOCITY), vec_at(seen, RATE)
        set_vec(out, VELOCITY, scale(to_body(q, sub(p, vec_at(out, POSITION))), rate) if math.isnan(v[0]) else v)
        set_vec(out, RATE, scale(rotation_between(quat_at(out, ATTITUDE), q), rate) if math.isnan(w[0]) else w)
        set_vec(out, POSITION, p)
        set_quat(out, ATTITUDE, q)


def make_estimator(senses: EstimatorKind, vehicle: VehicleBase, count: int = 1) -> StateFilter | Unfiltered:
    """`filtered` is updated with every odometry, the others at each decision. The filter has no model of a vessel."""
    if senses == "raw" or not isinstance(vehicle, Vehicle):
        return Unfiltered(count)
    return StateFilter(vehicle, count, compass_only=senses == "compass")
