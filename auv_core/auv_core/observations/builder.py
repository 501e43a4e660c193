"""What a policy sees. Everything is in the body frame and in the vehicle's own scales, so a policy
is the same at any place, depth and heading, and on a leg of any length."""

import math
from collections.abc import Callable, Sequence
from importlib.metadata import entry_points

import numpy as np

from auv_core.arrays import Array, Observations
from auv_core.errors import InputError
from auv_core.estimation.state_filter import StateFilter
from auv_core.frames import UP, Vec, norm, quat_at, scale, set_vec, sub, to_body, vec_at, wrap_angle, yaw_of
from auv_core.guidance.line_of_sight import line_of_sight
from auv_core.guidance.reference import HEADING, REFERENCE_SIZE
from auv_core.kernel import Kernel, Row, Rows, jitable, kernel
from auv_core.observations import sola
from auv_core.state import ATTITUDE, DISTURBANCE, POSITION, RATE, VELOCITY
from auv_core.vehicle.underwater import Vehicle

# A feature from another package: (vehicle, estimate, reference, last thrust) -> (vehicles, width).
Feature = Callable[[Vehicle, Array, Array, Array], Array]
PLUGIN_GROUP = "auv.features"

# In the order in which `_fill` writes them. Stored policies depend on these definitions: a changed
# feature needs a new name.
_WIDTHS = {
    "wanted_velocity": 3,
    "wanted_direction": 3,
    "velocity_error": 3,
    "track_error": 3,
    "heading_error": 3,
    "tilt": 2,
    "velocity": 3,
    "rate": 3,
    "disturbance": 6,
}
_FIXED = sum(_WIDTHS.values())
DEFAULT_FEATURES = (*_WIDTHS, "last_thrust")
NOISE = "action_noise"  # a Gaussian value for each thruster, for a policy that samples its actions


class Features:
    """Computes the named features, side by side, in the vehicle's `scales` unless given others."""

    def __init__(
        self, vehicle: Vehicle, count: int, names: Sequence[str] = DEFAULT_FEATURES, scales: Array | None = None
    ) -> None:
        self._scales = vehicle.scales if scales is None else scales
        self.names = tuple(names)
        self._vehicle, self._count = vehicle, count
        self._limits = np.array([vehicle.max_thrust, vehicle.max_reverse])
        self._random = np.random.default_rng(0)
        self._tables: list[tuple[Kernel, Observations]] = []
        self._columns: dict[str, Observations] = {}
        for fill, widths in (
            (_fill, _WIDTHS | {"last_thrust": vehicle.thrusters}),
            (sola.fill, sola.WIDTHS | {"paper_last_action": vehicle.thrusters}),
        ):
            if widths.keys() & names:
                table = np.zeros((count, sum(widths.values())), dtype=np.float32)
                self._tables.append((fill, table))
                self._columns |= zip(widths, np.hsplit(table, np.cumsum(list(widths.values()))), strict=False)
        self._plugins = {name: _plugin(name) for name in names if name not in (*self._columns, NOISE)}

    @property
    def width(self) -> int:
        at_rest = StateFilter(self._vehicle, self._count).estimate
        idle = np.zeros((self._count, self._vehicle.thrusters))
        return int(self(at_rest, np.zeros((self._count, REFERENCE_SIZE)), idle).shape[1])

    def __call__(self, estimate: Array, reference: Array, thrust: Array) -> Observations:
        for fill, table in self._tables:
            fill(table, estimate, reference, thrust, self._limits, self._scales)
        if self.names == DEFAULT_FEATURES:
            return self._tables[0][1].copy()
        parts = dict(self._columns)
        for name, feature in self._plugins.items():
            parts[name] = feature(self._vehicle, estimate, reference, thrust).reshape(len(thrust), -1)  # type: ignore[assignment]
        if NOISE in self.names:
            parts[NOISE] = self._random.standard_normal(thrust.shape, dtype=np.float32)
        return np.concatenate([parts[name] for name in self.names], axis=1, dtype=np.float32)


def _plugin(name: str) -> Feature:
    """Only installed packages add features, so a policy file cannot name code to be run."""
    for entry in entry_points(group=PLUGIN_GROUP, name=name):
        feature: Feature = entry.load()
        return feature
    raise InputError(f"the feature '{name}' is neither built in nor an installed {PLUGIN_GROUP} entry point")


@jitable
def _squash(v: Vec, unit: float) -> Vec:
    """Linear in `v / unit` near zero, and never longer than 3."""
    return scale(v, 1.0 / (unit + norm(v) / 3.0))


@kernel(outputs=1)
def _fill(features: Rows, estimate: Rows, reference: Rows, thrust: Rows, limits: Rows, scales: Row) -> None:
    length, speed, time = vec_at(scales, 0)
    for i in range(len(features)):
        out, state, leg, last = features[i], estimate[i], reference[i], thrust[i]
        q, v = quat_at(state, ATTITUDE), vec_at(state, VELOCITY)
        wanted, miss, _ = line_of_sight(vec_at(state, POSITION), leg, scales)
        wanted = to_body(q, wanted)
        set_vec(out, 0, scale(wanted, 1.5 / speed))
        set_vec(out, 3, scale(wanted, 1.5 / (norm(wanted) + 0.05 * speed)))
        set_vec(out, 6, _squash(sub(wanted, v), 0.08 * speed))
        set_vec(out, 9, _squash(to_body(q, miss), 0.08 * length))
        if math.isnan(leg[HEADING]):
            set_vec(out, 12, (0.0, 0.0, -1.0))
        else:
            error = wrap_angle(leg[HEADING] - yaw_of(q))
            set_vec(out, 12, (error / (0.2 + abs(error) / 3.0), 1.0 - math.cos(error), 1.0))
        up = to_body(q, UP)
        out[15], out[16] = 4.0 * up[0], 4.0 * up[1]
        set_vec(out, 17, scale(v, 2.0 / speed))
        set_vec(out, 20, _squash(vec_at(state, RATE), 0.3 / time))
        set_vec(out, 23, _squash(vec_at(state, DISTURBANCE), 0.15 * speed / time))
        set_vec(out, 26, _squash(vec_at(state, DISTURBANCE + 3), 0.6 / (time * time)))
        for j in range(len(last)):
            out[_FIXED + j] = 2.0 * last[j] / (limits[1][j] if last[j] < 0.0 else limits[0][j])
