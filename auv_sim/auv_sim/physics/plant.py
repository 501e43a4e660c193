"""The built-in plant: Fossen's six degrees of freedom in a current, integrated by Runge-Kutta."""

from typing import Protocol

import numpy as np

import auv_sim.jit  # noqa: F401
from auv_core.arrays import Array, Mask
from auv_core.frames import (
    Quat,
    Vec,
    add,
    add_scaled,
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

Motion = tuple[Vec, Quat, Vec, Vec]  # eta as position and attitude, nu as v and w


class Plant(Protocol):
    """Rigid bodies in water. Thruster lag, noise and sensors are the `World`'s, for every plant."""

    state: Array  # a state row for each vehicle

    def place(self, rows: Mask, state: Array) -> None:
        """Put those vehicles at rest in new poses."""

    def vary(self, rows: Mask, mass: Array, added_mass: Array, drag: Array, buoyancy: Array) -> None:
        """Make those vehicles differ from their file, as in `pack_models`."""

    def step(self, thrust: Array, current: Array, dt: float) -> None:
        """Advance by `dt`. `thrust` is vehicles x equal parts of `dt` x thrusters."""


class BuiltinPlant:
    def __init__(self, vehicle: Vehicle, count: int = 1) -> None:
        self.state = np.zeros((count, STATE_SIZE))
        self.state[:, ATTITUDE + 3] = 1.0
        self._vehicle = vehicle
        self._models = np.repeat(dynamics.pack_models(vehicle), count, axis=0)
        self._columns = vehicle.allocation.T.ravel()

    def place(self, rows: Mask, state: Array) -> None:
        self.state[rows] = state

    def vary(self, rows: Mask, mass: Array, added_mass: Array, drag: Array, buoyancy: Array) -> None:
        self._models[rows] = dynamics.pack_models(self._vehicle, mass, added_mass, drag, buoyancy)

    def step(self, thrust: Array, current: Array, dt: float) -> None:
        _integrate(self.state, thrust, current, self._models, self._columns, dt)


def longest_step(vehicle: Vehicle) -> float:
    """The longest integration step that resolves the vehicle's fastest motion, in seconds."""
    slope = vehicle.linear_damping + 2 * np.sqrt(vehicle.authority * vehicle.quadratic_damping)
    return float(min(vehicle.time_scale / 20, 1 / (slope / np.diag(vehicle.total_mass)).max()))


@jitable
def _slope(model: Row, at: Motion, current: Vec, force: Vec, torque: Vec) -> Motion:
    p, q, v, w = at
    q = normalize(q)
    # Buoyancy falls off linearly as the hull, centred on the centre of buoyancy, leaves the water.
    centre = p[2] + to_world(q, vec_at(model, dynamics.CENTER_OF_BUOYANCY))[2]
    submerged = min(1.0, max(0.0, 0.5 - centre / model[dynamics.HEIGHT]))
    dv, dw = dynamics.acceleration(model, q, v, w, force, torque, submerged)
    return add(to_world(q, v), current), quat_multiply(q, (w[0] / 2, w[1] / 2, w[2] / 2, 0.0)), dv, dw


@jitable
def _along(at: Motion, slope: Motion, h: float) -> Motion:
    q, dq = at[1], slope[1]
    moved = (q[0] + h * dq[0], q[1] + h * dq[1], q[2] + h * dq[2], q[3] + h * dq[3])
    return add_scaled(at[0], slope[0], h), moved, add_scaled(at[2], slope[2], h), add_scaled(at[3], slope[3], h)


@kernel(outputs=1, on_board=False)
def _integrate(states: Rows, thrust: Rows, currents: Rows, models: Rows, columns: Row, dt: float) -> None:
    # In a uniform current the equations hold for the velocity through the water. When the current
    # jumps, the velocity over the ground stays continuous: there is no added-mass impulse.
    for i in range(len(states)):
        state, model, current = states[i], models[i], vec_at(currents[i], 0)
        q = quat_at(state, ATTITUDE)
        at = (
            vec_at(state, POSITION),
            q,
            add_scaled(vec_at(state, VELOCITY), to_body(q, current), -1.0),
            vec_at(state, RATE),
        )
        h = dt / len(thrust[i])
        for part in range(len(thrust[i])):
            force, torque = dynamics.thrust_wrench(columns, thrust[i][part])
            total = probe = at
            for stage in range(4):
                slope = _slope(model, probe, current, force, torque)
                total = _along(total, slope, h / 3.0 if 0 < stage < 3 else h / 6.0)
                probe = _along(at, slope, h if stage == 2 else h / 2.0)
            at = total
        q = normalize(at[1])
        set_vec(state, POSITION, at[0])
        set_quat(state, ATTITUDE, q)
        set_vec(state, VELOCITY, add(at[2], to_body(q, current)))
        set_vec(state, RATE, at[3])
