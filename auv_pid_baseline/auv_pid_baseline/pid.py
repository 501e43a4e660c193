"""A line-of-sight PID with model-based feed-forward and thrust allocation.

It acts on the water filter's eta = (p, q), nu = (v, w), disturbance d and current c, which are predicted over the
loop's delay. With v_r = v - R(q)^T c the velocity through the water, each decision computes:

    guidance          v_d, e_p = the desired velocity and the cross-track error
    translation       v_r' = R(q)^T (ki integral(R(q) (v_d - v)) + kp e_p) + kd (v_d - v) - w x v_r
    feed_forward      f    = k D(v_r) v_r - M d on the translations, partly low-passed
    heading           e_psi
    attitude          w'   = PID on the tilt and on e_psi
    inverse_dynamics  tau  = M nu_r' + C(nu_r) nu_r + f + the net weight, with only a part of the water's torque
    surfacing         what is left of tau when the vehicle has no position, has no depth, or is afloat
    stuck_thruster    tau less the wrench of a thruster that is off but still runs
    allocation        u    = the thrust within limits that comes nearest to tau

The module of each name gives its equations in full, in the notation of `auv_core.vehicle.dynamics`.
"""

import math
from collections.abc import Collection

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.control.allocation import Allocator
from auv_core.estimation.estimators import EstimatorKind
from auv_core.estimation.water_filter import modelled_drag, prediction_time
from auv_core.frames import (
    UP,
    Vec,
    add,
    add_scaled,
    cross,
    norm,
    quat_at,
    scale,
    set_vec,
    sub,
    tilt_ahead,
    to_body,
    to_world,
    vec_at,
)
from auv_core.guidance.line_of_sight import line_of_sight
from auv_core.guidance.reference import DEPTH_ONLY, LEG_VELOCITY, YAW_RATE
from auv_core.guidance.speed_governor import TILT_LOOK_AHEAD
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.state import (
    ANGULAR_DISTURBANCE,
    ATTITUDE,
    CURRENT,
    DRAG_FACTOR,
    LINEAR_DISTURBANCE,
    POSITION,
    RATE,
    STUCK_WRENCH,
    TORQUE_GAIN,
    VELOCITY,
)
from auv_core.vehicle import dynamics
from auv_core.vehicle.dynamics import ROTATION, TRANSLATION
from auv_core.vehicle.underwater import Vehicle
from auv_pid_baseline import attitude, feed_forward, heading, inverse_dynamics, stuck_thruster, surfacing, translation
from auv_pid_baseline.gains import Gains, pack_gains, unpack_gains

__all__ = ["Gains", "Pid"]

_MAX_STEP = 0.5  # s; a gap in the odometry is not integrated as if one error had lasted throughout

# Of the vehicle's speed scale. Below this desired speed the direction of travel fades out, so that the allocator gives
# up no direction of a hold.
_TRACK_FADE_SPEED = 0.1

# Offsets in a memory row. Each term is a linear and an angular acceleration in the body frame.
_PROPORTIONAL, _INTEGRAL, _DERIVATIVE = 0, 6, 12
_TRACK = 18  # the direction of travel in the body frame, for the allocator
_TILTING = 21  # from 0 when level to 1 when it must be righted first, for the allocator
_HOLDING = 22  # from 0 to 1 while a stuck thruster drives it up or down and would tip it over, for the allocator
_MEMORY_SIZE = 23

# Offsets in a row of what the thrusters that are in use can do.
_MAX_TORQUE = 0  # N m about each axis
_CONTROLLED_TORQUE = 3  # the same, with 0 for an axis that is not controlled
_SWAY_SPEED = 6  # m/s; the top speed sideways, or 0 if sway is not controlled
_LEADING_END = 7  # 1 to fly bow first where the heading is free, and -1 for stern first
_HAS_EVERY_AXIS = 8  # 1 if they control all six
_CAPABILITY_SIZE = 9
_SWAY = 1
# Of the hull's length. A vehicle whose vertical thrust is this far aft dips its bow to rise, so it goes better astern.
_ADVERSE_LEVER_ARM = 0.05


