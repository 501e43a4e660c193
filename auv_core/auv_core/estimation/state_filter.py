"""The state filter: smooth pose and twist with no lag, and the disturbance that the model misses.

It predicts with the vehicle's model and the thrust that was really commanded, then corrects with
two Kalman filters of (position, velocity, disturbance): one for the three translations and one for
the three rotations. The disturbance takes up currents, ballast and weak thrusters.
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.frames import (
    ZERO,
    Quat,
    Vec,
    add,
    add_scaled,
    from_euler,
    limit_norm,
    norm,
    normalize,
    quat_at,
    rotate_by,
    rotation_between,
    scale,
    set_quat,
    set_vec,
    sub,
    to_body,
    to_euler,
    to_world,
    vec_at,
    yaw_of,
)
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.state import ATTITUDE, DISTURBANCE, ESTIMATE_SIZE, POSITION, RATE, STATE_SIZE, VELOCITY
from auv_core.vehicle import dynamics
from auv_core.vehicle.underwater import Vehicle

# The memory row: the true position, the part of past jumps not yet passed on, the linear
# disturbance in the world frame, the upper triangles of both covariances, and whether it has begun.
_ANCHOR, _EASING, _PUSH, _LINEAR, _ANGULAR, _STARTED = 0, 3, 6, 9, 15, 21

MAX_GAP = 1.0  # s; after a longer silence the filter starts from the next measurement

Cov = tuple[float, float, float, float, float, float]  # pp, pv, pd, vv, vd, dd


class StateFilter:
    """Filters `count` vehicles. A measurement is a state row; a NaN twist is estimated instead.

    With `compass_only` it reads the position and the heading, and leaves roll and pitch to the model.
    """

    def __init__(self, vehicle: Vehicle, count: int = 1, bandwidth: float = 1.0, compass_only: bool = False) -> None:
        self._compass_only = compass_only
        self.estimate = np.zeros((count, ESTIMATE_SIZE))
        self.estimate[:, ATTITUDE + 3] = 1.0
        self._memory = np.zeros((count, _STARTED + 1))
        self._vehicle = vehicle
        self._model = dynamics.pack_models(vehicle)[0]
        self._columns = vehicle.allocation.T.ravel()
        self.tune(bandwidth)

    def tune(self, bandwidth: float) -> None:
        """Above 1 it follows the measurements more closely; below 1 it is smoother."""
        length, speed, time = self._vehicle.scales
        period, trust = self._vehicle.odometry_period, bandwidth**4
        # The more a vehicle's motion hangs on its drag, the figure least well known, the less the model is trusted.
        slope = self._vehicle.linear_damping + 0.8 * speed * self._vehicle.quadratic_damping
        doubt = max(1.0, time * slope[0] / self._vehicle.total_mass[0, 0])
        # Each group: the noise densities of position, velocity, acceleration and jerk.
        linear = [0.06 * length, 0.04 * speed, 0.02 * doubt * speed / time**0.5, 0.12 * doubt * speed / time**1.5]
        angular = [0.1, 0.1 / time, 0.06 / time**0.5 / time, 0.35 / time**1.5 / time]
        self._noise = np.square([linear, angular]) * [period, period, trust, trust]

    @property
    def anchored_position(self) -> Array:
        """The position with every correction applied in full; `estimate` eases into them."""
        return self._memory[:, _ANCHOR : _ANCHOR + 3]

    def restart(self, rows: Mask, measured: Array) -> None:
        """Start those rows afresh from their measurements."""
        idle = np.zeros((len(rows), self._vehicle.thrusters))
        self.update(np.where(rows[:, None], measured, np.nan), idle, np.zeros(len(rows)))

    def update(self, measured: Array, thrust: Array, dt: Array) -> Array:
        """Advance each row by its `dt` under `thrust`. A row whose position is NaN only predicts."""
        if self._compass_only:
            measured = measured.copy()
            _keep_heading(measured, self.estimate, dt)
        _update(
            self.estimate, self._memory, measured, thrust, dt,
            self._model, self._columns, self._noise, self._vehicle.scales,
        )  # fmt: skip
        return self.estimate


@kernel(outputs=1)
def _keep_heading(measured: Rows, estimate: Rows, steps: Row) -> None:
    """Give each measurement the roll and pitch that are expected of it, and no twist."""
    for i in range(len(measured)):
        seen, dt = measured[i], steps[i]
        roll, pitch, _ = to_euler(rotate_by(quat_at(estimate[i], ATTITUDE), scale(vec_at(estimate[i], RATE), dt)))
        known = 1.0 if 0.0 < dt <= MAX_GAP else 0.0
        set_quat(seen, ATTITUDE, from_euler(known * roll, known * pitch, yaw_of(quat_at(seen, ATTITUDE))))
        for at in range(VELOCITY, STATE_SIZE):
            seen[at] = math.nan


@jitable
def _spread(memory: Row, at: int, noise: Row, dt: float) -> Cov:
    pp, pv, pd = vec_at(memory, at)
    vv, vd, dd = vec_at(memory, at + 3)
    return (
        pp + dt * (2.0 * pv + dt * vv),
        pv + dt * (vv + pd + dt * vd),
        pd + dt * vd,
        vv + dt * (2.0 * vd + dt * dd + noise[2]),
        vd + dt * dd,
        dd + dt * noise[3],
    )


@jitable
def _observe(c: Cov, column: Vec, total: float) -> tuple[Cov, Vec]:
    """The covariance after one measurement, and that measurement's gains."""
    p, v, d = column
    a, b, e = p / total, v / total, d / total
    return (c[0] - a * p, c[1] - a * v, c[2] - a * d, c[3] - b * v, c[4] - b * d, c[5] - e * d), (a, b, e)


