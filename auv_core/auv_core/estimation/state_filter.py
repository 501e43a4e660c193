"""The state filter: a smooth pose and twist with no lag, and the disturbance that the vehicle's model misses.

It estimates eta = (p, q), nu = (v, w) and a disturbance d, in the notation of `auv_core.vehicle.dynamics`.

Predict, from the thrust u that was really commanded:

    p'  = R(q) v
    q'  = q (w, 0) / 2
    nu' = M^-1 (B u - C(nu) nu - D(nu) nu - g(eta)) + d
    d'  = 0

Here nu is over the ground (`water_filter` changes that), so d takes up currents as well as ballast and weak thrusters.
The linear disturbance is constant in the world frame, as a current or a buoyancy error is. The angular one is constant
in the body frame.

Correct, with the Kalman gains of `auv_core.estimation.kalman`:

                              position innovation              velocity innovation
    translation, world frame  p_measured - p                   R(q) (v_measured - v)
    rotation, body frame      the rotation from q to measured  w_measured - w

A position innovation too large to be motion is a jump: the navigation filter has corrected itself. Then p takes the
measured value, and the velocity and the disturbance see no position innovation. Controllers are given p less an
offset that starts as the jump and decays, so that the thrust does not jump too.

L, V and T are the vehicle's length, speed and time scales. Stored policies were trained on this filter's output.
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.estimation import kalman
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
from auv_core.state import (
    ANGULAR_DISTURBANCE,
    ATTITUDE,
    ESTIMATE_SIZE,
    LINEAR_DISTURBANCE,
    POSITION,
    RATE,
    STATE_SIZE,
    VELOCITY,
    estimates_at_rest,
)
from auv_core.vehicle import dynamics
from auv_core.vehicle.underwater import Vehicle

MAX_GAP = 1.0  # s; a prediction over a longer gap is not trusted, so the filter restarts from the next measurement

# The standard deviations of one measurement. They are tuned: larger values give a smoother and slower estimate.
_POSITION_NOISE = 0.06  # L
_VELOCITY_NOISE = 0.04  # V
_ATTITUDE_NOISE = 0.1  # rad
_RATE_NOISE = 0.1  # rad/T

# The square roots of the process noise densities, also tuned. The acceleration noise is the model's error from moment
# to moment. The jerk noise is how quickly the disturbance drifts: more finds a current sooner, but with more noise.
_LINEAR_ACCELERATION_NOISE = 0.02  # V/T^0.5
_LINEAR_JERK_NOISE = 0.12  # V/T^1.5
_ANGULAR_ACCELERATION_NOISE = 0.06  # rad/T^1.5
_ANGULAR_JERK_NOISE = 0.35  # rad/T^2.5
_TYPICAL_SPEED = 0.4  # V; the default cruise speed, at which the drag's slope is taken

# An innovation is a jump if it is beyond what noise and motion since the last measurement could explain.
_POSITION_JUMP = 0.25  # L, about four standard deviations; travel at V is added to it
_ATTITUDE_JUMP = 0.6  # rad, six standard deviations; turning at the rate below is added to it
_ATTITUDE_JUMP_RATE = 2.0  # rad/T
_JUMP_DECAY_TIME = 3.0  # T; longer is gentler on the thrusters, and leaves the vehicle off its track for longer

_MAX_INTEGRATION_STEP = 0.125  # T; short beside the vehicle's response, and long enough to keep the steps few

# Far beyond what a vehicle does. These bounds only keep the estimate finite when the odometry is absurd.
_MAX_SPEED = 5.0  # V
_MAX_RATE = 10.0  # rad/T
_MAX_LINEAR_DISTURBANCE = 10.0  # V/T
_MAX_ANGULAR_DISTURBANCE = 30.0  # rad/T^2

# Offsets in a memory row, which holds what the filter needs besides the estimate. Its vectors are in the world frame.
_CORRECTED_POSITION = 0  # m; p, with every jump applied in full
JUMP_OFFSET = _CORRECTED_POSITION + 3  # m; the part of past jumps that controllers have not yet been given
WORLD_DISTURBANCE = JUMP_OFFSET + 3  # m/s^2; the linear disturbance
_TRANSLATION_COVARIANCE = WORLD_DISTURBANCE + 3
_ROTATION_COVARIANCE = _TRANSLATION_COVARIANCE + kalman.COVARIANCE_SIZE
_INITIALIZED = _ROTATION_COVARIANCE + kalman.COVARIANCE_SIZE  # 1 after the first measurement
_MEMORY_SIZE = _INITIALIZED + 1


class StateFilter:
    """Filters `count` vehicles. A measurement is a state row; a twist that is NaN is estimated from the poses.

    With `compass_only` it reads only the position and the heading, and leaves roll and pitch to the model.
    """

    def __init__(self, vehicle: Vehicle, count: int = 1, bandwidth: float = 1.0, compass_only: bool = False) -> None:
        self.estimate = estimates_at_rest(count)
        self.output = self.estimate  # what a control law is given
        self._memory = np.zeros((count, _MEMORY_SIZE))
        self._vehicle = vehicle
        self._compass_only = compass_only
        self._model = dynamics.pack_models(vehicle)[0]
        self._allocation_columns = vehicle.allocation.T.ravel()
        self.tune(bandwidth)

    def tune(self, bandwidth: float) -> None:
        """Above 1 the estimate follows the measurements more closely; below 1 it is smoother."""
        length_scale, speed_scale, time_scale = self._vehicle.scales
        model_uncertainty = _model_uncertainty(self._vehicle)
        translation = kalman.noise_densities(
            position=_POSITION_NOISE * length_scale,
            velocity=_VELOCITY_NOISE * speed_scale,
            acceleration=_LINEAR_ACCELERATION_NOISE * model_uncertainty * speed_scale / time_scale**0.5,
            jerk=_LINEAR_JERK_NOISE * model_uncertainty * speed_scale / time_scale**1.5,
            period=self._vehicle.odometry_period,
            bandwidth=bandwidth,
        )
        rotation = kalman.noise_densities(
            position=_ATTITUDE_NOISE,
            velocity=_RATE_NOISE / time_scale,
            acceleration=_ANGULAR_ACCELERATION_NOISE / time_scale**0.5 / time_scale,
            jerk=_ANGULAR_JERK_NOISE / time_scale**1.5 / time_scale,
            period=self._vehicle.odometry_period,
            bandwidth=bandwidth,
        )
        self._translation_noise = np.array(translation)
        self._rotation_noise = np.array(rotation)

    @property
    def corrected_position(self) -> Array:
        """The position with every jump applied in full. The position in `estimate` approaches it gradually."""
        return self._memory[:, _CORRECTED_POSITION : _CORRECTED_POSITION + 3]

    def restart(self, rows: Mask, measured: Array) -> None:
        """Start those rows afresh from their measurements, and leave the others as they are."""
        no_thrust = np.zeros((len(rows), self._vehicle.thrusters))
        self.update(np.where(rows[:, None], measured, np.nan), no_thrust, np.zeros(len(rows)))

    def update(self, measured: Array, thrust: Array, dt: Array) -> Array:
        """Advance each row by its `dt` (s) under its `thrust` (N), correct it, and return the estimates.

        A row whose measured position is NaN is only predicted, and its covariances stay as they are. A row whose `dt`
        is 0 or over `MAX_GAP` restarts.
        """
        if self._compass_only:
            measured = measured.copy()
            _reduce_to_compass(measured, self.estimate, dt)
        _update(
            self.estimate,
            self._memory,
            measured,
            thrust,
            dt,
            self._model,
            self._allocation_columns,
            self._translation_noise,
            self._rotation_noise,
            self._vehicle.scales,
        )
        return self.estimate


def _model_uncertainty(vehicle: Vehicle) -> float:
    """A factor of at least 1 on the linear process noise.

    Drag is the least well known part of a model. The more of its speed a vehicle loses to drag in one time scale, the
    less its model is trusted.
    """
    drag_slope = vehicle.linear_damping[0] + 2 * _TYPICAL_SPEED * vehicle.speed_scale * vehicle.quadratic_damping[0]
    return max(1.0, vehicle.time_scale * drag_slope / vehicle.total_mass[0, 0])


@kernel(outputs=1)
def _reduce_to_compass(measurements: Rows, estimates: Rows, time_steps: Row) -> None:
    """Replace each measurement's roll and pitch by those that the estimate expects, and remove its twist."""
    for i in range(len(measurements)):
        measured, estimate, dt = measurements[i], estimates[i], time_steps[i]
        if 0.0 < dt <= MAX_GAP:
            roll, pitch, _ = to_euler(rotate_by(quat_at(estimate, ATTITUDE), scale(vec_at(estimate, RATE), dt)))
        else:
            roll = pitch = 0.0
        set_quat(measured, ATTITUDE, from_euler(roll, pitch, yaw_of(quat_at(measured, ATTITUDE))))
        for column in range(VELOCITY, STATE_SIZE):
            measured[column] = math.nan