class Pid:
    """Controls `count` vehicles. `wrench` is the last tau of each, before allocation."""

    period = 0.0
    filtered = True
    estimator_kind: EstimatorKind = "water"
    usual_tilt = math.radians(15)

    def __init__(self, vehicle: Vehicle, count: int = 1, gains: Gains | None = None) -> None:
        self.wrench = np.zeros((count, 6))
        self._memory = np.zeros((count, _MEMORY_SIZE))
        self._integral = np.zeros((count, 3))  # m/s^2, in the world frame
        self._attitude_integral = np.zeros((count, 3))  # rad/s^2, in the body frame
        self._low_passed_load = np.zeros((count, 3))  # N, in the world frame
        self._avoided = np.zeros((count, vehicle.thrusters), dtype=bool)
        self._capabilities = np.zeros((count, _CAPABILITY_SIZE))
        self._vehicle = vehicle
        self._model = dynamics.pack_models(vehicle)[0]
        self.tune(gains or Gains())

    def tune(self, gains: Gains, disabled: Collection[int] = (), limit: float = 1.0) -> None:
        """Set the gains, the thrusters that are not to be used, and the fraction of full thrust that may be."""
        self._gains = pack_gains(gains)
        self._disabled = frozenset(disabled)
        self._thrust_limit = limit
        self._allocators: dict[tuple[int, ...], Allocator] = {}  # for each set of avoided thrusters met so far
        self.avoid(self._avoided)

    def reset(self) -> None:
        self._integral[:] = 0.0
        self._attitude_integral[:] = 0.0
        self._low_passed_load[:] = 0.0

    def avoid(self, thrusters: Mask) -> None:
        """Vehicles that do without the same thrusters are allocated as one group."""
        self._attitude_integral[(thrusters & ~self._avoided).any(1)] = 0.0  # it was making up for that thruster
        self._avoided[:] = thrusters
        bit_masks = self._avoided @ (1 << np.arange(self._vehicle.thrusters))
        self._groups = []
        for bit_mask in np.unique(bit_masks):
            rows = np.flatnonzero(bit_masks == bit_mask)
            allocator = self.allocator(rows[0])
            self._groups.append((rows, allocator))
            controlled = allocator.controlled_authority
            sway_speed = self._vehicle.terminal_speed(controlled)[_SWAY]
            leading_end = -1.0 if allocator.pitch_with_heave > _ADVERSE_LEVER_ARM * self._vehicle.length_scale else 1.0
            self._capabilities[rows] = [
                *allocator.authority[ROTATION:],
                *controlled[ROTATION:],
                sway_speed,
                leading_end,
                not allocator.uncontrolled_axes,
            ]

    def allocator(self, row: int = 0) -> Allocator:
        """That vehicle's allocator, which leaves out the thrusters that are disabled or have failed."""
        avoided = tuple(self._avoided[row].nonzero()[0].tolist())
        if avoided not in self._allocators:
            self._allocators[avoided] = Allocator(self._vehicle, self._disabled.union(avoided), self._thrust_limit)
        return self._allocators[avoided]

    def terms(self) -> dict[str, Array]:
        """The parts of `wrench`, which add up to it. The feed-forward holds every part that comes from the model."""
        offsets = {"proportional": _PROPORTIONAL, "integral": _INTEGRAL, "derivative": _DERIVATIVE}
        feedback = {name: self._memory[:, at : at + 6] @ self._vehicle.total_mass for name, at in offsets.items()}
        return feedback | {"feed_forward": self.wrench - sum(feedback.values())}

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        _control(
            self.wrench,
            self._memory,
            self._integral,
            self._attitude_integral,
            self._low_passed_load,
            state,
            reference,
            min(dt, _MAX_STEP),
            self._gains,
            self._model,
            self._vehicle.scales,
            self._capabilities,
        )
        track, tilting = self._memory[:, _TRACK:_TILTING], self._memory[:, _TILTING, None]
        holding = self._memory[:, _HOLDING, None]
        if len(self._groups) == 1:
            _, allocator = self._groups[0]
            return allocator.allocate(self.wrench, track, tilting, holding)
        thrust = np.empty(self._avoided.shape)
        for rows, allocator in self._groups:
            thrust[rows] = allocator.allocate(self.wrench[rows], track[rows], tilting[rows], holding[rows])
        return thrust


@jitable
def _guidance(estimate: Row, reference: Row, tilt: float, holding: float, scales: Row) -> tuple[Vec, Vec, Vec]:
    """The desired velocity, the cross-track error and the leg's tangent, in the world frame."""
    p = surfacing.position_to_steer_by(vec_at(estimate, POSITION), reference)
    p = add_scaled(p, vec_at(reference, LEG_VELOCITY), -prediction_time(estimate))  # the leg moves on meanwhile
    velocity, error, tangent = line_of_sight(p, reference, scales)
    if reference[DEPTH_ONLY]:  # it goes where the water takes it
        east, north, _ = to_world(quat_at(estimate, ATTITUDE), vec_at(estimate, VELOCITY))
        return (east, north, velocity[2]), error, tangent
    velocity, error = translation.give_way(velocity, error, vec_at(estimate, CURRENT), tilt, holding)
    return velocity, error, tangent


@jitable
def _set_term(memory: Row, offset: int, linear: Vec, angular: Vec) -> None:
    set_vec(memory, offset + TRANSLATION, linear)
    set_vec(memory, offset + ROTATION, angular)


