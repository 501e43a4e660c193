"""The terms that a vessel's policy observes.

The constants bring each term's usual values in a port to about 1, which suits a neural network. Stored policies
depend on these definitions: a changed term needs a new name.
"""

import math
from collections.abc import Sequence

import numpy as np

from auv_core.arrays import Array, Mask, Observations
from auv_core.errors import InputError
from auv_core.frames import quat_at, vec_at, wrap_angle, yaw_of
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.observations.layout import Layout
from auv_core.state import ATTITUDE, POSITION, SURGE_SPEED, YAW_RATE
from auv_core.surface.vessel import PROPELLER, RUDDER, RUDDER_UNIT, Vessel

_LAYOUT = Layout()

_GOAL_AHEAD = _LAYOUT.add("goal_ahead", width=4)
_BEARING_GAIN = 2.0
_MAX_DISTANCE = 400.0  # m; all goals beyond this look equally far
_DISTANCE_UNIT = 100.0  # m
_PROXIMITY_GAIN = 4.0
_PROXIMITY_DISTANCE = 40.0  # m; the proximity resolves the last tens of metres, which the distance barely does


@jitable
def goal_ahead_term(state: Row, goal: Row) -> tuple[float, float, float, float]:
    """The cosine and sine of the goal's bearing from the bow, its distance, and its proximity."""
    x, y, _ = vec_at(state, POSITION)
    east, north = goal[0] - x, goal[1] - y
    distance = math.hypot(east, north)
    bearing = wrap_angle(math.atan2(north, east) - yaw_of(quat_at(state, ATTITUDE)))
    centred_distance = min(distance, _MAX_DISTANCE) / _DISTANCE_UNIT - _MAX_DISTANCE / _DISTANCE_UNIT / 2
    proximity = _PROXIMITY_GAIN * math.exp(-distance / _PROXIMITY_DISTANCE)
    return (_BEARING_GAIN * math.cos(bearing), _BEARING_GAIN * math.sin(bearing), centred_distance, proximity)


_MOTION = _LAYOUT.add("way", width=2)
_SPEED_GAIN = 0.6  # s/m
_YAW_RATE_GAIN = 12.0  # s/rad
_SATURATION = 6.0  # the bound of both values, since nothing bounds the speed of a vessel with no drag


@jitable
def motion_term(state: Row) -> tuple[float, float]:
    """The surge speed and the yaw rate."""
    return (_saturate(_SPEED_GAIN * state[SURGE_SPEED]), _saturate(_YAW_RATE_GAIN * state[YAW_RATE]))


@jitable
def _saturate(value: float) -> float:
    return value / math.sqrt(1.0 + value * value / (_SATURATION * _SATURATION))


_NEARNESS = _LAYOUT.add_last("nearness")  # one value for each ray
_NEARNESS_GAIN = 80.0  # m
_NEARNESS_OFFSET = 20.0  # m; keeps the value finite at a range of zero


@jitable
def nearness_term(distance: float, max_range: float) -> float:
    """The inverse of one ray's range, which resolves near obstacles best: 3 at contact, and 0 at 60 m."""
    return _NEARNESS_GAIN / (_NEARNESS_OFFSET + min(distance, max_range)) - 1.0


FEATURES = _LAYOUT.names

# This term is optional. It follows the others, with one value for each actuator.
RESPONSE = "response"
_RESPONSE_TIME_CONSTANT = 5.0  # s; longer is less noisy, and slower to notice a change
_RESPONSE_PRIOR = 1e-4  # s; added to both sums, so that the response is 1 until the actuator has been used
_MIN_RESPONSE, _MAX_RESPONSE = 0.01, 300.0  # noise can make the ratio negative or huge, and its logarithm is taken

# Offsets in the sums that are kept for each actuator, with u the command as a fraction of its limit.
_LAST_SPEED = 0  # the surge speed or the yaw rate at the last update
_MEASURED_SUM = 1  # s; of u times the change of speed, over the acceleration that the file gives at u = 1
_EXPECTED_SUM = 2  # s; of u^2 dt, which is what the measured sum would be if the file were right
_SUMS_SIZE = 3


