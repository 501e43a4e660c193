"""The PID of Sola, Le Chenadec and Clement 2022, with its published gains for the RexROV 2.

    tau = KP e + KD e' + KI integral(e)
    u   = pinv(B) tau

e is the error of the pose from a target that moves along the leg, and e' is the error of the twist. Both are in the
body frame. The law works on unfiltered measurements and has no anti-windup. It is the paper's baseline, not something
to fly.
"""

import math

import numpy as np

from auv_core.arrays import Array
from auv_core.errors import InputError
from auv_core.frames import (
    add_scaled,
    norm,
    normalize,
    quat_at,
    scale,
    set_vec,
    sub,
    to_body,
    to_euler,
    vec_at,
    wrap_angle,
)
from auv_core.guidance.reference import END, HEADING, SPEED, START, ends_of, starts_of
from auv_core.kernel import Row, Rows, kernel
from auv_core.state import ATTITUDE, POSITION, RATE, VELOCITY
from auv_core.vehicle.dynamics import ROTATION, TRANSLATION
from auv_core.vehicle.underwater import Vehicle

# The published gains, in SI units: one for the three forces, then one for the three torques.
KP = np.repeat([11993.888, 19460.069], 3)
KD = np.repeat([9077.459, 18880.925], 3)
KI = np.repeat([321.417, 2096.951], 3)
MAX_WRENCH = 5000.0  # N or N m, on each axis
MAX_SPEED = 1.0  # m/s, of the target

_MIN_MASS, _MAX_MASS = 1000.0, 3000.0  # kg; the gains are fixed, so they suit only a vehicle about as heavy as theirs
_TINY = 1e-9  # m; keeps a leg of no length from dividing by zero


class PaperPid:
    period = 0.05
    filtered = False

    def __init__(self, vehicle: Vehicle, count: int = 1) -> None:
        if not _MIN_MASS < vehicle.mass < _MAX_MASS:
            raise InputError(f"paper-pid has the RexROV 2's fixed gains, which do not suit {vehicle.name}")
        self._pseudoinverse = np.linalg.pinv(vehicle.allocation).T  # transposed, to multiply rows
        self._pose_error = np.zeros((count, 6))
        self._twist_error = np.zeros((count, 6))
        self._integral = np.zeros((count, 6))
        self._leg = np.zeros((count, 6))  # the start and the end of the last reference
        self._time_on_leg = np.zeros(count)

    def reset(self) -> None:
        self._integral[:] = 0.0

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        leg = np.concatenate([starts_of(reference), ends_of(reference)], axis=1)
        self._time_on_leg = np.where((leg == self._leg).all(1), self._time_on_leg + dt, 0.0)
        self._leg = leg
        _tracking_errors(self._pose_error, self._twist_error, np.nan_to_num(state), reference, self._time_on_leg)
        self._integral += self._pose_error * dt
        tau = KP * self._pose_error + KD * self._twist_error + KI * self._integral
        return np.asarray(np.clip(tau, -MAX_WRENCH, MAX_WRENCH) @ self._pseudoinverse)


@kernel(outputs=2)
def _tracking_errors(pose_errors: Rows, twist_errors: Rows, states: Rows, references: Rows, times_on_leg: Row) -> None:
    for i in range(len(states)):
        state, reference = states[i], references[i]
        q = normalize(quat_at(state, ATTITUDE))

        # The target leaves the leg's start when the leg is given, and stops at its end. It is level, and faces along
        # the leg unless the reference has a heading.
        span = sub(vec_at(reference, END), vec_at(reference, START))
        length = norm(span)
        tangent = scale(span, 1.0 / max(length, _TINY))
        speed = min(reference[SPEED], MAX_SPEED)
        travelled = speed * times_on_leg[i]
        target = add_scaled(vec_at(reference, START), tangent, min(travelled, length))
        target_velocity = scale(tangent, speed if travelled < length else 0.0)
        target_yaw = math.atan2(span[1], span[0]) if math.isnan(reference[HEADING]) else reference[HEADING]

        roll, pitch, yaw = to_euler(q)
        set_vec(pose_errors[i], TRANSLATION, to_body(q, sub(target, vec_at(state, POSITION))))
        set_vec(pose_errors[i], ROTATION, (-roll, -pitch, wrap_angle(target_yaw - yaw)))
        set_vec(twist_errors[i], TRANSLATION, sub(to_body(q, target_velocity), vec_at(state, VELOCITY)))
        set_vec(twist_errors[i], ROTATION, scale(vec_at(state, RATE), -1.0))