@kernel(outputs=2)
def _update(
    estimates: Rows,
    memories: Rows,
    measurements: Rows,
    thrusts: Rows,
    time_steps: Row,
    model: Row,
    allocation_columns: Row,
    translation_noise: Row,
    rotation_noise: Row,
    scales: Row,
) -> None:
    for i in range(len(estimates)):
        estimate, memory, measured, dt = estimates[i], memories[i], measurements[i], time_steps[i]
        if can_advance(memory, dt):
            force, torque = dynamics.thrust_wrench(allocation_columns, thrusts[i])
            advance(
                estimate, memory, measured, dt, force, torque, ZERO, model, translation_noise, rotation_noise, scales
            )
        elif not math.isnan(measured[POSITION]):
            initialize(estimate, memory, measured, translation_noise, rotation_noise, scales)


@jitable
def can_advance(memory: Row, dt: float) -> bool:
    """Otherwise the filter must be initialized from the next measurement."""
    return memory[_INITIALIZED] == 1.0 and 0.0 < dt <= MAX_GAP


@jitable
def advance(
    estimate: Row,
    memory: Row,
    measured: Row,
    dt: float,
    force: Vec,
    torque: Vec,
    current: Vec,
    model: Row,
    translation_noise: Row,
    rotation_noise: Row,
    scales: Row,
) -> None:
    """Predict over `dt` seconds in a `current` (m/s, world frame), and correct if there is a measurement."""
    length_scale, speed_scale, time_scale = vec_at(scales, 0)
    p, q, v, w = predict(estimate, memory, model, force, torque, current, dt, speed_scale, time_scale)
    linear_disturbance = vec_at(memory, WORLD_DISTURBANCE)
    angular_disturbance = vec_at(estimate, ANGULAR_DISTURBANCE)
    jump_offset = scale(vec_at(memory, JUMP_OFFSET), 1.0 / (1.0 + dt / (_JUMP_DECAY_TIME * time_scale)))

    if not math.isnan(measured[POSITION]):
        # Correct the translation, in the world frame.
        position_innovation = sub(vec_at(measured, POSITION), p)
        if norm(position_innovation) > _POSITION_JUMP * length_scale + speed_scale * dt:
            p = vec_at(measured, POSITION)
            jump_offset = add(jump_offset, position_innovation)
            position_innovation = ZERO
        velocity_innovation = to_world(q, sub(vec_at(measured, VELOCITY), v))
        dp, dv, dd = kalman.correct(
            memory, _TRANSLATION_COVARIANCE, translation_noise, dt, position_innovation, velocity_innovation
        )
        p = add(p, dp)
        v = add(v, to_body(q, dv))
        linear_disturbance = limit_norm(add(linear_disturbance, dd), _MAX_LINEAR_DISTURBANCE * speed_scale / time_scale)

        # Correct the rotation, in the body frame. A jump of attitude is passed on at once.
        attitude_innovation = rotation_between(q, quat_at(measured, ATTITUDE))
        if norm(attitude_innovation) > _ATTITUDE_JUMP + _ATTITUDE_JUMP_RATE * dt / time_scale:
            q = normalize(quat_at(measured, ATTITUDE))
            attitude_innovation = ZERO
        rate_innovation = sub(vec_at(measured, RATE), w)
        dq, dw, dd = kalman.correct(
            memory, _ROTATION_COVARIANCE, rotation_noise, dt, attitude_innovation, rate_innovation
        )
        q = rotate_by(q, dq)
        w = add(w, dw)
        angular_disturbance = limit_norm(
            add(angular_disturbance, dd), _MAX_ANGULAR_DISTURBANCE / (time_scale * time_scale)
        )

    set_vec(memory, _CORRECTED_POSITION, p)
    set_vec(memory, JUMP_OFFSET, jump_offset)
    set_vec(memory, WORLD_DISTURBANCE, linear_disturbance)
    set_vec(estimate, POSITION, sub(p, jump_offset))
    set_quat(estimate, ATTITUDE, q)
    set_vec(estimate, VELOCITY, v)
    set_vec(estimate, RATE, w)
    set_vec(estimate, LINEAR_DISTURBANCE, to_body(q, linear_disturbance))
    set_vec(estimate, ANGULAR_DISTURBANCE, angular_disturbance)


