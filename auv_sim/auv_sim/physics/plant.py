"""The built-in plant: Fossen's six degrees of freedom in a current, integrated by Runge-Kutta."""

from typing import NamedTuple, Protocol

import numpy as np

import auv_sim.jit  # noqa: F401
from auv_core.arrays import Array, Mask
from auv_core.frames import (
    ZERO,
    Quat,
    Vec,
    add,
    add_scaled,
    cross,
    normalize,
    quat_at,
    quat_multiply,
    set_quat,
    set_vec,
    to_body,
    to_world,
    vec_at,
)
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.state import ATTITUDE, POSITION, RATE, STATE_SIZE, VELOCITY
from auv_core.vehicle import dynamics
from auv_core.vehicle.underwater import Vehicle

# Fossen's eta as position and attitude, and nu as linear and angular velocity. Its time derivative has the same form.
Motion = tuple[Vec, Quat, Vec, Vec]

NO_PULL = "pull: only the built-in simulator has one, and Gazebo does not"

_STEPS_PER_TIME_SCALE = 20  # the fewest integration steps in the vehicle's time scale; more cost time for accuracy


class Pull(NamedTuple):
    """A steady outside force on each vehicle, as a tether gives."""

    force: Array  # N in the world frame
    point: Array  # m in the body frame, where it acts


class Plant(Protocol):
    """Rigid bodies in water. Thruster lag, noise and sensors belong to the `World`, so every plant shares them."""

    state: Array  # a state row for each vehicle

    def place(self, rows: Mask, state: Array) -> None:
        """Put those vehicles at rest in new poses."""

    def vary(self, rows: Mask, mass: Array, added_mass: Array, drag: Array, buoyancy: Array) -> None:
        """Make those vehicles differ from their file, as in `dynamics.pack_models`."""

    def step(self, thrust: Array, current: Array, dt: float, pull: Pull | None = None) -> None:
        """Advance by `dt`. `thrust` is vehicles x substeps x thrusters, and `current` is in the world frame."""


class BuiltinPlant:
    def __init__(self, vehicle: Vehicle, count: int = 1) -> None:
        self.state = level_states(count)
        self._vehicle = vehicle
        self._models = np.repeat(dynamics.pack_models(vehicle), count, axis=0)
        self._allocation = vehicle.allocation.T.ravel()
        self._no_pull = Pull(np.zeros((count, 3)), np.zeros((count, 3)))

    def place(self, rows: Mask, state: Array) -> None:
        self.state[rows] = state

    def vary(self, rows: Mask, mass: Array, added_mass: Array, drag: Array, buoyancy: Array) -> None:
        self._models[rows] = dynamics.pack_models(self._vehicle, mass, added_mass, drag, buoyancy)

    def step(self, thrust: Array, current: Array, dt: float, pull: Pull | None = None) -> None:
        force, point = pull or self._no_pull
        _integrate(self.state, thrust, current, force, point, self._models, self._allocation, dt)


def level_states(count: int, yaw: Array | float = 0.0) -> Array:
    """State rows of vehicles that are level and at rest at the origin."""
    states = np.zeros((count, STATE_SIZE))
    _, _, z, w = states[:, ATTITUDE : ATTITUDE + 4].T
    z[:] = np.sin(yaw / 2)
    w[:] = np.cos(yaw / 2)
    return states


def longest_step(vehicle: Vehicle) -> float:
    """The longest integration step that resolves the vehicle's fastest motion, in seconds."""
    # The slope of the drag is steepest at the speed that full thrust gives, so its time constant is shortest there.
    drag_slope = vehicle.linear_damping + 2 * np.sqrt(vehicle.authority * vehicle.quadratic_damping)
    shortest_time_constant = 1 / (drag_slope / np.diag(vehicle.total_mass)).max()
    return float(min(vehicle.time_scale / _STEPS_PER_TIME_SCALE, shortest_time_constant))


@jitable
def _derivative(model: Row, motion: Motion, current: Vec, force: Vec, torque: Vec) -> Motion:
    p, q, v, w = motion
    q = normalize(q)
    # Buoyancy falls off linearly as the hull, centred on the centre of buoyancy, leaves the water.
    centre_z = p[2] + to_world(q, vec_at(model, dynamics.CENTER_OF_BUOYANCY))[2]
    submerged = min(1.0, max(0.0, 0.5 - centre_z / model[dynamics.HEIGHT]))
    dv, dw = dynamics.acceleration(model, q, v, w, force, torque, submerged)
    dp = add(to_world(q, v), current)
    dq = quat_multiply(q, (w[0] / 2, w[1] / 2, w[2] / 2, 0.0))
    return dp, dq, dv, dw


@jitable
def _advanced(motion: Motion, derivative: Motion, h: float) -> Motion:
    """motion + h derivative."""
    p, q, v, w = motion
    dp, dq, dv, dw = derivative
    turned = (q[0] + h * dq[0], q[1] + h * dq[1], q[2] + h * dq[2], q[3] + h * dq[3])
    return add_scaled(p, dp, h), turned, add_scaled(v, dv, h), add_scaled(w, dw, h)


@jitable
def _runge_kutta_step(model: Row, start: Motion, current: Vec, force: Vec, torque: Vec, h: float) -> Motion:
    """The classical fourth-order step. The stages are a loop so that the derivative is inlined only once."""
    result = start
    probe = start
    for stage in range(4):
        derivative = _derivative(model, probe, current, force, torque)
        is_midpoint = 0 < stage < 3
        result = _advanced(result, derivative, h / 3.0 if is_midpoint else h / 6.0)
        next_is_endpoint = stage == 2
        probe = _advanced(start, derivative, h if next_is_endpoint else h / 2.0)
    return result


@kernel(outputs=1, on_board=False)
def _integrate(
    states: Rows, thrust: Rows, currents: Rows, pulls: Rows, pull_points: Rows, models: Rows, allocation: Row, dt: float
) -> None:
    # In a uniform current the equations hold for the velocity through the water. When the current
    # jumps, the velocity over the ground stays continuous: there is no added-mass impulse.
    for i in range(len(states)):
        state = states[i]
        current = vec_at(currents[i], 0)
        q = quat_at(state, ATTITUDE)
        through_water = add_scaled(vec_at(state, VELOCITY), to_body(q, current), -1.0)
        motion = (vec_at(state, POSITION), q, through_water, vec_at(state, RATE))

        pull = vec_at(pulls[i], 0)
        substeps = len(thrust[i])
        h = dt / substeps
        for substep in range(substeps):
            force, torque = dynamics.thrust_wrench(allocation, thrust[i][substep])
            if pull != ZERO:
                pull_on_body = to_body(normalize(motion[1]), pull)
                force = add(force, pull_on_body)
                torque = add(torque, cross(vec_at(pull_points[i], 0), pull_on_body))
            motion = _runge_kutta_step(models[i], motion, current, force, torque, h)

        p, q, through_water, w = motion
        q = normalize(q)
        set_vec(state, POSITION, p)
        set_quat(state, ATTITUDE, q)
        set_vec(state, VELOCITY, add(through_water, to_body(q, current)))
        set_vec(state, RATE, w)
