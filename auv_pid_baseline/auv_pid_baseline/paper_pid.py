"""The PID of Sola, Le Chenadec and Clement 2022, with its published gains for the RexROV 2.

It works on unfiltered measurements, has no anti-windup, and chases a point that moves along the
leg at 1 m/s. It is the paper's baseline, not something to fly.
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
from auv_core.guidance.reference import END, HEADING, SPEED, START
from auv_core.kernel import Row, Rows, kernel
from auv_core.state import ATTITUDE, POSITION, RATE, VELOCITY
from auv_core.vehicle.underwater import Vehicle

KP = np.repeat([11993.888, 19460.069], 3)
KD = np.repeat([9077.459, 18880.925], 3)
KI = np.repeat([321.417, 2096.951], 3)
MAX_WRENCH = 5000.0
MAX_SPEED = 1.0


class PaperPid:
    period = 0.05
    filtered = False

    def __init__(self, vehicle: Vehicle, count: int = 1) -> None:
        if not 1000 < vehicle.mass < 3000:
            raise InputError(f"paper-pid has the RexROV 2's fixed gains, which do not suit {vehicle.name}")
        self._inverse = np.linalg.pinv(vehicle.allocation).T
        self._errors = np.zeros((count, 12))
        self._integral = np.zeros((count, 6))
        self._legs = np.zeros((count, 6))
        self._clock = np.zeros(count)

    def reset(self) -> None:
        self._integral[:] = 0.0

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        same_leg = (self._legs == reference[:, :6]).all(1)
        self._clock = np.where(same_leg, self._clock + dt, 0.0)
        self._legs[:] = reference[:, :6]
        _errors(self._errors, np.nan_to_num(state), reference, self._clock)
        pose, twist = self._errors[:, :6], self._errors[:, 6:]
        self._integral += pose * dt
        wrench = np.clip(KP * pose + KD * twist + KI * self._integral, -MAX_WRENCH, MAX_WRENCH)
        return np.asarray(wrench @ self._inverse)


@kernel(outputs=1)
def _errors(errors: Rows, measured: Rows, reference: Rows, clock: Row) -> None:
    for i in range(len(errors)):
        out, state, leg = errors[i], measured[i], reference[i]
        q = normalize(quat_at(state, ATTITUDE))
        span = sub(vec_at(leg, END), vec_at(leg, START))
        extent, speed = norm(span), min(leg[SPEED], MAX_SPEED)
        tangent = scale(span, 1.0 / max(extent, 1e-9))
        target = add_scaled(vec_at(leg, START), tangent, min(speed * clock[i], extent))
        velocity = scale(tangent, speed if speed * clock[i] < extent else 0.0)
        heading = math.atan2(span[1], span[0]) if math.isnan(leg[HEADING]) else leg[HEADING]
        roll, pitch, yaw = to_euler(q)
        set_vec(out, 0, to_body(q, sub(target, vec_at(state, POSITION))))
        set_vec(out, 3, (-roll, -pitch, wrap_angle(heading - yaw)))
        set_vec(out, 6, sub(to_body(q, velocity), vec_at(state, VELOCITY)))
        set_vec(out, 9, scale(vec_at(state, RATE), -1.0))