@jitable
def initialize(
    estimate: Row, memory: Row, measured: Row, translation_noise: Row, rotation_noise: Row, scales: Row
) -> None:
    """Start from the measurement. What it does not give starts at zero."""
    _, _, time_scale = vec_at(scales, 0)
    for column in range(ESTIMATE_SIZE):
        is_measured = column < STATE_SIZE and not math.isnan(measured[column])
        estimate[column] = measured[column] if is_measured else 0.0
    set_quat(estimate, ATTITUDE, normalize(quat_at(measured, ATTITUDE)))
    set_vec(memory, _CORRECTED_POSITION, vec_at(measured, POSITION))
    set_vec(memory, JUMP_OFFSET, ZERO)
    set_vec(memory, WORLD_DISTURBANCE, ZERO)
    has_velocity = not math.isnan(measured[VELOCITY])
    has_rate = not math.isnan(measured[RATE])
    kalman.initialize(memory, _TRANSLATION_COVARIANCE, translation_noise, has_velocity, time_scale)
    kalman.initialize(memory, _ROTATION_COVARIANCE, rotation_noise, has_rate, time_scale)
    memory[_INITIALIZED] = 1.0


@jitable
def predict(
    estimate: Row,
    memory: Row,
    model: Row,
    force: Vec,
    torque: Vec,
    current: Vec,
    dt: float,
    speed_scale: float,
    time_scale: float,
) -> tuple[Vec, Quat, Vec, Vec]:
    """(p, q, v, w) after `dt` seconds under the thrusters' body-frame `force` (N) and `torque` (N m)."""
    p, q = vec_at(memory, _CORRECTED_POSITION), quat_at(estimate, ATTITUDE)
    v = sub(vec_at(estimate, VELOCITY), to_body(q, current))  # through the water, until the end
    w = vec_at(estimate, RATE)
    linear_disturbance = vec_at(estimate, LINEAR_DISTURBANCE)
    angular_disturbance = vec_at(estimate, ANGULAR_DISTURBANCE)
    steps = 1 + int(dt / (_MAX_INTEGRATION_STEP * time_scale))
    h = dt / steps
    for _ in range(steps):
        v_dot, w_dot = dynamics.acceleration(model, q, v, w, force, torque, dynamics.FULLY_SUBMERGED)
        v_next = _step_velocity(model, dynamics.TRANSLATION, v, add(v_dot, linear_disturbance), h)
        v_next = limit_norm(v_next, _MAX_SPEED * speed_scale)
        w_next = _step_velocity(model, dynamics.ROTATION, w, add(w_dot, angular_disturbance), h)
        w_next = limit_norm(w_next, _MAX_RATE / time_scale)
        # The pose follows the mean of the velocities before and after the step.
        p = add_scaled(p, to_world(q, add(v, v_next)), 0.5 * h)
        q = rotate_by(q, scale(add(w, w_next), 0.5 * h))
        v, w = v_next, w_next
    return add_scaled(p, current, dt), q, add(v, to_body(q, current)), w


