"""Simulated odometry: the paper's white noise, or the smooth errors of a navigation filter."""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.frames import (
    add,
    add_scaled,
    normalize,
    quat_at,
    quat_multiply,
    rotate_by,
    set_quat,
    set_vec,
    sub,
    to_world,
    vec_at,
)
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.state import ATTITUDE, POSITION, RATE, STATE_SIZE, VELOCITY
from auv_core.vehicle.underwater import Vehicle
from auv_sim import rng
from auv_sim.protocol import Protocol

# A navigation row: whether it is used, its fixed errors, its error so far and the held velocity.
_USED, _VELOCITY_PERIOD, _FIX_PERIOD, _HEADING_BIAS, _DRIFT, _ERROR, _HELD = 0, 1, 2, 3, 4, 7, 10
_SMOOTHNESS = 0.15  # its white noise, as a share of the protocol's


class Sensors:
    def __init__(self, vehicle: Vehicle, count: int, dt: float) -> None:
        self.measured = np.zeros((count, STATE_SIZE))  # a lost row has a NaN position
        self.dropout = np.zeros(count)
        self._navigation = np.zeros((count, _HELD + 3))
        self._speed = vehicle.speed_scale
        self._dt = dt

    @property
    def position_error(self) -> Array:
        """How far the navigation filter has drifted, which no controller can know."""
        return self._navigation[:, _ERROR:_HELD]

    @property
    def heading_bias(self) -> Array:
        return self._navigation[:, _HEADING_BIAS]

    def answered(self, answer: Array, held: Array) -> Array:
        """The thrust that goes out: lost odometry gets no answer, so there the `held` one stays on."""
        return np.where(np.isnan(self.measured[:, :1]), held, answer)

    def reset(self, rows: Mask, used: Mask, shares: Array) -> None:
        """Give those vehicles new navigation errors, from five uniform `shares` each."""
        fresh = np.zeros((len(shares), _HELD + 3))
        fresh[:, _USED] = 1.0
        fresh[:, _VELOCITY_PERIOD] = 1 / rng.between((3, 5), shares[:, 0])
        fresh[:, _FIX_PERIOD] = rng.between((5, 15), shares[:, 1])
        fresh[:, _HEADING_BIAS] = np.radians(rng.between((-5, 5), shares[:, 2]))
        fresh[:, _DRIFT : _DRIFT + 2] = rng.between((-0.01, 0.01), shares[:, 3:5]) * self._speed
        self._navigation[rows] = fresh * used[:, None]

    def read(self, state: Array, keys: rng.Keys, ticks: Row, protocol: Protocol, rows: Mask) -> Array:
        noise = np.array([*protocol.position_noise, *protocol.motion_noise], dtype=float)
        _read(
            self.measured, self._navigation, state, rows, self.dropout, keys, ticks,
            noise, protocol.quaternion_noise, self._dt,
        )  # fmt: skip
        if not protocol.twist:
            self.measured[:, VELOCITY:] = np.nan
        return self.measured


@jitable
def _navigate(out: Row, own: Row, state: Row, time: float, dt: float) -> None:
    """Dead reckoning with a biased compass and a slow velocity log, and now and then a fix."""
    q, v = quat_at(state, ATTITUDE), vec_at(state, VELOCITY)
    biased = quat_multiply((0.0, 0.0, math.sin(own[_HEADING_BIAS] / 2), math.cos(own[_HEADING_BIAS] / 2)), q)
    drift = add(sub(to_world(biased, v), to_world(q, v)), vec_at(own, _DRIFT))
    error = add_scaled(vec_at(own, _ERROR), drift, dt) if time % own[_FIX_PERIOD] >= dt else (0.0, 0.0, 0.0)
    set_vec(own, _ERROR, error)
    if time % own[_VELOCITY_PERIOD] < dt:
        set_vec(own, _HELD, vec_at(out, VELOCITY))
    set_vec(out, POSITION, add(vec_at(out, POSITION), error))
    set_quat(out, ATTITUDE, biased)
    set_vec(out, VELOCITY, vec_at(own, _HELD))


@kernel(outputs=2, on_board=False)
def _read(
    measured: Rows, navigation: Rows, states: Rows, rows: Row, dropout: Row, keys: Row, ticks: Row,
    noise: Row, on_quaternion: bool, dt: float,
) -> None:  # fmt: skip
    for i in range(len(measured)):
        if not rows[i]:
            continue
        out, own, state = measured[i], navigation[i], states[i]
        source = rng.stream(keys[i], rng.SENSOR, round(ticks[i] * dt * 1000))
        share = _SMOOTHNESS if own[_USED] else 1.0
        low, high = noise[2] * share, noise[3] * share
        for axis in range(3):
            a, b = rng.noise(source, axis, low, high)
            out[VELOCITY + axis], out[RATE + axis] = state[VELOCITY + axis] + a, state[RATE + axis] + b
        x, y = rng.noise(source, 3, noise[0] * share, noise[1] * share)
        z, _ = rng.noise(source, 4, noise[0] * share, noise[1] * share)
        set_vec(out, POSITION, add(vec_at(state, POSITION), (x, y, z)))
        set_quat(out, ATTITUDE, quat_at(state, ATTITUDE))
        if own[_USED]:
            _navigate(out, own, state, ticks[i] * dt, dt)
        q = quat_at(out, ATTITUDE)
        x, y = rng.noise(source, 5, low, high)
        z, w = rng.noise(source, 6, low, high)
        shaken = normalize((q[0] + x, q[1] + y, q[2] + z, q[3] + w)) if on_quaternion else rotate_by(q, (x, y, z))
        set_quat(out, ATTITUDE, shaken)
        if ticks[i] > 0 and rng.uniform(source, 0, 0.0, 1.0) < dropout[i]:
            out[POSITION] = math.nan
