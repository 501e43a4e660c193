"""Lowers a leg's speed so that the vehicle stays upright, whichever controller follows it.

A hull that moves through the water at a speed U is turned broadside by the Munk moment, dM U^2 sin(2 alpha) / 2, where
dM is the difference between its masses along two axes. A tilt then grows at the rate U sqrt(dM / I), and a loop with a
delay can hold it only while that rate times the delay is small. That gives one limit on U. The other is feedback: the
speed is cut as the vehicle tilts, whatever tilts it, and given back slowly.

V and T are the vehicle's speed and time scales.
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.frames import dot, limit_norm, norm, quat_at, ramp, set_vec, sub, tilt_ahead, vec_at
from auv_core.guidance.line_of_sight import FLAT_OUT
from auv_core.guidance.reference import DEPTH_ONLY, END, LEG_VELOCITY, SPEED
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.state import ATTITUDE, CURRENT, DELAY, POSITION, RATE, TORQUE_GAIN
from auv_core.vehicle.underwater import Vehicle

TILT_LOOK_AHEAD = 0.35  # T; a tilt that is growing quickly counts as what it will be this much later
_MAX_GROWTH = 1.2  # the tilt's growth rate times the delay; no PD loop can hold more than 1.4
# The cut begins above the tilt of ordinary flight. This suits a policy, which leans into its work.
USUAL_TILT = math.radians(32)
_CUT_RANGE = math.radians(17)  # by this much more, only the least speed is left
_RECOVERY = 0.25  # V/T at which the limit rises again
_LEAST_SPEED = 0.15  # V; the vehicle always keeps going, so that a lasting heel does not strand it
_TINY = 1e-9  # keeps a hull with no Munk moment, or a vehicle at its goal, from dividing by zero


class SpeedGovernor:
    """For `count` vehicles. `limit` is the latest limit of each, in m/s over the ground."""

    def __init__(self, vehicle: Vehicle, count: int = 1) -> None:
        self.usual_tilt = USUAL_TILT  # rad
        self._scales = vehicle.scales
        self._top_speed = FLAT_OUT * vehicle.speed_scale
        self.limit = np.full(count, self._top_speed)
        surge, sway, heave, roll, pitch, _ = np.diag(vehicle.total_mass)
        self._munk = np.array([abs(heave - sway) / roll, abs(heave - surge) / pitch])  # dM / I, in 1/m^2

    def restart(self, rows: Mask) -> None:
        self.limit[rows] = self._top_speed

    def govern(self, reference: Array, estimate: Array, dt: float) -> Array:
        """A copy of the reference rows with their speeds limited. `estimate` has the water filter's rows."""
        governed = reference.copy()
        _govern(governed, self.limit, estimate, dt, self.usual_tilt, self._munk, self._scales)
        return governed


@kernel(outputs=2)
def _govern(
    references: Rows, limits: Row, estimates: Rows, dt: float, usual_tilt: float, munk: Row, scales: Row
) -> None:
    _, speed_scale, time_scale = vec_at(scales, 0)
    least_speed = _LEAST_SPEED * speed_scale
    for i in range(len(references)):
        reference, estimate = references[i], estimates[i]
        roll_gain, pitch_gain, _ = vec_at(estimate, TORQUE_GAIN)
        growth = math.sqrt(max(munk[0] * roll_gain, munk[1] * pitch_gain, _TINY))  # 1/s for each m/s
        water_speed = _MAX_GROWTH / (growth * estimate[DELAY])
        limit = min(
            limits[i] + _RECOVERY * speed_scale / time_scale * dt, _ground_speed(water_speed, estimate, reference)
        )

        tilt = tilt_ahead(quat_at(estimate, ATTITUDE), vec_at(estimate, RATE), TILT_LOOK_AHEAD * time_scale)
        cut = ramp(tilt, usual_tilt, usual_tilt + _CUT_RANGE)
        leg_speed = norm(vec_at(reference, LEG_VELOCITY))
        if cut > 0.0:
            limit = min(limit, (1.0 - cut) * min(max(reference[SPEED], leg_speed), speed_scale))
        limits[i] = min(max(limit, least_speed), FLAT_OUT * speed_scale)
        if not reference[DEPTH_ONLY]:  # the way up has no Munk moment, and must not be slowed
            reference[SPEED] = min(reference[SPEED], limits[i])
            if leg_speed > limits[i]:
                set_vec(reference, LEG_VELOCITY, limit_norm(vec_at(reference, LEG_VELOCITY), limits[i]))


@jitable
def _ground_speed(water_speed: float, estimate: Row, reference: Row) -> float:
    """The speed towards the leg's end at which the vehicle moves through the water at `water_speed`.

    A following current is given no credit, as a hull with little drag feels the same.
    """
    to_end = sub(vec_at(reference, END), vec_at(estimate, POSITION))
    current = vec_at(estimate, CURRENT)
    along = dot(current, to_end) / max(norm(to_end), _TINY)
    across_squared = dot(current, current) - along * along
    return math.sqrt(max(0.0, water_speed * water_speed - across_squared)) + min(along, 0.0)
