"""Simulated thrusters: command noise, dead band, loop delay, rotor lag and lost efficiency, in that order.

A thruster gives k n |n| newtons at a rotor speed of n rad/s, and n follows its command as a first-order lag.
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.vehicle.underwater import Vehicle
from auv_sim import rng
from auv_sim.physics.plant import longest_step
from auv_sim.protocol import MAX_DELAY

# The columns of the parameter table, which has a row for each thruster.
_MAX_FORWARD = 0  # N
_MAX_REVERSE = 1  # N
_ROTOR_CONSTANT = 2  # k, in N/(rad/s)^2
_DEAD_BAND = 3  # N; a smaller command does not turn the rotor
_END_DECAY = 4  # the fraction of a rotor's speed error that is left at the end of a substep
_MEAN_DECAY = 5  # the mean of that fraction over the substep
_PARAMETER_COUNT = 6

_SHORTEST_LAG = 1e-9  # s; stands in for a time constant of 0, which cannot be divided by
_ROUNDING = 1e-9  # keeps a ratio that should be a whole number from being rounded to the next one


class Actuators:
    def __init__(self, vehicle: Vehicle, count: int, dt: float) -> None:
        shape = (count, vehicle.thrusters)
        self.health = np.ones(shape)  # the fraction of its thrust that each thruster gives
        self.stuck = np.full(shape, np.nan)  # the signed fraction of full thrust that ignores the command; NaN for none
        self.delay = np.zeros(count)  # s from command to thruster
        self.rotor_command = np.zeros(shape)  # rad/s after the noise: the paper's u
        self.power = np.zeros(count)  # as `Vehicle.power`, of that command

        substeps = math.ceil(dt / longest_step(vehicle) - _ROUNDING)
        # The ring of past commands holds the longest delay, the present step, and one more to interpolate from.
        slots = math.ceil(MAX_DELAY / dt) + 2
        self._history = np.zeros((count, slots, vehicle.thrusters))
        self._rotor_speed = np.zeros(shape)
        self._thrust = np.zeros((count, substeps, vehicle.thrusters))
        self._parameters = _parameter_table(vehicle, substeps, dt)
        self._dt = dt

    def reset(self, rows: Mask) -> None:
        self._rotor_speed[rows] = 0.0
        self._history[rows] = 0.0

    def step(self, command: Array, keys: rng.Keys, ticks: Row, noise: tuple[float, float]) -> Array:
        """The thrust that `command` leads to in the coming step, as vehicles x substeps x thrusters.

        `noise` is the range of the noise's sigma, as a fraction of the top rotor speed.
        """
        low_sigma, high_sigma = noise
        _command_rotors(
            self._history,
            self.rotor_command,
            self.power,
            np.ascontiguousarray(command, dtype=float),
            self._parameters,
            keys,
            ticks,
            float(low_sigma),
            float(high_sigma),
            self._dt,
        )
        _turn_rotors(
            self._thrust,
            self._rotor_speed,
            self._history,
            self.health,
            self.stuck,
            self.delay,
            self._parameters,
            ticks,
            self._dt,
        )
        return self._thrust


def _parameter_table(vehicle: Vehicle, substeps: int, dt: float) -> Array:
    lag_in_substeps = np.maximum(vehicle.time_constant, _SHORTEST_LAG) * substeps / dt
    table = np.empty((vehicle.thrusters, _PARAMETER_COUNT))
    table[:, _MAX_FORWARD] = vehicle.max_thrust
    table[:, _MAX_REVERSE] = vehicle.max_reverse
    table[:, _ROTOR_CONSTANT] = vehicle.rotor_constant
    table[:, _DEAD_BAND] = vehicle.dead_band
    table[:, _END_DECAY] = np.exp(-1 / lag_in_substeps)
    table[:, _MEAN_DECAY] = lag_in_substeps * (1 - np.exp(-1 / lag_in_substeps))
    return table


@kernel(outputs=3, on_board=False)
def _command_rotors(
    history: Rows,
    rotor_command: Rows,
    power: Row,
    command: Rows,
    parameters: Rows,
    keys: Row,
    ticks: Row,
    low_sigma: float,
    high_sigma: float,
    dt: float,
) -> None:
    """Turn each thrust command into a noisy rotor speed, and store in `history` what the rotor will try to reach."""
    slots = history.shape[1]
    for i in range(len(history)):
        stream = rng.stream_at(keys[i], rng.ACTION, ticks[i] * dt)
        power[i] = 0.0
        noise = (0.0, 0.0)
        for j in range(len(parameters)):
            max_forward = parameters[j, _MAX_FORWARD]
            max_reverse = parameters[j, _MAX_REVERSE]
            k = parameters[j, _ROTOR_CONSTANT]
            thrust = min(max_forward, max(-max_reverse, command[i, j]))
            speed = math.copysign(math.sqrt(abs(thrust) / k), thrust)
            if j % 2 == 0:  # Gaussian values come in pairs, so one call serves two thrusters
                noise = rng.gaussian_pair(stream, j, low_sigma, high_sigma)
            speed += noise[j % 2] * math.sqrt(max_forward / k)
            rotor_command[i, j] = speed

            top_speed = math.sqrt((max_forward if speed > 0.0 else max_reverse) / k)
            turns = k * speed * speed >= parameters[j, _DEAD_BAND]
            speed = min(top_speed, max(-top_speed, speed)) if turns else 0.0
            power[i] += abs(speed / top_speed) ** 3
            history[i, ticks[i] % slots, j] = speed


@jitable
def _stuck_speed(parameters: Row, fraction: float) -> float:
    limit = parameters[_MAX_FORWARD] if fraction > 0.0 else parameters[_MAX_REVERSE]
    return math.copysign(math.sqrt(abs(fraction) * limit / parameters[_ROTOR_CONSTANT]), fraction)


@kernel(outputs=2, on_board=False)
def _turn_rotors(
    thrust: Rows,
    rotor_speed: Rows,
    history: Rows,
    health: Rows,
    stuck: Rows,
    delay: Row,
    parameters: Rows,
    ticks: Row,
    dt: float,
) -> None:
    """Let each rotor follow its delayed command, and write the thrust of its mean speed in each substep."""
    substeps = thrust.shape[1]
    slots = history.shape[1]
    for i in range(len(thrust)):
        for substep in range(substeps):
            # The delayed command may change within a substep. The two commands are then weighted by their time on.
            end = (substep + 1) / substeps - delay[i] / dt  # in steps from the present one
            offset = math.floor(end - _ROUNDING)
            newer_weight = min(1.0, (end - offset) * substeps)
            newer = (ticks[i] + offset) % slots
            older = (ticks[i] + offset - 1) % slots
            for j in range(len(parameters)):
                target = newer_weight * history[i, newer, j] + (1.0 - newer_weight) * history[i, older, j]
                if not math.isnan(stuck[i, j]):
                    target = _stuck_speed(parameters[j], stuck[i, j])
                error = rotor_speed[i, j] - target
                mean_speed = target + error * parameters[j, _MEAN_DECAY]
                rotor_speed[i, j] = target + error * parameters[j, _END_DECAY]
                thrust[i, substep, j] = health[i, j] * parameters[j, _ROTOR_CONSTANT] * mean_speed * abs(mean_speed)
