"""Tests one thruster in flight, by adding a sine wave to its command and looking for that wave in the motion.

A current, a tether or a wrong model can each look like a failed thruster, but none of them follows a wave that the
stack has made up. `lock_in` gives the wave's phasor on each axis. Together they give the thruster's gain

    g = the phasor in the motion / the phasor that a working thruster would give

and `hypotheses` says what that gain means. The test goes on until one answer is clear.

At first the wave is gentle, and rides on the control law's command. A working thruster usually passes then. Once a
failure is likely, the law does without the thruster, which is driven alone and harder. The filters are not told of the
wave, so the law does not answer a motion that was only predicted.
V and T are the vehicle's speed and time scales.
"""

import cmath
import math
from enum import IntEnum

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.estimation.actuation.thrust_response import innovation_gain
from auv_core.safety.thrusters.hypotheses import weigh
from auv_core.safety.thrusters.lock_in import LEAST_SAMPLES, fit_wave
from auv_core.vehicle.underwater import Vehicle

# The period is the shortest at which the thruster can give the motion below, within these bounds.
_SHORTEST_PERIOD = 1.0  # T; quick beside a change of the current
_LONGEST_PERIOD = 2.2  # T
_LEAST_PERIOD = 1.15  # s; slow beside the loop's delay, which then cannot turn the wave over
_LEAST_MOTION = 0.15  # V or rad/T; a few times the noise of a navigation filter
_MOTION = 0.33  # rad/T; the wave rocks the vehicle by about 5 degrees
_GROWTH = 1.0  # of the amplitude, for each cycle with no verdict; a thruster that works will not let it grow far
_GENTLE = 0.75  # of the amplitude, while it rides on the law's command

# The length of a test, in cycles. It is judged after every half cycle.
_FIRST_LOOK = 1.5  # a strong response passes this soon
_MIN_CYCLES, _MAX_CYCLES = 2.5, 8.0  # before it is named, and before the test is given up
_SETTLING = 1.0  # that are not looked at after a jolt, which would swamp the wave

# Log odds.
_TO_PASS = 3.0
_TO_PASS_ALONE = 4.5  # more, as one that is driven alone is already likely to have failed
_TO_DRIVE_ALONE = 1.5  # against a thruster that works
_TO_NAME = 5.5
_TO_NAME_FROM_POSE = 8.0  # with no twist, the noise is far from white, and g is less sure than its error says

_WANDER = 0.5  # of the change in g since the last look; a g that is settling changes by about its error

_DELAY = 0.1  # s; the estimate of the delay is not used, as a failed thruster misleads it

# What is known of the part that each term has in the motion: the other thrusters' commands, their rate of change (in
# seconds, for an error in the delay), and the law's command to the thruster that is being tested.
_TERM_MEANS = np.array([1.0, 0.0, 0.5])
_TERM_SPREADS = np.array([0.4, 0.08, 1.0])

# The columns of a sample.
_CYCLES, _AMPLITUDE, _OWN, _Z, _OTHERS = 0, 1, 2, slice(3, 9), slice(9, 15)


class Verdict(IntEnum):
    PENDING = 0
    WORKS = 1
    NO_RESPONSE = 2
    REVERSED = 3
    UNCLEAR = 4


