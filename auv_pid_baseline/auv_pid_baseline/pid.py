"""A filtered line-of-sight PID with feed-forward and thrust allocation.

The gains are accelerations in the vehicle's time scale T, so one set suits any vehicle file. The
feed-forward is the vehicle's model plus the filter's disturbance, which is quicker than an
integral and cannot wind up past the thrust that was really applied. The integral removes the rest.
"""

import math
from collections.abc import Collection
from functools import cache

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.control.allocation import Allocator
from auv_core.frames import (
    UP,
    add,
    add_scaled,
    cross,
    dot,
    limit_norm,
    norm,
    quat_at,
    scale,
    set_vec,
    sub,
    to_body,
    to_world,
    vec_at,
    wrap_angle,
    yaw_of,
)
from auv_core.guidance.line_of_sight import line_of_sight
from auv_core.guidance.reference import DEPTH_ONLY, HEADING
from auv_core.kernel import Row, Rows, kernel
from auv_core.settings import Settings, setting
from auv_core.state import ATTITUDE, DISTURBANCE, POSITION, RATE, VELOCITY
from auv_core.vehicle import dynamics
from auv_core.vehicle.underwater import AXES, Vehicle


class Gains(Settings):
    kp: float = setting(0.7, "On the distance from the track, beyond what guidance asks.", "1/T^2", ge=0, le=20)
    ki: float = setting(0.22, "On the integral of the velocity error.", "1/T^2", ge=0, le=10)
    kd: float = setting(1.15, "On the velocity error.", "1/T", gt=0, le=20)
    heading_kp: float = setting(2.3, "On the heading error.", "1/T^2", ge=0, le=50)
    heading_kd: float = setting(2.0, "On the turn rate.", "1/T", ge=0, le=20)
    level_kp: float = setting(2.3, "On roll and pitch.", "1/T^2", ge=0, le=50)
    level_kd: float = setting(2.4, "On the roll and pitch rates.", "1/T", ge=0, le=20)
    feed_forward: float = setting(0.48, "The share of drag and current that is cancelled at once.", ge=0, le=1)
    torque_feed_forward: float = setting(0.65, "The share of unexplained torque that is cancelled.", ge=0, le=1)


class Pid:
    period = 0.0
    filtered = True

    def __init__(self, vehicle: Vehicle, count: int = 1, gains: Gains | None = None) -> None:
        self.wrench = np.zeros((count, 6))
        self._vehicle = vehicle
        self._model = dynamics.pack_models(vehicle)[0]
        self._integral = np.zeros((count, 6))  # and the load's lasting part
        self._track = np.zeros((count, 3))
        self._dead = np.zeros((count, vehicle.thrusters), dtype=bool)
        self._steers = AXES.index("sway") in Allocator(vehicle).lacking
        self.tune(gains or Gains())

    def tune(self, gains: Gains, disabled: Collection[int] = (), limit: float = 1.0) -> None:
        self._gains = np.array([getattr(gains, name) for name in Gains.model_fields], dtype=float)
        self._without = cache(lambda dead: Allocator(self._vehicle, {*disabled, *dead}, limit))

    def reset(self) -> None:
        self._integral[:] = self._dead[:] = 0

    def avoid(self, thrusters: Mask) -> None:
        self._dead[:] = thrusters

    def allocator(self, row: int = 0) -> Allocator:
        """That vehicle's, which leaves out the thrusters found dead."""
        return self._without(tuple(self._dead[row].nonzero()[0].tolist()))

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        _wrench(
            self.wrench, self._track, self._integral, state, reference, min(dt, 0.5),
            self._gains, self._model, self._vehicle.scales, self._steers,
        )  # fmt: skip
        kinds, thrust = self._dead @ (1 << np.arange(applied.shape[1])), np.empty_like(applied)
        for kind in set(kinds.tolist()):
            rows = kinds == kind
            thrust[rows] = self.allocator(int(rows.argmax())).allocate(self.wrench[rows], self._track[rows])
        return thrust


