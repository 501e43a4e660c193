"""Closes the loop between a `ControlLoop` and a simulated world, as the nodes do on board."""

from collections.abc import Callable

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.control.loop import ControlLoop
from auv_core.state import POSITION


class ClosedLoop:
    """Call `restart` whenever the world has been reset, and so before the first `step`."""

    def __init__(self, loop: ControlLoop, advance: Callable[[Array], Array], dt: float) -> None:
        """`advance` runs the world for `dt` seconds under a thrust, and returns the odometry as state rows."""
        self.loop = loop
        self.thrust = np.zeros_like(loop.thrust)  # what was last sent to the world
        self._advance = advance
        self._dt = dt
        self._measured = np.zeros(0)

    def restart(self, rows: Mask, measured: Array) -> None:
        """Those vehicles begin new episodes with no thrust. `measured` is the odometry of all the vehicles."""
        self.thrust[rows] = 0.0
        self._measured = measured
        self.loop.restart(rows, measured)

    def step(self, reference: Array) -> None:
        """Answer the last odometry, run the world under that answer, and take in the next odometry."""
        thrust = self.loop.act(reference, self.thrust).copy()
        thrust[np.isnan(thrust)] = 0.0  # a law that fails gives no thrust
        # On board, odometry that is lost gets no answer, so the thrust before it stays on.
        lost = np.flatnonzero(np.isnan(self._measured[:, POSITION]))
        thrust[lost] = self.thrust[lost]

        self.thrust = thrust
        self._measured = self._advance(thrust)
        self.loop.observe(self._measured, thrust, self._dt)
        self.loop.detect_faults()

    def step_to_next_decision(self, reference: Array) -> None:
        self.step(reference)
        while not self.loop.decided:
            self.step(reference)


def steps_per_decision(period: float, dt: float) -> int:
    """The whole number of steps of `dt` that is nearest to a law's `period`, and at least one."""
    return max(1, round(period / dt))


def whole_period(period: float, dt: float) -> float:
    """`period` as a whole number of steps. It is rounded because policy files store it: 3 x 0.1 s reads as 0.3 s."""
    return round(steps_per_decision(period, dt) * dt, 9)