@kernel(outputs=5)
def _control(
    wrenches: Rows,
    memories: Rows,
    integrals: Rows,
    attitude_integrals: Rows,
    low_passed_loads: Rows,
    estimates: Rows,
    references: Rows,
    dt: float,
    gains_row: Row,
    model: Row,
    scales: Row,
    capabilities: Rows,
) -> None:
    length_scale, speed_scale, time_scale = vec_at(scales, 0)
    gains = unpack_gains(gains_row, time_scale)
    for i in range(len(wrenches)):
        estimate, reference, memory = estimates[i], references[i], memories[i]
        q, v, w = quat_at(estimate, ATTITUDE), vec_at(estimate, VELOCITY), vec_at(estimate, RATE)
        current = vec_at(estimate, CURRENT)
        v_r = sub(v, to_body(q, current))
        up, tilt = to_body(q, UP), tilt_ahead(q, w, TILT_LOOK_AHEAD * time_scale)
        max_torque, controlled_torque = (
            vec_at(capabilities[i], _MAX_TORQUE),
            vec_at(capabilities[i], _CONTROLLED_TORQUE),
        )

        stuck_force, stuck_torque = vec_at(estimate, STUCK_WRENCH), vec_at(estimate, STUCK_WRENCH + ROTATION)
        holding = capabilities[i][_HAS_EVERY_AXIS] * stuck_thruster.holding_of(stuck_torque, max_torque)

        world_velocity, cross_track_error, tangent = _guidance(estimate, reference, tilt, holding, scales)
        v_d = to_body(q, world_velocity)

        # The translation loop.
        e_v = translation.velocity_error(v_d, v, speed_scale)
        integral = translation.update_integral(integrals[i], e_v, q, v_d, tangent, dt, gains, speed_scale, time_scale)
        linear_p, linear_i, linear_d = translation.feedback(cross_track_error, e_v, integral, q, gains, length_scale)
        v_r_dot = sub(add(add(linear_p, linear_i), linear_d), cross(w, v_r))

        # The load feed-forward.
        disturbance_force, disturbance_torque = dynamics.matrix_times(
            model, dynamics.MASS, vec_at(estimate, LINEAR_DISTURBANCE), vec_at(estimate, ANGULAR_DISTURBANCE)
        )
        load = feed_forward.estimate_load(model, q, v_r, modelled_drag(estimate), disturbance_force)
        low_passed = feed_forward.low_pass_load(low_passed_loads[i], load, dt, model, speed_scale, time_scale)
        f = feed_forward.feed_forward_force(load, low_passed, q, gains)

        # The attitude loop.
        sway_speed = capabilities[i][_SWAY_SPEED] / estimate[DRAG_FACTOR] ** 0.5
        if sway_speed == 0.0 and not reference[DEPTH_ONLY]:
            e_psi = heading.steering_error(v_d, v_r_dot, f, model, gains, speed_scale, time_scale)
        else:
            leading_end = capabilities[i][_LEADING_END]
            e_psi = heading.reference_error(
                q, reference, tangent, leading_end, sub(world_velocity, current), sway_speed
            )
            e_psi += reference[YAW_RATE] * prediction_time(estimate)
        tilting = attitude.tilting_of(tilt)
        angular_p, angular_d = attitude.feedback(e_psi, reference[YAW_RATE], up, w, tilting, gains)
        angular_i = attitude.update_integral(
            attitude_integrals[i], e_psi, up, tilting, dt, gains, controlled_torque, model
        )
        w_dot = add(add(angular_p, angular_i), angular_d)

        # The wrench.
        force, torque = inverse_dynamics.model_based_wrench(
            model, q, v_r, w, v_r_dot, w_dot, f, disturbance_torque, gains, tilt
        )
        torque = inverse_dynamics.torque_to_command(torque, vec_at(estimate, TORQUE_GAIN), max_torque)
        if reference[DEPTH_ONLY]:
            force, torque = surfacing.wrench(force, torque, reference, q, w, estimate[DRAG_FACTOR], model, time_scale)
        if reference[DEPTH_ONLY] and not capabilities[i][_HAS_EVERY_AXIS]:
            tilting = attitude.tilting_of(tilt - stuck_thruster.tolerated_heel(stuck_force, up, model[dynamics.WEIGHT]))
            stuck_force = stuck_thruster.force_to_cancel_when_heeled(stuck_force, up)
        set_vec(wrenches[i], TRANSLATION, sub(force, stuck_force))
        set_vec(wrenches[i], ROTATION, sub(torque, stuck_torque))

        _set_term(memory, _PROPORTIONAL, linear_p, angular_p)
        _set_term(memory, _INTEGRAL, linear_i, angular_i)
        _set_term(memory, _DERIVATIVE, linear_d, angular_d)
        # A vehicle that is tilting must be able to brake, so its force along the track is no longer the first to go.
        memory[_TILTING], memory[_HOLDING] = tilting, holding * stuck_thruster.munk_risk(v_r, speed_scale)
        set_vec(
            memory, _TRACK, scale(v_d, (1.0 - max(tilting, holding)) / max(norm(v_d), _TRACK_FADE_SPEED * speed_scale))
        )