@kernel(outputs=3)
def _wrench(
    wrench: Rows, track: Rows, integral: Rows, estimate: Rows, reference: Rows, dt: float,
    gains: Row, model: Row, scales: Row, steers: bool,
) -> None:  # fmt: skip
    length, speed, time = vec_at(scales, 0)
    kp, ki, kd = gains[0] / time**2, gains[1] / time**2, gains[2] / time
    heading_kp, heading_kd = gains[3] / time**2, gains[4] / time
    level_kp, level_kd = gains[5] / time**2, gains[6] / time
    for i in range(len(wrench)):
        state, leg = estimate[i], reference[i]
        q, v, w = quat_at(state, ATTITUDE), vec_at(state, VELOCITY), vec_at(state, RATE)
        up, position = to_body(q, UP), vec_at(state, POSITION)
        if leg[DEPTH_ONLY]:
            position = (leg[0], leg[1], position[2])
        wanted, miss, tangent = line_of_sight(position, leg, scales)
        miss = limit_norm(miss, 0.25 * length)
        wanted = to_body(q, wanted)
        error = limit_norm(sub(wanted, v), 0.6 * speed)
        # Anti-windup: the load is fed forward, so the integral only makes up lost ground, and is kept small.
        lost = to_world(q, error)
        if norm(wanted) > 0.8 * speed:  # flat out, ground lost along the track cannot be made up
            lost = add_scaled(lost, tangent, -dot(lost, tangent))
        total = limit_norm(add_scaled(vec_at(integral[i], 0), lost, ki * dt), 0.05 * speed / time)
        set_vec(integral[i], 0, total)
        linear = add_scaled(to_body(q, add_scaled(total, miss, kp)), error, kd)
        linear = sub(linear, cross(w, v))

        pushed, twisted = dynamics.matrix_times(
            model, dynamics.MASS, vec_at(state, DISTURBANCE), vec_at(state, DISTURBANCE + 3)
        )
        # Model drag less the disturbance is the true load, however wrong the model; neither is safe
        # to cancel without the other. Part is cancelled at once, and the rest as it proves to last.
        load, lasting = to_world(q, sub(dynamics.damping(model, 0, v), pushed)), vec_at(integral[i], 3)
        lasting = add_scaled(lasting, sub(load, lasting), dt / (dt + 2.0 * time))
        # Anti-windup: a load that vanishes, as when a snagged vehicle comes free, is not held on to.
        lasting = limit_norm(lasting, norm(load) + 0.04 * model[dynamics.MASS] * speed / time)
        set_vec(integral[i], 3, lasting)
        load = to_body(q, add_scaled(lasting, sub(load, lasting), gains[7]))

        heading = leg[HEADING]
        if math.isnan(heading) and math.hypot(tangent[0], tangent[1]) > 0.1:
            heading = math.atan2(tangent[1], tangent[0])
        off = 0.0 if math.isnan(heading) else min(1.0, max(-1.0, wrap_angle(heading - yaw_of(q))))
        if steers:  # with no sway, the only way sideways is to point there
            ahead, aside = kd * wanted[0], linear[1] + load[1] * model[dynamics.INVERSE + 7]
            need = min(1.0, math.hypot(ahead, aside) * time / (0.1 * speed))
            off = need * min(1.0, max(-1.0, math.atan2(aside, ahead)))
        turning = dot(w, up)
        lean = cross(UP, up) if up[2] > 0.0 else limit_norm(scale(cross(UP, up), 1e6), 1.0)
        angular = add_scaled(scale(lean, level_kp), add_scaled(w, up, -turning), -level_kd)
        angular = add_scaled(angular, up, heading_kp * off - heading_kd * turning)

        force, torque = dynamics.matrix_times(model, dynamics.MASS, linear, angular)
        inertial, munk = dynamics.coriolis(model, v, w)
        static, _ = dynamics.restoring(model, q, 1.0)
        force = add(force, sub(add(inertial, load), static))
        torque = add_scaled(add(torque, munk), twisted, -gains[8])
        if leg[DEPTH_ONLY]:
            force = scale(up, to_world(q, force)[2])
        set_vec(wrench[i], 0, force)
        set_vec(wrench[i], 3, torque)
        set_vec(track[i], 0, scale(wanted, 1.0 / max(norm(wanted), 0.1 * speed)))