class ThrusterProbe:
    """Each of `count` vehicles tests one thruster at a time: `thruster`, while it is `active`."""

    def __init__(self, vehicle: Vehicle, signatures: Array, count: int) -> None:
        """`signatures` has each thruster's acceleration for one newton, in V/s and rad/(T s)."""
        self.active = np.zeros(count, dtype=bool)
        self.alone = np.zeros(count, dtype=bool)  # the control law does without the thruster
        self.distrusted = np.zeros(count, dtype=bool)  # it has thrown the vehicle over
        self.strict = np.zeros(count, dtype=bool)  # a wrong pass would throw the vehicle over, so it takes more
        self.thruster = np.zeros(count, dtype=int)
        self._vehicle = vehicle
        self._signatures = signatures
        self._strongest = np.minimum(vehicle.max_thrust, vehicle.max_reverse)
        self._frequencies, self._amplitudes = _choose_waves(vehicle, signatures, self._strongest)
        self._cycles = np.zeros(count)
        self._amplitude = np.zeros(count)  # N
        self._last_gain = np.zeros(count, dtype=complex)
        self._samples: list[list[Array]] = [[] for _ in range(count)]

    def start(self, rows: Mask, thrusters: Array, alone: Mask) -> None:
        """Each other argument has an entry for every vehicle. `alone` skips the gentle part."""
        self.active |= rows
        self.thruster[rows] = thrusters[rows]
        self.alone[rows] = alone[rows]
        self.distrusted[rows] = self.strict[rows] = False
        self._cycles[rows] = self._last_gain[rows] = 0.0
        for row in np.flatnonzero(rows):
            self._samples[row].clear()

    def start_distrusted(self, rows: Mask, thrusters: Array) -> None:
        """As `start`, with each driven alone, and the first part of the test left out."""
        self.start(rows, thrusters, alone=rows)
        self.distrusted |= rows
        self._cycles[rows] = -_SETTLING

    @property
    def has_had_first_look(self) -> Mask:
        return self.active & (self._cycles >= _FIRST_LOOK)

    def stop(self, rows: Mask) -> None:
        self.active[rows] = self.alone[rows] = self.distrusted[rows] = False

    def excite(self, thrust: Array, load: Array, limit: float) -> tuple[Array, Array]:
        """`thrust` with the test added, and the test's part in it, within the fraction `limit` of each one's range.

        The wave of a thruster that is driven alone swings about its `load`, in newtons.
        """
        rows = np.flatnonzero(self.active)
        thrusters = self.thruster[rows]
        growth = 1 + _GROWTH * np.maximum(self._cycles[rows] - _FIRST_LOOK, 0.0)
        amplitude = self._amplitudes[thrusters] * growth * np.where(self.alone[rows], 1.0, _GENTLE)
        amplitude = limit * np.minimum(amplitude, self._strongest[thrusters])
        self._amplitude[rows] = amplitude
        lowest = amplitude - limit * self._vehicle.max_reverse[thrusters]
        highest = limit * self._vehicle.max_thrust[thrusters] - amplitude
        alone = self.alone[rows]
        center = np.clip(np.where(alone, load[rows], thrust[rows, thrusters]), lowest, highest)
        wave = amplitude * np.cos(2 * math.pi * self._cycles[rows])  # it leaves no lasting speed
        excited, test = thrust.copy(), np.zeros(thrust.shape)
        excited[rows, thrusters] = center + wave
        test[rows, thrusters] = alone * center + wave
        return excited, test

    def update(self, z: Array, others: Array, own: Array, differenced: Mask, dt: float) -> Array:
        """Returns a `Verdict` for each vehicle, which ends its test.

        The arguments are innovations: of the twist (0 if the odometry was lost), of the twist that the other
        thrusters should have given, and of the law's command to this one, in N s. On the axes that are `differenced`,
        the twist comes from the pose.
        """
        half_cycles_before = np.floor(2 * self._cycles)
        self._cycles += self.active * self._frequencies[self.thruster] * dt / (2 * math.pi)
        samples = np.column_stack([self._cycles, self._amplitude, own, z, others])
        for row in np.flatnonzero(self.active & z.any(1) & (self._cycles > 0)).tolist():
            self._samples[row].append(samples[row])
        due = (np.floor(2 * self._cycles) > half_cycles_before) & (self._cycles >= _FIRST_LOOK)
        verdicts = np.full(len(z), Verdict.PENDING)
        for row in np.flatnonzero(due).tolist():
            verdicts[row] = self._judge(row, differenced[row], dt)
        self.stop(verdicts != Verdict.PENDING)
        return verdicts

    def _judge(self, row: int, differenced: Mask, dt: float) -> Verdict:
        """The verdict on that vehicle's thruster. While there is none, this moves its test on."""
        if len(self._samples[row]) >= LEAST_SAMPLES:
            gain, error, disagreement = self._gain(row, differenced, dt)
            works = weigh(gain, error).works
            if works > (_TO_PASS_ALONE if self.alone[row] else _TO_PASS) and not self.strict[row]:
                return Verdict.WORKS
            self.alone[row] |= works < -_TO_DRIVE_ALONE
            # The wave of a thruster that works spills over into other axes, and can cancel out in g. So to name one,
            # the error is raised as far as the axes disagree, or this look and the last.
            wander, self._last_gain[row] = _WANDER * abs(gain - self._last_gain[row]), gain
            odds = weigh(gain, max(error * max(disagreement, 1.0), wander))
            # The same goes for a strict pass.
            if self._cycles[row] >= _MIN_CYCLES and odds.works > _TO_PASS:
                return Verdict.WORKS
            to_name = _TO_NAME_FROM_POSE if differenced.all() else _TO_NAME
            if self._cycles[row] >= _MIN_CYCLES and odds.no_response > to_name:
                return Verdict.NO_RESPONSE
            if self._cycles[row] >= _MIN_CYCLES and odds.reversed > to_name:
                return Verdict.REVERSED
        return Verdict.UNCLEAR if self._cycles[row] >= _MAX_CYCLES else Verdict.PENDING

    def _gain(self, row: int, differenced: Mask, dt: float) -> tuple[complex, float, float]:
        """g, the standard error of either of its parts, and the Birge ratio of the axes' scatter to their errors.

        Each axis counts for as much as it shows.
        """
        thruster, samples = self.thruster[row], np.array(self._samples[row])
        frequency, signature = self._frequencies[thruster], self._signatures[thruster]
        cycles, z, others = samples[:, _CYCLES], samples[:, _Z], samples[:, _OTHERS]
        others_rate = np.gradient(others, 2 * math.pi * cycles / frequency, axis=0)
        terms = np.stack([others, others_rate, samples[:, _OWN, None] * signature], axis=2)
        if differenced.any():
            # The noise is white in the pose, and not in its differences. So those are summed up again for the fit.
            phase_steps = 2 * math.pi * np.diff(cycles, prepend=cycles[0])[:, None]
            z = np.where(differenced, np.cumsum(z * phase_steps, axis=0), z)
            terms = np.where(differenced[:, None], np.cumsum(terms * phase_steps[..., None], axis=0), terms)
        phasors, variances = fit_wave(cycles, samples[:, _AMPLITUDE], z, terms, _TERM_MEANS, _TERM_SPREADS)
        phasors = np.where(differenced, 1j * phasors, phasors)  # a sum is a quarter of a cycle behind

        lag = 1 + 1j * frequency * self._vehicle.time_constant[thruster]
        delay = cmath.exp(-1j * frequency * (_DELAY + dt / 2))  # a command is held for one step
        expected = signature * delay / lag * innovation_gain(frequency, self._vehicle.time_scale)
        weights = 1 / variances
        information = float(weights @ np.abs(expected) ** 2)
        gain = complex(weights @ (phasors * expected.conj())) / information
        chi_squared = weights @ np.abs(phasors - gain * expected) ** 2
        degrees_of_freedom = 2 * (len(phasors) - 1)
        return gain, information**-0.5, math.sqrt(chi_squared / degrees_of_freedom)


def _choose_waves(vehicle: Vehicle, signatures: Array, strongest: Array) -> tuple[Array, Array]:
    """The frequency (rad/s) and the amplitude (N) of each thruster's wave, which is at most `strongest`."""
    time_scale = vehicle.time_scale
    acceleration = np.linalg.norm(signatures, axis=1)
    periods = 2 * math.pi * _LEAST_MOTION / (strongest * acceleration)
    periods = np.maximum(np.clip(periods, _SHORTEST_PERIOD * time_scale, _LONGEST_PERIOD * time_scale), _LEAST_PERIOD)
    frequencies = 2 * math.pi / periods
    return frequencies, np.minimum(_MOTION * frequencies / acceleration, strongest)
