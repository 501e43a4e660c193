"""A line-of-sight PID with model-based feed-forward and thrust allocation.

From the state filter's eta = (p, q), nu = (v, w) and disturbance d, each decision computes:

    guidance          v_d, e_p = the desired velocity and the cross-track error
    translation       v'  = R(q)^T (ki integral(R(q) (v_d - v)) + kp e_p) + kd (v_d - v) - w x v
    feed_forward      f   = D(nu) nu - M d on the translations, partly low-passed
    attitude          w'  = PD on the tilt and on the heading error
    inverse_dynamics  tau = M nu' + C(nu) nu + f + the net weight, less a part of the disturbance's torque
    allocation        u   = the thrust within limits that comes nearest to tau

The module of each name gives its equations in full, in the notation of `auv_core.vehicle.dynamics`.
"""

from collections.abc import Collection

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.control.allocation import Allocator
from auv_core.frames import UP, norm, quat_at, scale, set_vec, to_body, to_world, vec_at
from auv_core.guidance.line_of_sight import line_of_sight
from auv_core.guidance.reference import DEPTH_ONLY, START
from auv_core.kernel import Row, Rows, kernel
from auv_core.state import ANGULAR_DISTURBANCE, ATTITUDE, LINEAR_DISTURBANCE, POSITION, RATE, VELOCITY
from auv_core.vehicle import dynamics
from auv_core.vehicle.underwater import AXES, Vehicle
from auv_pid_baseline import attitude, feed_forward, inverse_dynamics, translation
from auv_pid_baseline.gains import Gains, pack_gains, unpack_gains

__all__ = ["Gains", "Pid"]

_MAX_STEP = 0.5  # s; a gap in the odometry is not integrated as if one error had lasted throughout

# Of the vehicle's speed scale. Below this desired speed the direction of travel fades out, so that the allocator gives
# up no direction of a hold.
_TRACK_FADE_SPEED = 0.1


class Pid:
    """Controls `count` vehicles. `wrench` is the last tau of each, before allocation."""

    period = 0.0
    filtered = True

    def __init__(self, vehicle: Vehicle, count: int = 1, gains: Gains | None = None) -> None:
        self.wrench = np.zeros((count, 6))
        self._track = np.zeros((count, 3))  # the direction of travel, in the body frame
        self._integral = np.zeros((count, 3))  # m/s^2, in the world frame
        self._low_passed_load = np.zeros((count, 3))  # N, in the world frame
        self._dead = np.zeros((count, vehicle.thrusters), dtype=bool)
        self._vehicle = vehicle
        self._model = dynamics.pack_models(vehicle)[0]
        self._lacks_sway = AXES.index("sway") in Allocator(vehicle).uncontrolled_axes
        self.tune(gains or Gains())

    def tune(self, gains: Gains, disabled: Collection[int] = (), limit: float = 1.0) -> None:
        """Set the gains, the thrusters that are not to be used, and the fraction of full thrust that may be."""
        self._gains = pack_gains(gains)
        self._disabled = frozenset(disabled)
        self._thrust_limit = limit
        self._allocators: dict[tuple[int, ...], Allocator] = {}  # for each set of dead thrusters met so far

    def reset(self) -> None:
        self._integral[:] = 0.0
        self._low_passed_load[:] = 0.0
        self._dead[:] = False

    def avoid(self, thrusters: Mask) -> None:
        self._dead[:] = thrusters

    def allocator(self, row: int = 0) -> Allocator:
        """That vehicle's allocator, which leaves out the thrusters that are disabled or were found dead."""
        dead = tuple(self._dead[row].nonzero()[0].tolist())
        if dead not in self._allocators:
            self._allocators[dead] = Allocator(self._vehicle, self._disabled.union(dead), self._thrust_limit)
        return self._allocators[dead]

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        _control(
            self.wrench,
            self._track,
            self._integral,
            self._low_passed_load,
            state,
            reference,
            min(dt, _MAX_STEP),
            self._gains,
            self._model,
            self._vehicle.scales,
            self._lacks_sway,
        )
        return self._allocate()

    def _allocate(self) -> Array:
        """The thrust for `wrench`. Vehicles that have the same dead thrusters are allocated as one batch."""
        if not self._dead.any():
            return self.allocator().allocate(self.wrench, self._track)
        thrust = np.empty(self._dead.shape)
        bit_masks = self._dead @ (1 << np.arange(self._vehicle.thrusters))
        for bit_mask in set(bit_masks.tolist()):
            rows = np.flatnonzero(bit_masks == bit_mask)
            thrust[rows] = self.allocator(rows[0]).allocate(self.wrench[rows], self._track[rows])
        return thrust


@kernel(outputs=4)
def _control(
    wrenches: Rows,
    tracks: Rows,
    integrals: Rows,
    low_passed_loads: Rows,
    estimates: Rows,
    references: Rows,
    dt: float,
    gains_row: Row,
    model: Row,
    scales: Row,
    lacks_sway: bool,
) -> None:
    length_scale, speed_scale, time_scale = vec_at(scales, 0)
    gains = unpack_gains(gains_row, time_scale)
    for i in range(len(wrenches)):
        estimate, reference = estimates[i], references[i]
        q, v, w = quat_at(estimate, ATTITUDE), vec_at(estimate, VELOCITY), vec_at(estimate, RATE)
        up = to_body(q, UP)

        # Guidance. When only the depth can be trusted, the vehicle is taken to be above or below the leg's start.
        p = vec_at(estimate, POSITION)
        if reference[DEPTH_ONLY]:
            start = vec_at(reference, START)
            p = (start[0], start[1], p[2])
        world_velocity, cross_track_error, tangent = line_of_sight(p, reference, scales)
        v_d = to_body(q, world_velocity)

        # The translation loop.
        e_v = translation.velocity_error(v_d, v, speed_scale)
        integral = translation.update_integral(integrals[i], e_v, q, v_d, tangent, dt, gains, speed_scale, time_scale)
        v_dot = translation.linear_acceleration(cross_track_error, e_v, integral, q, v, w, gains, length_scale)

        # The load feed-forward.
        disturbance_force, disturbance_torque = dynamics.matrix_times(
            model, dynamics.MASS, vec_at(estimate, LINEAR_DISTURBANCE), vec_at(estimate, ANGULAR_DISTURBANCE)
        )
        load = feed_forward.estimate_load(model, q, v, disturbance_force)
        low_passed = feed_forward.low_pass_load(low_passed_loads[i], load, dt, model, speed_scale, time_scale)
        f = feed_forward.feed_forward_force(load, low_passed, q, gains)

        # The attitude loop.
        if lacks_sway:
            e_psi = attitude.steering_heading_error(v_d, v_dot, f, model, gains, speed_scale, time_scale)
        else:
            e_psi = attitude.reference_heading_error(q, reference, tangent)
        w_dot = attitude.angular_acceleration(e_psi, up, w, gains)

        # The wrench. When only the depth can be trusted, only the vertical part of the force is kept.
        force, torque = inverse_dynamics.model_based_wrench(model, q, v, w, v_dot, w_dot, f, disturbance_torque, gains)
        if reference[DEPTH_ONLY]:
            _, _, vertical_force = to_world(q, force)
            force = scale(up, vertical_force)
        set_vec(wrenches[i], dynamics.TRANSLATION, force)
        set_vec(wrenches[i], dynamics.ROTATION, torque)
        set_vec(tracks[i], 0, scale(v_d, 1.0 / max(norm(v_d), _TRACK_FADE_SPEED * speed_scale)))