@jitable
def _correct(memory: Row, at: int, noise: Row, dt: float, off: Vec, slip: Vec) -> tuple[Vec, Vec, Vec]:
    """Changes of position, velocity and disturbance for errors of position (`off`) and velocity."""
    c = _spread(memory, at, noise, dt)
    c, gain = _observe(c, (c[0], c[1], c[2]), c[0] + noise[0] / dt)
    dp, dv, dd = scale(off, gain[0]), scale(off, gain[1]), scale(off, gain[2])
    if not math.isnan(slip[0]):
        slip = sub(slip, dv)
        c, gain = _observe(c, (c[1], c[3], c[4]), c[3] + noise[1] / dt)
        dp, dv, dd = add_scaled(dp, slip, gain[0]), add_scaled(dv, slip, gain[1]), add_scaled(dd, slip, gain[2])
    set_vec(memory, at, (c[0], c[1], c[2]))
    set_vec(memory, at + 3, (c[3], c[4], c[5]))
    return dp, dv, dd


@jitable
def _start(out: Row, memory: Row, seen: Row, noise: Rows, time: float) -> None:
    for at in range(len(memory)):
        memory[at] = 0.0
    for at in range(ESTIMATE_SIZE):
        out[at] = seen[at] if at < STATE_SIZE and not math.isnan(seen[at]) else 0.0
    set_quat(out, ATTITUDE, normalize(quat_at(seen, ATTITUDE)))
    set_vec(memory, _ANCHOR, vec_at(seen, POSITION))
    for group in range(2):
        at, density = _LINEAR + 6 * group, noise[group]
        doubt = 100.0 if math.isnan(seen[VELOCITY + 3 * group]) else 10.0
        memory[at], memory[at + 3] = 10.0 * density[0], doubt * density[1]
        memory[at + 5] = density[3] * time
    memory[_STARTED] = 1.0


@jitable
def _damped(model: Row, axis: int, v: Vec, rate: Vec, h: float) -> Vec:
    """One step of `v`, with the drag's slope taken implicitly so that no speed makes it diverge."""
    i, j, m = dynamics.LINEAR + axis, dynamics.QUADRATIC + axis, dynamics.INVERSE + 7 * axis
    return (
        v[0] + h * rate[0] / (1.0 + h * model[m] * (0.5 * model[i] + model[j] * abs(v[0]))),
        v[1] + h * rate[1] / (1.0 + h * model[m + 7] * (0.5 * model[i + 1] + model[j + 1] * abs(v[1]))),
        v[2] + h * rate[2] / (1.0 + h * model[m + 14] * (0.5 * model[i + 2] + model[j + 2] * abs(v[2]))),
    )


