"""Tests one thruster in flight, by adding a sine wave to its command and looking for that wave in the motion.

A current, a tether or a wrong model can each look like a failed thruster, but none of them follows a wave that the
stack has made up. A lock-in amplifier gives the thruster's gain at the wave's frequency:

    g = the phasor of y / the phasor that a working thruster would give

y is the thrust that the motion shows and the commands do not explain. g is near 1 for a thruster that works, near 0 for
one that is dead or stuck, and near -1 for one that is reversed. The law answers the wave with the other thrusters, and
an error in their model can make y small. So a thruster is called dead only if the raw motion, with nothing taken off,
has no wave in it either. That cannot give the sign, as the law's answer turns its phase.

At first the wave is gentle, and rides on the control law's command. A working thruster usually passes then. Otherwise
the law does without the thruster, which is driven alone and harder, and only that can name it. The filters are not
told of the wave, so the law does not answer a motion that was only predicted.
V and T are the vehicle's speed and time scales.
"""

import cmath
import math
from enum import IntEnum

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.estimation.thrust_response import innovation_gain, twist_units
from auv_core.safety.thrusters.lock_in import LockIn
from auv_core.vehicle.underwater import Vehicle

# The period is the shortest at which the thruster can give the motion below, within these bounds.
_SHORTEST_PERIOD = 1.0  # T; quick beside a change of the current
_LONGEST_PERIOD = 2.2  # T
_LEAST_PERIOD = 1.15  # s; slow beside the loop's delay, which then cannot turn the wave over
_LEAST_MOTION = 0.22  # V or rad/T; a few times the noise of a navigation filter
_MOTION = 0.33  # rad/T; the wave rocks the vehicle by about 5 degrees
_GROWTH = 0.5  # of the amplitude, for each cycle with no verdict; a thruster that works will not let it grow far
_GENTLE = 0.6  # of the amplitude, while it rides on the law's command