@jitable
def response_term(sums: Row) -> float:
    """The logarithm of how many times more strongly the vessel has lately responded to an actuator than its file says.

    That ratio is a least-squares fit of the acceleration to the command, with exponential forgetting.
    """
    ratio = (sums[_MEASURED_SUM] + _RESPONSE_PRIOR) / (sums[_EXPECTED_SUM] + _RESPONSE_PRIOR)
    return math.log(min(max(ratio, _MIN_RESPONSE), _MAX_RESPONSE))


class VesselObservations:
    """Computes the observations of `count` vessels, whose rays are cut off at `reach` metres."""

    def __init__(self, vessel: Vessel, count: int, names: Sequence[str], reach: float) -> None:
        if tuple(names) not in (FEATURES, (*FEATURES, RESPONSE)):
            raise InputError(f"features: a vessel's are {', '.join(FEATURES)}, and then {RESPONSE} if wanted")
        self._with_response = RESPONSE in names
        self.width = _LAYOUT.width(vessel.rays)
        if self._with_response:
            self.width += vessel.actuator_count
        self._max_range = float(reach)
        self._limits = vessel.forward_limit
        self._full_accelerations = np.empty(vessel.actuator_count)
        self._full_accelerations[PROPELLER] = vessel.max_thrust / vessel.mass
        self._full_accelerations[RUDDER] = vessel.turn_rate * RUDDER_UNIT
        self._sums = np.zeros((count, vessel.actuator_count, _SUMS_SIZE))

    def update_response(self, states: Array, applied: Array, dt: float) -> None:
        """Update the response with what the command `applied` did in the last `dt` seconds.

        A `dt` of 0 only records the speeds.
        """
        _update_response(self._sums, states, applied / self._limits, self._full_accelerations, float(dt))

    def reset(self, rows: Mask) -> None:
        """Reset the response of those vessels, which start again at rest."""
        self._sums[rows] = 0.0

    def __call__(self, states: Array, goals: Array, ranges: Array) -> Observations:
        """From state rows, each vessel's goal (east and north, m) and the range along each of its rays (m)."""
        table = np.empty((len(states), self.width), dtype=np.float32)
        _fill(table, states, goals, ranges, self._sums, self._max_range, self._with_response)
        return table


@kernel(outputs=1)
def _update_response(all_sums: Rows, states: Rows, commands: Rows, full_accelerations: Row, dt: float) -> None:
    for i in range(len(all_sums)):
        for actuator, speed_column in ((PROPELLER, SURGE_SPEED), (RUDDER, YAW_RATE)):
            sums, u, speed = all_sums[i][actuator], commands[i][actuator], states[i][speed_column]
            if 0.0 < dt < _RESPONSE_TIME_CONSTANT:
                decay = math.exp(-dt / _RESPONSE_TIME_CONSTANT)
                change = speed - sums[_LAST_SPEED]
                sums[_MEASURED_SUM] = decay * sums[_MEASURED_SUM] + u * change / full_accelerations[actuator]
                sums[_EXPECTED_SUM] = decay * sums[_EXPECTED_SUM] + u * u * dt
            sums[_LAST_SPEED] = speed


@kernel(outputs=1)
def _fill(
    table: Rows, states: Rows, goals: Rows, all_ranges: Rows, all_sums: Rows, max_range: float, with_response: bool
) -> None:
    for i in range(len(table)):
        row, state, ranges = table[i], states[i], all_ranges[i]
        for j, value in enumerate(goal_ahead_term(state, goals[i])):
            row[_GOAL_AHEAD + j] = value
        for j, value in enumerate(motion_term(state)):
            row[_MOTION + j] = value
        for ray in range(len(ranges)):
            row[_NEARNESS + ray] = nearness_term(ranges[ray], max_range)
        if with_response:
            for actuator in (PROPELLER, RUDDER):
                row[_NEARNESS + len(ranges) + actuator] = response_term(all_sums[i][actuator])