@jitable
def _predict(
    out: Row, memory: Row, model: Row, force: Vec, torque: Vec, dt: float, speed: float, time: float
) -> tuple[Vec, Quat, Vec, Vec]:
    p, q, v, w = vec_at(memory, _ANCHOR), quat_at(out, ATTITUDE), vec_at(out, VELOCITY), vec_at(out, RATE)
    push, twist = vec_at(out, DISTURBANCE), vec_at(out, DISTURBANCE + 3)
    steps = 1 + int(dt / (0.125 * time))
    h = dt / steps
    for _ in range(steps):
        dv, dw = dynamics.acceleration(model, q, v, w, force, torque, 1.0)
        v1 = limit_norm(_damped(model, 0, v, add(dv, push), h), 5.0 * speed)
        w1 = limit_norm(_damped(model, 3, w, add(dw, twist), h), 10.0 / time)
        p = add_scaled(p, to_world(q, add(v, v1)), 0.5 * h)
        q = rotate_by(q, scale(add(w, w1), 0.5 * h))
        v, w = v1, w1
    return p, q, v, w


@kernel(outputs=2)
def _update(
    estimate: Rows, memories: Rows, measured: Rows, thrust: Rows, steps: Row,
    model: Row, columns: Row, noise: Rows, scales: Row,
) -> None:  # fmt: skip
    length, speed, time = vec_at(scales, 0)
    for i in range(len(estimate)):
        out, memory, seen, dt = estimate[i], memories[i], measured[i], steps[i]
        heard = not math.isnan(seen[POSITION])
        if memory[_STARTED] == 0.0 or not 0.0 < dt <= MAX_GAP:
            if heard:
                _start(out, memory, seen, noise, time)
            continue
        force, torque = dynamics.thrust_wrench(columns, thrust[i])
        p, q, v, w = _predict(out, memory, model, force, torque, dt, speed, time)
        push, twist = vec_at(memory, _PUSH), vec_at(out, DISTURBANCE + 3)
        easing = scale(vec_at(memory, _EASING), 1.0 / (1.0 + dt / (3.0 * time)))
        if heard:
            # A jump is the navigation filter changing its mind, not motion: move the anchor alone.
            off = sub(vec_at(seen, POSITION), p)
            if norm(off) > 0.25 * length + speed * dt:
                p, easing, off = vec_at(seen, POSITION), add(easing, off), ZERO
            slip = to_world(q, sub(vec_at(seen, VELOCITY), v))
            dp, dv, dd = _correct(memory, _LINEAR, noise[0], dt, off, slip)
            p, v = add(p, dp), add(v, to_body(q, dv))
            push = limit_norm(add(push, dd), 10.0 * speed / time)

            off = rotation_between(q, quat_at(seen, ATTITUDE))
            if norm(off) > 0.6 + 2.0 * dt / time:
                q, off = normalize(quat_at(seen, ATTITUDE)), ZERO
            dp, dv, dd = _correct(memory, _ANGULAR, noise[1], dt, off, sub(vec_at(seen, RATE), w))
            q, w = rotate_by(q, dp), add(w, dv)
            twist = limit_norm(add(twist, dd), 30.0 / (time * time))
        set_vec(memory, _ANCHOR, p)
        set_vec(memory, _EASING, easing)
        set_vec(memory, _PUSH, push)
        set_vec(out, POSITION, sub(p, easing))
        set_quat(out, ATTITUDE, q)
        set_vec(out, VELOCITY, v)
        set_vec(out, RATE, w)
        set_vec(out, DISTURBANCE, to_body(q, push))
        set_vec(out, DISTURBANCE + 3, twist)
