"""Tests one thruster in flight, by adding a sine wave to its command and looking for that wave in the motion.

A current, a tether or a wrong model can each look like a failed thruster, but none of them follows a wave that the
stack has made up. A lock-in amplifier gives the thruster's gain at the wave's frequency:

    g = the phasor of y / the phasor that a working thruster would give

y is the thrust that the motion shows and the commands do not explain. g is near 1 for a thruster that works, near 0 for
one that is dead or stuck, and near -1 for one that is reversed.

At first the wave is gentle, and rides on the control law's command. A working thruster usually passes then. Otherwise
the law does without the thruster, which is driven alone and harder, and only that can name it. The filters are not
told of the wave, so the law does not answer a motion that was only predicted.
V and T are the vehicle's speed and time scales.
"""

import math
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from auv_core.arrays import Array, Mask
from auv_core.estimation.thrust_response import USUAL_DELAY, innovation_gain, twist_units
from auv_core.vehicle.underwater import Vehicle

# The period is the shortest at which the thruster can give the motion below, within these bounds.
_SHORTEST_PERIOD = 1.0  # T; quick beside a change of the current
_LONGEST_PERIOD = 3.0  # T
_LEAST_PERIOD = 0.8  # s; slow beside the loop's delay, which then cannot turn the wave over
_LEAST_MOTION = 0.25  # V or rad/T; a few times the noise of a navigation filter
_MOTION = 0.5  # rad/T; the wave rocks the vehicle by about 5 degrees
_MAX_AMPLITUDE = 0.8  # of the thruster's limit
_GENTLE = 0.5  # of the amplitude, while it rides on the law's command

# The length of a test, in cycles. It is judged after every half cycle.
_GENTLE_CYCLES = 1.5
_MIN_CYCLES, _MAX_CYCLES = 2.0, 6.0  # with the thruster driven alone
_MIN_DURATION = 2.3  # s, before a thruster is called dead; a quick vehicle has time for more cycles
_WEAKEST_GAIN = 0.4  # of a working thruster: two thirds of its thrust, on a vehicle half as heavy again as its file
_FAILED_GAIN = 0.17  # under half of that
_RESPONDING_GAIN = 0.22  # enough to pass, once the thruster is driven alone and hard
_ZERO_TOLERANCE = 0.05  # a failed thruster's gain is no further than this from 0, besides its error
_CONFIDENCE = 2.0  # standard errors by which a gain must clear its bound
_PHASE_LEAD = math.radians(20)  # the control loop answers the wave, which brings the motion forward by about this
# The most by which a working thruster's wave may be out of phase, and the least by which a reversed one's is.
_GENTLE_PHASE, _WORKING_PHASE, _REVERSED_PHASE = math.radians(60), math.radians(90), math.radians(120)
_TINY = 1e-12  # keeps a cycle with no measurement from dividing by zero


class Verdict(IntEnum):
    PENDING = 0
    WORKS = 1
    NO_RESPONSE = 2
    REVERSED = 3
    UNCLEAR = 4


