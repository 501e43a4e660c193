"""A vessel's ranging sensor: rays evenly all round, anticlockwise from the bow, with no noise."""

import math

import numpy as np

import auv_sim.jit  # noqa: F401
from auv_core.arrays import Array, Mask
from auv_core.kernel import Row, Rows, kernel
from auv_core.state import POSITION
from auv_core.surface.vessel import Vessel
from auv_sim.port.layout import BOX_COUNT, COS, HALF_LENGTH, HALF_WIDTH, SIN, X, Y

_TINY = 1e-30  # keeps a ray that is parallel to a box's side from dividing by zero


class RangeSensor:
    def __init__(self, vessel: Vessel, count: int) -> None:
        self.ranges = np.zeros((count, vessel.rays))  # m from the vessel's centre; its full range where nothing is
        angles = np.arange(vessel.rays) * 2 * math.pi / vessel.rays
        self._ray_cos = np.cos(angles)
        self._ray_sin = np.sin(angles)
        self._max_range = float(vessel.range)

    def read(self, rows: Mask, states: Array, yaws: Array, ports: Array) -> None:
        """Update `ranges` in those rows."""
        _cast_rays(
            self.ranges, states, np.ascontiguousarray(yaws), ports, rows, self._ray_cos, self._ray_sin, self._max_range
        )


@kernel(outputs=1, on_board=False)
def _cast_rays(
    ranges: Rows, states: Rows, yaws: Row, ports: Rows, rows: Row, ray_cos: Row, ray_sin: Row, max_range: float
) -> None:
    """Each ray against each box by the slab method, in the box's frame."""
    for i in range(len(ranges)):
        if not rows[i]:
            continue
        out = ranges[i]
        bow_x, bow_y = math.cos(yaws[i]), math.sin(yaws[i])
        for ray in range(len(out)):
            out[ray] = max_range
        for k in range(BOX_COUNT):
            box = ports[i, k]
            half_length, half_width = box[HALF_LENGTH], box[HALF_WIDTH]
            dx, dy = states[i, POSITION] - box[X], states[i, POSITION + 1] - box[Y]
            x = dx * box[COS] + dy * box[SIN]
            y = dy * box[COS] - dx * box[SIN]
            if half_length == 0.0 or abs(x) - half_length > max_range or abs(y) - half_width > max_range:
                continue
            bow_cos = bow_x * box[COS] + bow_y * box[SIN]
            bow_sin = bow_y * box[COS] - bow_x * box[SIN]
            for ray in range(len(out)):
                # The distance along the ray for each metre of the box's x, and of its y.
                per_x = 1.0 / (ray_cos[ray] * bow_cos - ray_sin[ray] * bow_sin + _TINY)
                per_y = 1.0 / (ray_cos[ray] * bow_sin + ray_sin[ray] * bow_cos + _TINY)
                enter = max(max(-x * per_x - half_length * abs(per_x), -y * per_y - half_width * abs(per_y)), 0.0)
                leave = min(-x * per_x + half_length * abs(per_x), -y * per_y + half_width * abs(per_y))
                out[ray] = min(out[ray], enter if enter <= leave else max_range)