@jitable
def _step_velocity(model: Row, axes: int, nu: Vec, nu_dot: Vec, h: float) -> Vec:
    """Half of nu after `h` seconds, with the drag taken implicitly so that the step is stable at any speed.

    On each axis this is the linearised trapezoidal rule, nu + h nu' / (1 + h M^-1 s / 2), where s is the slope of the
    drag: the linear damping plus 2 |nu| times the quadratic.
    """
    linear = dynamics.LINEAR_DAMPING + axes
    quadratic = dynamics.QUADRATIC_DAMPING + axes
    stride = dynamics.DIAGONAL_STRIDE
    inverse_mass = dynamics.INVERSE_MASS + stride * axes
    x, y, z = nu
    half_slope_x = 0.5 * model[linear] + model[quadratic] * abs(x)
    half_slope_y = 0.5 * model[linear + 1] + model[quadratic + 1] * abs(y)
    half_slope_z = 0.5 * model[linear + 2] + model[quadratic + 2] * abs(z)
    return (
        x + h * nu_dot[0] / (1.0 + h * model[inverse_mass] * half_slope_x),
        y + h * nu_dot[1] / (1.0 + h * model[inverse_mass + stride] * half_slope_y),
        z + h * nu_dot[2] / (1.0 + h * model[inverse_mass + 2 * stride] * half_slope_z),
    )