class ThrusterProbe:
    """Each of `count` vehicles tests one thruster at a time: `thruster`, while it is `active`."""

    def __init__(self, vehicle: Vehicle, count: int) -> None:
        self.active = np.zeros(count, dtype=bool)
        self.alone = np.zeros(count, dtype=bool)  # the wave is the thruster's whole command
        self.thruster = np.zeros(count, dtype=int)
        self._vehicle = vehicle
        self._frequencies, self._amplitudes = _choose_waves(vehicle)
        self._phase = np.zeros(count)
        self._amplitude = np.zeros(count)  # N
        self._may_be_reversed = np.zeros(count, dtype=bool)
        self._lock_in = _LockIn(count)

    def start(self, rows: Mask, thrusters: Array, alone: Mask, may_be_reversed: Mask) -> None:
        """Each other argument has an entry for every vehicle. `alone` skips the gentle part."""
        self.active |= rows
        self.thruster[rows] = thrusters[rows]
        self.alone[rows] = alone[rows]
        self._may_be_reversed[rows] = may_be_reversed[rows]
        self._begin_wave(rows)

    def excite(self, thrust: Array, limit: float) -> tuple[Array, Array]:
        """`thrust` with the wave added, and the wave itself, within the fraction `limit` of each thruster's range."""
        rows = np.flatnonzero(self.active)
        thrusters = self.thruster[rows]
        amplitude = limit * self._amplitudes[thrusters] * np.where(self.alone[rows], 1.0, _GENTLE)
        self._amplitude[rows] = amplitude
        lowest = amplitude - limit * self._vehicle.max_reverse[thrusters]
        highest = limit * self._vehicle.max_thrust[thrusters] - amplitude
        center = thrust.copy()
        center[rows, thrusters] = np.clip(thrust[rows, thrusters], lowest, highest) * ~self.alone[rows]
        wave = np.zeros(thrust.shape)
        wave[rows, thrusters] = amplitude * np.cos(self._phase[rows])  # a cosine leaves no lasting speed
        return center + wave, wave

    def update(self, unexplained: Array, measured: Mask, dt: float) -> Array:
        """Take each vehicle's y, as an innovation in N s. Returns a `Verdict` for each, which ends its test."""
        half_cycles_before = self._phase // math.pi
        self._phase += self.active * self._frequencies[self.thruster] * dt
        self._lock_in.add(unexplained, self._phase, measured & self.active)
        cycles = self._phase // math.pi / 2
        due = (2 * cycles > half_cycles_before) & (cycles >= np.where(self.alone, _MIN_CYCLES, _GENTLE_CYCLES))
        verdicts = np.full(len(measured), Verdict.PENDING)
        if due.any():
            verdicts[due] = self._judge(due, dt, last_chance=cycles[due] >= _MAX_CYCLES)
            self.active &= verdicts == Verdict.PENDING
            self._begin_wave(due & ~self.alone)
            self.alone = (self.alone | due) & self.active
        return verdicts

    def _begin_wave(self, rows: Mask) -> None:
        self._phase[rows] = 0.0
        self._lock_in.clear(rows)

    def _judge(self, rows: Mask, dt: float, last_chance: Mask) -> Array:
        thrusters, alone = self.thruster[rows], self.alone[rows]
        frequency = self._frequencies[thrusters]
        lag = 1 + 1j * frequency * self._vehicle.time_constant[thrusters]
        delay = np.exp(1j * (_PHASE_LEAD - frequency * (USUAL_DELAY + dt / 2)))  # a command is held for one step
        expected = self._amplitude[rows] * delay / lag * innovation_gain(frequency, self._vehicle.time_scale) + _TINY
        phasor, phasor_error = self._lock_in.read(rows)
        gain, margin = phasor / expected, _CONFIDENCE * phasor_error / np.abs(expected)

        size, phase = np.abs(gain), np.abs(np.angle(gain))
        responds = size - margin > np.where(alone, _RESPONDING_GAIN, _WEAKEST_GAIN)
        long_enough = self._phase[rows] / frequency > _MIN_DURATION
        is_zero = size < np.minimum(_ZERO_TOLERANCE + margin, _FAILED_GAIN)
        no_response = alone & long_enough & is_zero & (size + margin < _WEAKEST_GAIN)
        backwards = self._may_be_reversed[rows] & responds & (phase > _REVERSED_PHASE)
        works = responds & (phase < np.where(alone, _WORKING_PHASE, _GENTLE_PHASE))
        return np.select(
            [no_response, backwards, works, last_chance],
            [Verdict.NO_RESPONSE, Verdict.REVERSED, Verdict.WORKS, Verdict.UNCLEAR],
            Verdict.PENDING,
        )


def _choose_waves(vehicle: Vehicle) -> tuple[Array, Array]:
    """The frequency (rad/s) and the amplitude (N) of each thruster's wave."""
    time_scale = vehicle.time_scale
    strongest = _MAX_AMPLITUDE * np.minimum(vehicle.max_thrust, vehicle.max_reverse)
    acceleration = np.linalg.norm(
        np.linalg.solve(vehicle.total_mass, vehicle.allocation).T / twist_units(vehicle), axis=1
    )
    periods = 2 * math.pi * _LEAST_MOTION / (strongest * acceleration)
    periods = np.maximum(np.clip(periods, _SHORTEST_PERIOD * time_scale, _LONGEST_PERIOD * time_scale), _LEAST_PERIOD)
    frequencies = 2 * math.pi / periods
    return frequencies, np.minimum(_MOTION * frequencies / acceleration, strongest)


class _LockIn:
    """Fits a sine wave and a parabola to each vehicle's signal, by least squares. The parabola takes up slow motion."""

    _TERMS = 5
    _REGULARIZATION = 1e-6  # keeps the fit solvable when most of the odometry was lost

    def __init__(self, count: int) -> None:
        self._sums = np.zeros((count, self._TERMS + 1, self._TERMS + 1))  # of the products of the terms and the signal

    def clear(self, rows: Mask) -> None:
        self._sums[rows] = 0.0

    def add(self, signal: Array, phase: Array, rows: Mask) -> None:
        phase = phase[rows]
        terms = np.column_stack([np.cos(phase), np.sin(phase), np.ones(len(phase)), phase, phase**2, signal[rows]])
        self._sums[rows] += terms[:, :, None] * terms[:, None, :]

    def read(self, rows: Mask) -> tuple[NDArray[np.complex128], Array]:
        """The wave's phasor and its standard error, which is infinite with too few samples to tell."""
        sums = self._sums[rows]
        normal_matrix, moments, signal_squared = sums[:, :-1, :-1], sums[:, :-1, -1], sums[:, -1, -1]
        spare_samples = normal_matrix[:, 2, 2] - self._TERMS
        inverse = np.linalg.inv(normal_matrix + self._REGULARIZATION * np.eye(self._TERMS))
        fit = (inverse @ moments[..., None])[..., 0]
        residual = np.maximum(signal_squared - (fit * moments).sum(1), 0.0)
        variance = residual / np.maximum(spare_samples, 1) * (inverse[:, 0, 0] + inverse[:, 1, 1]) / 2
        return fit[:, 0] - 1j * fit[:, 1], np.where(spare_samples > self._TERMS, np.sqrt(variance), np.inf)
