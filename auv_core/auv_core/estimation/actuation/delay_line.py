"""The thrust that is acting now, for each delay that the loop might have."""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.vehicle.underwater import Vehicle

SPACING = 0.05  # s between taps; a mix of two neighbours stands for a delay between them
DELAYS = SPACING * np.arange(7)  # s; up to 0.3, beyond which no small vehicle can be held level

_SHORTEST_LAG = 1e-3  # s; stands in for a time constant of 0, which cannot be divided by
_STEP_TOLERANCE = 0.2  # of the spacing; a step that is this much longer, as by jitter, is still taken as one


class DelayLine:
    """The command passes through each thruster's first-order lag, and then along a row of taps.

    With odometry at the taps' spacing this is a shift register. With quicker odometry each tap is a first-order lag of
    the one before, which has the same mean delay and needs no more memory.
    """

    def __init__(self, vehicle: Vehicle, count: int) -> None:
        self._lags = np.maximum(vehicle.time_constant, _SHORTEST_LAG)
        self._lagged = np.zeros((count, vehicle.thrusters))
        self._taps = np.zeros((count, len(DELAYS), vehicle.thrusters))
        self.lag = float(self._lags.mean())  # s
        # Row k sums the taps that a delay of k has yet to deliver, each of which will act for one spacing.
        self._still_to_act = SPACING * np.tri(len(DELAYS), k=-1)

    def restart(self, rows: Mask) -> None:
        self._lagged[rows] = 0.0
        self._taps[rows] = 0.0

    def advance(self, command: Array, dt: float) -> Array:
        """The mean thrust over `dt` seconds with `command` on, as vehicles x delays x thrusters."""
        steps = max(1, math.ceil(dt / SPACING - _STEP_TOLERANCE))
        h = dt / steps
        end_decay = np.exp(-h / self._lags)
        mean_decay = self._lags / h * (1 - end_decay)
        taps = self._taps
        total = np.zeros_like(taps)
        for _ in range(steps):
            taps[:, 1:] += min(1.0, h / SPACING) * (taps[:, :-1] - taps[:, 1:])
            error = self._lagged - command
            taps[:, 0] = command + mean_decay * error
            self._lagged = command + end_decay * error
            total += taps
        return total / steps

    def pending_impulse(self, weights: Array) -> Array:
        """N s that past commands have yet to deliver. `weights` is the probability of each of the `DELAYS`."""
        return mix(weights @ self._still_to_act, self._taps) + self._lags * self._lagged


def mix(weights: Array, taps: Array) -> Array:
    """The sum over the delays, from vehicles x delays and vehicles x delays x columns."""
    return (weights[:, None, :] @ taps)[:, 0]