# The length of a test, in cycles. It is judged after every half cycle.
_FIRST_LOOK = 1.5  # a strong response passes this soon
_GENTLE_CYCLES = 2.0  # the most, before the thruster is driven alone
_MIN_CYCLES, _MAX_CYCLES = 2.0, 8.0  # before it is named, and before the test is given up
_MIN_CYCLES_ALONE = 1.5  # of those; the law's own command can mask the wave until then
_WEAKEST_GAIN = 0.45  # of a working thruster: two thirds of its thrust, on a vehicle half as heavy again as its file
_FAILED_GAIN = 0.2  # under half of that
_MAX_RAW_GAIN = 0.3  # of one that is called dead, in the motion as it is
_ZERO_TOLERANCE = 0.05  # a failed thruster's gain is no further than this from 0, besides its error
_STEADY = 0.3  # of the gain, by which it may change from one look to the next
_CONFIDENCE = 2.0  # standard errors by which a gain must clear its bound
_NAMING_CONFIDENCE = 2.6  # the same, under the weakest gain, for a thruster to be called dead
_DELAY = 0.08  # s; the estimate of the delay is not used, as a failed thruster misleads it
# The most by which a working thruster's wave may be out of phase, and the least by which a reversed one's is.
_WORKING_PHASE, _REVERSED_PHASE = math.radians(85), math.radians(112)
# A loop that rings at the wave's frequency can turn y over. The raw motion is then large, or still in phase.
_RINGING_GAIN = 2.2
_RAW_PHASES = (math.radians(-50), math.radians(140))  # of a thruster that works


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
        self._strongest = np.minimum(vehicle.max_thrust, vehicle.max_reverse)
        self._frequencies, self._amplitudes = _choose_waves(vehicle, self._strongest)
        self._phase = np.zeros(count)
        self._alone_from = np.zeros(count)  # the cycle at which the thruster began to be driven alone
        self._total_cycles = np.zeros(count)  # over every wave of this test
        self._last_gain = np.zeros(count, dtype=complex)
        self._amplitude = np.zeros(count)  # N
        self._lock_in = LockIn(count)
        self._raw_lock_in = LockIn(count)

    def start(self, rows: Mask, thrusters: Array, alone: Mask) -> None:
        """Each other argument has an entry for every vehicle. `alone` skips the gentle part."""
        self.active |= rows
        self.thruster[rows] = thrusters[rows]
        self.alone[rows] = alone[rows]
        self._total_cycles[rows] = 0.0
        self._begin_wave(rows)

    def stop(self, rows: Mask) -> None:
        self.active[rows] = self.alone[rows] = False

    def excite(self, thrust: Array, limit: float) -> tuple[Array, Array]:
        """`thrust` with the wave added, and the wave itself, within the fraction `limit` of each thruster's range."""
        rows = np.flatnonzero(self.active)
        thrusters = self.thruster[rows]
        growth = 1 + _GROWTH * np.maximum(self._total_cycles[rows] - _FIRST_LOOK, 0.0)
        amplitude = self._amplitudes[thrusters] * np.where(self.alone[rows], growth, _GENTLE)
        amplitude = limit * np.minimum(amplitude, self._strongest[thrusters])
        self._amplitude[rows] = amplitude
        lowest = amplitude - limit * self._vehicle.max_reverse[thrusters]
        highest = limit * self._vehicle.max_thrust[thrusters] - amplitude
        center = thrust.copy()
        center[rows, thrusters] = np.clip(thrust[rows, thrusters], lowest, highest) * ~self.alone[rows]
        wave = np.zeros(thrust.shape)
        wave[rows, thrusters] = amplitude * np.cos(self._phase[rows])  # a cosine leaves no lasting speed
        return center + wave, wave

    def update(self, unexplained: Array, raw: Array, measured: Mask, dt: float) -> Array:
        """Take each vehicle's y and raw y, as innovations in N s. Returns a `Verdict` for each, which ends its test."""
        half_cycles_before = self._phase // math.pi
        turn = self.active * self._frequencies[self.thruster] * dt
        self._phase += turn
        self._total_cycles += turn / (2 * math.pi)
        self._lock_in.add(unexplained, self._amplitude, self._phase, measured & self.active)
        self._raw_lock_in.add(raw, self._amplitude, self._phase, measured & self.active)
        cycles = self._phase // math.pi / 2
        due = (2 * cycles > half_cycles_before) & (cycles >= _FIRST_LOOK)
        verdicts = np.full(len(measured), Verdict.PENDING)
        for row in np.flatnonzero(due).tolist():
            verdicts[row] = self._judge(row, cycles[row], dt)
        self.stop(verdicts != Verdict.PENDING)
        return verdicts

    def _begin_wave(self, rows: Mask | int) -> None:
        self._last_gain[rows] = 0.0
        self._phase[rows] = self._alone_from[rows] = 0.0
        self._lock_in.clear(rows)
        self._raw_lock_in.clear(rows)

    def _judge(self, row: int, cycles: float, dt: float) -> Verdict:
        """The verdict on that vehicle's thruster. While there is none, this moves its test on."""
        frequency = self._frequencies[self.thruster[row]]
        gain, error = self._gain(self._lock_in, row, frequency, dt)
        raw_gain, raw_error = self._gain(self._raw_lock_in, row, frequency, dt)
        size, phase = abs(gain), abs(cmath.phase(gain))
        previous_gain, self._last_gain[row] = self._last_gain[row], gain
        moves = abs(raw_gain) - _CONFIDENCE * raw_error > _WEAKEST_GAIN or size - _CONFIDENCE * error > _WEAKEST_GAIN
        responds = moves and size > _CONFIDENCE * error + _ZERO_TOLERANCE
        if not self.alone[row]:
            if responds and size > _FAILED_GAIN and phase < _WORKING_PHASE:
                return Verdict.WORKS
            if gain.real + _CONFIDENCE * error < _WEAKEST_GAIN or cycles >= _GENTLE_CYCLES:
                self.alone[row] = True
                self._alone_from[row] = cycles
            return Verdict.PENDING

        may_name = cycles >= max(_MIN_CYCLES, self._alone_from[row] + _MIN_CYCLES_ALONE)
        # The law's answer brings the raw wave forward, so a reversed thruster's seems to lag.
        raw_is_forward = _RAW_PHASES[0] < cmath.phase(raw_gain) < _RAW_PHASES[1]
        if abs(gain - previous_gain) < _STEADY * size:  # a jolt can pass for a wave once, but not for the same twice
            if responds and phase < _WORKING_PHASE:
                return Verdict.WORKS
            is_clear = size - _CONFIDENCE * error > _FAILED_GAIN / 2 and _MAX_RAW_GAIN < abs(raw_gain) < _RINGING_GAIN
            if may_name and is_clear and not raw_is_forward and phase > _REVERSED_PHASE:
                return Verdict.REVERSED
        if may_name and raw_is_forward and abs(raw_gain) - _NAMING_CONFIDENCE * raw_error > _WEAKEST_GAIN:
            return Verdict.WORKS
        is_zero = size < min(_ZERO_TOLERANCE + _CONFIDENCE * error, _FAILED_GAIN) and abs(raw_gain) < _MAX_RAW_GAIN
        if may_name and is_zero and size + _NAMING_CONFIDENCE * error < _WEAKEST_GAIN:
            return Verdict.NO_RESPONSE
        if self._total_cycles[row] >= _MAX_CYCLES:
            return Verdict.UNCLEAR
        # The upset that started the test may have spoilt it, which later samples would take long to outweigh.
        if may_name and self._lock_in.has_calmed(row):
            self._begin_wave(row)
        return Verdict.PENDING

    def _gain(self, lock_in: LockIn, row: int, frequency: float, dt: float) -> tuple[complex, float]:
        """g, and its standard error."""
        lag = 1 + 1j * frequency * self._vehicle.time_constant[self.thruster[row]]
        delay = cmath.exp(-1j * frequency * (_DELAY + dt / 2))  # a command is held for one step
        expected = delay / lag * innovation_gain(frequency, self._vehicle.time_scale)
        phasor, error = lock_in.read(row)
        return phasor / expected, error / abs(expected)


def _choose_waves(vehicle: Vehicle, strongest: Array) -> tuple[Array, Array]:
    """The frequency (rad/s) and the amplitude (N) of each thruster's wave, which is at most `strongest`."""
    time_scale = vehicle.time_scale
    acceleration = np.linalg.norm(
        np.linalg.solve(vehicle.total_mass, vehicle.allocation).T / twist_units(vehicle), axis=1
    )
    periods = 2 * math.pi * _LEAST_MOTION / (strongest * acceleration)
    periods = np.maximum(np.clip(periods, _SHORTEST_PERIOD * time_scale, _LONGEST_PERIOD * time_scale), _LEAST_PERIOD)
    frequencies = 2 * math.pi / periods
    return frequencies, np.minimum(_MOTION * frequencies / acceleration, strongest)
