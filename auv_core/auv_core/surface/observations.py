"""What a vessel's policy sees."""

import math
from collections.abc import Sequence

import numpy as np

from auv_core.arrays import Array, Mask, Observations
from auv_core.errors import InputError
from auv_core.frames import quat_at, vec_at, wrap_angle, yaw_of
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.state import ATTITUDE, POSITION, RATE, VELOCITY
from auv_core.surface.vessel import RUDDER_UNIT, Vessel

# Stored policies depend on these definitions: a changed feature needs a new name.
FEATURES = ("goal_ahead", "way", "nearness")
RESPONSE = "response"  # may follow them
_FIXED = 6  # values before the rays
_MEMORY = 5.0  # s over which the response is averaged


class VesselObservations:
    """The goal's bearing and distance, the speed and the rate of turn, and how near each ray ends.

    `response` is how much livelier than its file the vessel has lately been, to thrust and to rudder.
    """

    def __init__(self, vessel: Vessel, count: int, names: Sequence[str], reach: float) -> None:
        if tuple(names) not in (FEATURES, (*FEATURES, RESPONSE)):
            raise InputError(f"features: a vessel's are {', '.join(FEATURES)}, and then {RESPONSE} if wanted")
        self.width = _FIXED + vessel.rays + 2 * (RESPONSE in names)
        self._reach, self._limits = float(reach), vessel.forward_limit
        self._accelerations = np.array([vessel.max_thrust / vessel.mass, vessel.turn_rate * RUDDER_UNIT])
        # For each actuator: the last speed, and the sums of the command times the effect and times itself.
        self._memory = np.zeros((count, 2, 3))

    def feel(self, states: Array, applied: Array, dt: float) -> None:
        """Note what `applied` did in the `dt` since the last call; with a `dt` of 0, only the speeds."""
        _feel(self._memory, states, applied / self._limits, self._accelerations, float(dt))

    def forget(self, rows: Mask) -> None:
        """Those vessels are new, and at rest."""
        self._memory[rows] = 0.0

    def __call__(self, states: Array, goals: Array, ranges: Array) -> Observations:
        out = np.empty((len(states), self.width), dtype=np.float32)
        _fill(out, states, goals, ranges, self._memory, self._reach)
        return out


@kernel(outputs=1)
def _feel(memory: Rows, states: Rows, shares: Rows, accelerations: Row, dt: float) -> None:
    for i in range(len(memory)):
        for axis in range(2):
            own, share, speed = memory[i][axis], shares[i][axis], states[i][RATE + 2 if axis else VELOCITY]
            if 0.0 < dt < _MEMORY:
                kept = math.exp(-dt / _MEMORY)
                own[1] = kept * own[1] + share * (speed - own[0]) / accelerations[axis]
                own[2] = kept * own[2] + share * share * dt
            own[0] = speed


@jitable
def _bounded(value: float) -> float:
    return value / math.sqrt(1.0 + value * value / 36.0)


@kernel(outputs=1)
def _fill(features: Rows, states: Rows, goals: Rows, ranges: Rows, memory: Rows, reach: float) -> None:
    for i in range(len(features)):
        out, state, seen = features[i], states[i], ranges[i]
        x, y, _ = vec_at(state, POSITION)
        east, north = goals[i][0] - x, goals[i][1] - y
        distance, bearing = (
            math.hypot(east, north),
            wrap_angle(math.atan2(north, east) - yaw_of(quat_at(state, ATTITUDE))),
        )
        out[0], out[1] = 2.0 * math.cos(bearing), 2.0 * math.sin(bearing)
        out[2], out[3] = min(distance, 400.0) / 100.0 - 2.0, 4.0 * math.exp(-distance / 40.0)
        out[4], out[5] = _bounded(0.6 * state[VELOCITY]), _bounded(12.0 * state[RATE + 2])
        for ray in range(len(seen)):
            out[_FIXED + ray] = 80.0 / (20.0 + min(seen[ray], reach)) - 1.0
        for axis in range(len(out) - _FIXED - len(seen)):
            ratio = (memory[i][axis][1] + 1e-4) / (memory[i][axis][2] + 1e-4)
            out[_FIXED + len(seen) + axis] = math.log(min(max(ratio, 0.01), 300.0))
