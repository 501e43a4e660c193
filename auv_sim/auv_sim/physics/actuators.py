"""Simulated thrusters: loop delay, command noise, dead band, rotor lag and lost efficiency."""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.kernel import Row, Rows, kernel
from auv_core.vehicle.underwater import Vehicle
from auv_sim import rng
from auv_sim.physics.plant import longest_step
from auv_sim.protocol import MAX_DELAY


class Actuators:
    def __init__(self, vehicle: Vehicle, count: int, dt: float) -> None:
        shape = (count, vehicle.thrusters)
        self.health = np.ones(shape)  # the share of its thrust that each thruster gives
        self.delay = np.zeros(count)
        self.rotor_command = np.zeros(shape)  # rad/s after the noise: the paper's u
        self.power = np.zeros(count)  # as `Vehicle.power`, of that command
        self._rotor = np.zeros(shape)
        self._history = np.zeros((count, math.ceil(MAX_DELAY / dt) + 2, vehicle.thrusters))
        parts = math.ceil(dt / longest_step(vehicle) - 1e-9)
        self._thrust = np.zeros((count, parts, vehicle.thrusters))
        self._dt = dt
        lags = np.maximum(vehicle.time_constant, 1e-9) * parts / dt
        self._thrusters = np.column_stack([
            vehicle.max_thrust, vehicle.max_reverse, vehicle.rotor_constant, vehicle.dead_band,
            np.exp(-1 / lags), lags * (1 - np.exp(-1 / lags)),
        ])  # fmt: skip

    def reset(self, rows: Mask) -> None:
        self._rotor[rows] = self._history[rows] = 0.0

    def step(self, command: Array, keys: rng.Keys, ticks: Row, noise: tuple[float, float]) -> Array:
        """The thrust that `command` leads to, for each part of the coming step."""
        _respond(
            self._thrust, self._rotor, self._history, self.rotor_command, self.power,
            np.ascontiguousarray(command, dtype=float), self.health, self.delay, self._thrusters,
            keys, ticks, float(noise[0]), float(noise[1]), self._dt,
        )  # fmt: skip
        return self._thrust


@kernel(outputs=5, on_board=False)
def _respond(
    thrust: Rows, rotors: Rows, history: Rows, noisy: Rows, power: Row, command: Rows, health: Rows,
    delay: Row, thrusters: Rows, keys: Row, ticks: Row, low: float, high: float, dt: float,
) -> None:  # fmt: skip
    parts, slots = thrust.shape[1], history.shape[1]
    for i in range(len(thrust)):
        source = rng.stream(keys[i], rng.ACTION, round(ticks[i] * dt * 1000))
        power[i], pair = 0.0, (0.0, 0.0)
        for j in range(len(thrusters)):
            forward, reverse, constant = thrusters[j, 0], thrusters[j, 1], thrusters[j, 2]
            wanted = min(forward, max(-reverse, command[i, j]))
            speed = math.copysign(math.sqrt(abs(wanted) / constant), wanted)
            if j % 2 == 0:
                pair = rng.noise(source, j, low, high)
            speed += pair[j % 2] * math.sqrt(forward / constant)
            noisy[i, j] = speed
            top = math.sqrt((forward if speed > 0.0 else reverse) / constant)
            speed = min(top, max(-top, speed)) if constant * speed * speed >= thrusters[j, 3] else 0.0
            power[i] += abs(speed / top) ** 3
            history[i, ticks[i] % slots, j] = speed
        for part in range(parts):
            # The delayed command may change within this part; `newer` is the later one's share.
            end = (part + 1) / parts - delay[i] / dt
            back = math.floor(end - 1e-9)
            newer = min(1.0, (end - back) * parts)
            late, early = (ticks[i] + back) % slots, (ticks[i] + back - 1) % slots
            for j in range(len(thrusters)):
                target = newer * history[i, late, j] + (1.0 - newer) * history[i, early, j]
                gap = rotors[i, j] - target
                mean = target + gap * thrusters[j, 5]
                rotors[i, j] = target + gap * thrusters[j, 4]
                thrust[i, part, j] = health[i, j] * thrusters[j, 2] * mean * abs(mean)
