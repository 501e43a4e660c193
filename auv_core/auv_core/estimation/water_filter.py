"""The water filter: the state filter, in velocity through the water and with the loop's delay allowed for.

It has the equations of `state_filter`, with these changes:

    nu_r = nu - (R(q)^T c, 0)       takes the place of nu in the model, so drag and the Munk moment are the real ones
    u(t - delay)                    takes the place of u, and its torque is scaled by the gains g
    k D                             takes the place of the drag on the translations, where k is under 1

`current` estimates c and k, `thrust_response` the delay and g, `stuck_thrust` adds to u, and `agility` sets the process
noise. The filter's output is the state at the time when a command sent now will act: it predicts over the delay, with
the commands that are still on their way.
T is the vehicle's time scale.
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.estimation import state_filter
from auv_core.estimation.actuation.delay_line import DelayLine, mix
from auv_core.estimation.actuation.stuck_thrust import StuckThrust
from auv_core.estimation.actuation.thrust_response import ThrustResponse
from auv_core.estimation.agility import Agility
from auv_core.estimation.current import CurrentEstimator
from auv_core.estimation.pose_difference import PoseDifference
from auv_core.estimation.state_filter import JUMP_OFFSET, MAX_GAP, WORLD_DISTURBANCE, StateFilter
from auv_core.frames import ZERO, Vec, add, cross, quat_at, scale, set_quat, set_vec, sub, to_body, to_world, vec_at
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.state import (
    ANGULAR_DISTURBANCE,
    ATTITUDE,
    CURRENT,
    DELAY,
    DRAG_FACTOR,
    ESTIMATE_SIZE,
    LINEAR_DISTURBANCE,
    POSITION,
    RATE,
    STUCK_WRENCH,
    TORQUE_GAIN,
    VELOCITY,
    WATER_ESTIMATE_SIZE,
)
from auv_core.vehicle import dynamics
from auv_core.vehicle.underwater import Vehicle

_CURRENT_PERIOD = 0.2  # T between updates of the current, which changes slowly
_PERIOD_SMOOTHING = 0.1  # for each measurement, so that jitter does not reach the thrust
_HORIZON = 0.85  # of the delay; predicting over all of it gains little, and rings if the delay was overestimated
_TRANSLATION_BANDWIDTH = 0.8  # of the state filter's; the model is better, so less noise need be let through
# The rotations are followed more quickly than the state filter does, as a tilt must be met before it has grown.
_ROTATION_BANDWIDTH = 1.05
_ROTATION_JERK = 1.5  # a further factor on the square root of the disturbance's noise density
_CHANCE_DEAD = 0.5  # of a thruster that is withdrawn for a test; the torque may as well be a tether's

# Offsets in a row of what is learnt from.
_UNPOWERED = 0  # the model's linear and angular acceleration with no thrust
_LOAD = 6  # N, in the world frame
_INERTIAL_FORCE = 9  # N, in the world frame
_WORLD_VELOCITY = 12  # m/s over the ground
_ROTATION_MATRIX = 15  # R(q), column after column
_EVIDENCE_SIZE = 24


class WaterFilter(StateFilter):
    """`output` has the rows that a controller acts on, and `estimate` the state at the time of the measurement.

    All the vehicles of a batch share one time step. Call `learn` after each `update`; it can wait until the thrust has
    been sent.
    """

    def __init__(self, vehicle: Vehicle, count: int = 1, bandwidth: float = 1.0) -> None:
        super().__init__(vehicle, count, bandwidth)
        self.output = np.zeros((count, WATER_ESTIMATE_SIZE))
        self.output[:, :ESTIMATE_SIZE] = self.estimate
        self.response = ThrustResponse(vehicle, count)
        self.water = CurrentEstimator(vehicle, count)
        self.acting_thrust = np.zeros((count, vehicle.thrusters))  # N; the commands, after the delay and the lag
        self.stuck = StuckThrust(vehicle, count)
        self._command = np.zeros((count, vehicle.thrusters))
        self._period = vehicle.odometry_period  # s between measurements, smoothed
        self._delay_line = DelayLine(vehicle, count)
        self.pose_difference = PoseDifference(count)
        self._models = np.repeat(self._model[None], count, axis=0)
        self._evidence = np.zeros((count, _EVIDENCE_SIZE))
        self._evidence_integral = np.zeros((count, _EVIDENCE_SIZE))
        self._evidence_time = 0.0
        self._agility = Agility(vehicle, count)
        self._unlearnt: tuple[Array, Array, float] | None = None  # the last update's measurement, thrust and time step
        self._adopt_water()
        self._adopt_response()

    def tune(self, bandwidth: float) -> None:
        super().tune(bandwidth)
        self._translation_noise[2:] *= _TRANSLATION_BANDWIDTH**4
        self._loaded_noise = np.tile(self._translation_noise, (len(self.estimate), 1))  # for each vehicle
        _, _, q_a, q_j = self._rotation_noise
        self._rotation_noise[2:] = _ROTATION_BANDWIDTH**4 * np.array([q_a, _ROTATION_JERK**2 * q_j])

    def restart(self, rows: Mask, measured: Array) -> None:
        self.forget(rows)
        self._delay_line.restart(rows)
        self.stuck.thrust[rows] = 0.0
        self.pose_difference.restart(rows)
        self._run(np.where(rows[:, None], measured, np.nan), 0.0)

    def forget(self, rows: Mask) -> None:
        """Drop what was learnt about those vehicles, as when a failed thruster has been misleading the filter."""
        self.response.restart(rows)
        self.water.restart(rows)
        self._evidence_integral[rows] = 0.0
        self._adopt_water()
        self._adopt_response()

    def withdraw(self, thrusters: Mask) -> None:
        """These may be dead, and are no longer commanded. The disturbance gives up a part of the torque they owed.

        The law would otherwise go on making up for it, now with thrusters that work, and tip the vehicle the other way.
        """
        turning = self.response.signatures[:, dynamics.ROTATION :]
        disturbance = self.estimate[:, ANGULAR_DISTURBANCE:ESTIMATE_SIZE]
        missing_thrust = -disturbance @ np.linalg.pinv(turning[:, :, None])[:, 0].T
        owed = np.clip(missing_thrust, np.minimum(self.acting_thrust, 0.0), np.maximum(self.acting_thrust, 0.0))
        disturbance += _CHANCE_DEAD * (owed * thrusters) @ turning

    def distrust(self, thrusters: Mask) -> None:
        """From now on, the thrust of these is estimated, and their commands are not counted."""
        self.stuck.thrust += self.acting_thrust * (thrusters & ~self.stuck.off)  # the disturbance holds the difference
        self.stuck.off = thrusters

    def update(self, measured: Array, thrust: Array, dt: Array) -> Array:
        """As `StateFilter.update`, but it returns `output`."""
        step = float(dt[0])
        if 0.0 < step <= MAX_GAP:
            self._command = thrust
            self._period += _PERIOD_SMOOTHING * (step - self._period)
            taps = self._delay_line.advance(thrust, step)
            self.acting_thrust = mix(self.response.weights, taps) * ~self.stuck.off
            self._unlearnt = (measured, taps, step)
        else:
            every_row = np.ones(len(dt), dtype=bool)
            self.response.resume(every_row)
            self.pose_difference.restart(every_row)
        self._run(measured, step)
        return self.output

    def learn(self, probing: Mask) -> bool:
        """Update the delay, the gains, the current and the drag from the last measurement, unless it was a restart.

        Returns whether it did. `probing` is as `ThrustResponse.update` takes it.
        """
        if self._unlearnt is None:
            return False
        measured, taps, dt = self._unlearnt
        self._unlearnt = None
        twist = self.pose_difference.twist(measured, dt)
        is_late = np.isnan(measured[:, RATE])  # a difference lags by half a step
        self.response.update(twist, self._evidence[:, _UNPOWERED:_LOAD], taps, dt, is_late, probing)
        self._adopt_response()
        if self.stuck.off.any() or self.stuck.thrust.any():
            disturbance = self.estimate[:, ANGULAR_DISTURBANCE:ESTIMATE_SIZE]
            disturbance -= self.stuck.update(disturbance, self.response.gains, dt)
        self._agility.add_innovation(self.response.unexplained_velocity, dt)
        self._loaded_noise[:, 2:] = self._agility.noise_factor * self._translation_noise[2:]

        self._evidence_integral += dt * self._evidence
        self._evidence_time += dt
        if self._evidence_time >= _CURRENT_PERIOD * self._vehicle.time_scale:
            mean = self._evidence_integral / self._evidence_time
            self.water.update(
                load=mean[:, _LOAD:_INERTIAL_FORCE],
                inertial_force=mean[:, _INERTIAL_FORCE:_WORLD_VELOCITY],
                rotation=mean[:, _ROTATION_MATRIX:].reshape(-1, 3, 3).swapaxes(1, 2),
                velocity=mean[:, _WORLD_VELOCITY:_ROTATION_MATRIX],
                dt=self._evidence_time,
            )
            self._agility.add_load(mean[:, _LOAD:_INERTIAL_FORCE], self.output[:, DELAY], self._evidence_time)
            self._evidence_integral[:] = 0.0
            self._evidence_time = 0.0
            self._adopt_water()
        return True

    def outside_force(self) -> Array:
        """The force (N, body frame) that neither the commands nor a level current explain."""
        forces = self.output[:, STUCK_WRENCH : STUCK_WRENCH + 3].copy()
        _add_unexplained_force(forces, self.output, self._models)
        return forces

    def _run(self, measured: Array, dt: float) -> None:
        # The next command is held for a whole step, so on average it acts half a step later still.
        hold = self._period / 2
        self.output[:, DELAY] = self.response.delay + self._delay_line.lag + hold
        impulse = self._delay_line.pending_impulse(self.response.weights) + hold * self._command
        pending = impulse * ~self.stuck.off / self.output[:, DELAY, None]
        self.output[:, STUCK_WRENCH:] = self.stuck.thrust @ self._vehicle.allocation.T
        _update(
            self.output,
            self.estimate,
            self._memory,
            self._evidence,
            measured,
            self.acting_thrust + self.stuck.thrust,
            pending + self.stuck.thrust,
            dt,
            self._models,
            self._allocation_columns,
            self._loaded_noise,
            self._rotation_noise,
            self._vehicle.scales,
        )

    def _adopt_response(self) -> None:
        self.output[:, TORQUE_GAIN : TORQUE_GAIN + 3] = self.response.gains

    def _adopt_water(self) -> None:
        water = self.water
        _change_water(
            self.output, self.estimate, self._memory, self._models, water.current, water.drag_factor, self._model
        )


@jitable
def modelled_drag(output: Row) -> float:
    """The k in the model. A snag looks like a high drag, and a model that kept that would not see it end."""
    return min(output[DRAG_FACTOR], 1.0)


@jitable
def prediction_time(output: Row) -> float:
    """The seconds by which that output is ahead of its measurement."""
    return _HORIZON * output[DELAY]


@jitable
def _scaled_wrench(allocation_columns: Row, thrust: Row, output: Row) -> tuple[Vec, Vec]:
    force, (roll, pitch, yaw) = dynamics.thrust_wrench(allocation_columns, thrust)
    roll_gain, pitch_gain, yaw_gain = vec_at(output, TORQUE_GAIN)
    return force, (roll_gain * roll, pitch_gain * pitch, yaw_gain * yaw)


@kernel(outputs=4)
def _update(
    outputs: Rows,
    estimates: Rows,
    memories: Rows,
    evidence: Rows,
    measurements: Rows,
    acting_thrusts: Rows,
    pending_thrusts: Rows,
    dt: float,
    models: Rows,
    allocation_columns: Row,
    translation_noises: Rows,
    rotation_noise: Row,
    scales: Row,
) -> None:
    _, speed_scale, time_scale = vec_at(scales, 0)
    for i in range(len(outputs)):
        output, estimate, memory, measured, model = outputs[i], estimates[i], memories[i], measurements[i], models[i]
        current, translation_noise = vec_at(output, CURRENT), translation_noises[i]
        if state_filter.can_advance(memory, dt):
            force, torque = _scaled_wrench(allocation_columns, acting_thrusts[i], output)
            _note_evidence(evidence[i], estimate, model, current, force)
            state_filter.advance(
                estimate, memory, measured, dt, force, torque, current, model, translation_noise, rotation_noise, scales
            )
        elif not math.isnan(measured[POSITION]):
            state_filter.initialize(estimate, memory, measured, translation_noise, rotation_noise, scales)
        else:
            continue

        force, torque = _scaled_wrench(allocation_columns, pending_thrusts[i], output)
        p, q, v, w = state_filter.predict(
            estimate, memory, model, force, torque, current, prediction_time(output), speed_scale, time_scale
        )
        set_vec(output, POSITION, sub(p, vec_at(memory, JUMP_OFFSET)))
        set_quat(output, ATTITUDE, q)
        set_vec(output, VELOCITY, v)
        set_vec(output, RATE, w)
        set_vec(output, LINEAR_DISTURBANCE, to_body(q, vec_at(memory, WORLD_DISTURBANCE)))
        set_vec(output, ANGULAR_DISTURBANCE, vec_at(estimate, ANGULAR_DISTURBANCE))


@jitable
def _note_evidence(evidence: Row, estimate: Row, model: Row, current: Vec, thrust_force: Vec) -> None:
    q, v, w = quat_at(estimate, ATTITUDE), vec_at(estimate, VELOCITY), vec_at(estimate, RATE)
    body_current = to_body(q, current)
    v_r = sub(v, body_current)
    v_r_dot, w_dot = dynamics.acceleration(model, q, v_r, w, ZERO, ZERO, dynamics.FULLY_SUBMERGED)
    set_vec(evidence, _UNPOWERED, sub(v_r_dot, cross(w, body_current)))
    set_vec(evidence, _UNPOWERED + 3, w_dot)

    disturbance_force, _ = dynamics.matrix_times(
        model, dynamics.MASS, vec_at(estimate, LINEAR_DISTURBANCE), vec_at(estimate, ANGULAR_DISTURBANCE)
    )
    load = sub(dynamics.damping(model, dynamics.TRANSLATION, v_r), disturbance_force)
    set_vec(evidence, _LOAD, to_world(q, load))
    set_vec(evidence, _INERTIAL_FORCE, to_world(q, sub(thrust_force, load)))
    set_vec(evidence, _WORLD_VELOCITY, to_world(q, v))
    set_vec(evidence, _ROTATION_MATRIX, to_world(q, (1.0, 0.0, 0.0)))
    set_vec(evidence, _ROTATION_MATRIX + 3, to_world(q, (0.0, 1.0, 0.0)))
    set_vec(evidence, _ROTATION_MATRIX + 6, to_world(q, (0.0, 0.0, 1.0)))


@kernel(outputs=1)
def _add_unexplained_force(forces: Rows, outputs: Rows, models: Rows) -> None:
    for i in range(len(outputs)):
        output, model = outputs[i], models[i]
        q, v = quat_at(output, ATTITUDE), vec_at(output, VELOCITY)
        east, north, up = vec_at(output, CURRENT)
        drag = dynamics.damping(model, dynamics.TRANSLATION, sub(v, to_body(q, (east, north, up))))
        level_drag = dynamics.damping(model, dynamics.TRANSLATION, sub(v, to_body(q, (east, north, 0.0))))
        disturbance, _ = dynamics.matrix_times(
            model, dynamics.MASS, vec_at(output, LINEAR_DISTURBANCE), vec_at(output, ANGULAR_DISTURBANCE)
        )
        set_vec(forces[i], 0, add(vec_at(forces[i], 0), add(disturbance, sub(level_drag, drag))))


@kernel(outputs=4)
def _change_water(
    outputs: Rows, estimates: Rows, memories: Rows, models: Rows, currents: Rows, drag_factors: Row, nominal_model: Row
) -> None:
    """Take up a new current and drag. The disturbance gives up what these now explain, so the load does not jump."""
    for i in range(len(outputs)):
        output, estimate, memory, model = outputs[i], estimates[i], memories[i], models[i]
        q, v = quat_at(estimate, ATTITUDE), vec_at(estimate, VELOCITY)
        old_drag = dynamics.damping(model, dynamics.TRANSLATION, sub(v, to_body(q, vec_at(output, CURRENT))))
        set_vec(output, CURRENT, vec_at(currents[i], 0))
        output[DRAG_FACTOR] = drag_factors[i]
        for damping in (dynamics.LINEAR_DAMPING, dynamics.QUADRATIC_DAMPING):
            set_vec(model, damping, scale(vec_at(nominal_model, damping), modelled_drag(output)))
        new_drag = dynamics.damping(model, dynamics.TRANSLATION, sub(v, to_body(q, vec_at(output, CURRENT))))

        linear, angular = dynamics.matrix_times(model, dynamics.INVERSE_MASS, sub(new_drag, old_drag), ZERO)
        linear = add(vec_at(estimate, LINEAR_DISTURBANCE), linear)
        set_vec(estimate, LINEAR_DISTURBANCE, linear)
        set_vec(memory, WORLD_DISTURBANCE, to_world(q, linear))
        set_vec(estimate, ANGULAR_DISTURBANCE, add(vec_at(estimate, ANGULAR_DISTURBANCE), angular))
