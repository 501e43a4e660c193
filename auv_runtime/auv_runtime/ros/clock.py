"""The clock that deadlines run on."""

import time
from collections.abc import Callable

from rclpy.node import Node

DEADLINE_CHECK_PERIOD = 0.04  # s of wall time; the most by which a response can follow its deadline
SIMULATED_CHECK_PERIOD = 0.1  # s of simulated time, which can outrun the wall clock's timer

_MAX_STANDSTILL = 1.0  # s of wall time that simulated time may stand still; a slow simulator's step is shorter
_MAX_WALL_STEP = 0.1  # s; a longer one is this process being held up, with its messages waiting for it


class WallSteps:
    """The wall time that passes, less any for which this process is held up."""

    def __init__(self, wall_clock: Callable[[], float] = time.monotonic) -> None:
        self._wall_clock = wall_clock
        self._last = wall_clock()

    def take(self) -> float:
        """Seconds since the last call."""
        previous, self._last = self._last, self._wall_clock()
        return min(self._last - previous, _MAX_WALL_STEP)


class DeadlineClock:
    """Seconds that never go back.

    On a vehicle it is the monotonic clock. Under `use_sim_time` it follows simulated time and, once that has stood
    still for a second, the wall clock, so that a dead simulator still trips every deadline.
    """

    def __init__(self, node: Node, wall_clock: Callable[[], float] = time.monotonic) -> None:
        self.simulated = bool(node.get_parameter("use_sim_time").value)
        self._ros_clock = node.get_clock()
        self._wall_clock = wall_clock
        self._elapsed = 0.0
        self._standstill = 0.0
        self._last_simulated = 0.0
        self._wall_steps = WallSteps(wall_clock)

    def raw(self) -> float:
        """Simulated time itself, or the monotonic clock."""
        return self._ros_clock.now().nanoseconds * 1e-9 if self.simulated else self._wall_clock()

    def now(self) -> float:
        if not self.simulated:
            return self._wall_clock()
        simulated = self.raw()
        wall_step = self._wall_steps.take()
        self._standstill = self._standstill + wall_step if simulated == self._last_simulated else 0.0
        if self._standstill > _MAX_STANDSTILL:
            self._elapsed += wall_step
        elif self._last_simulated > 0:  # the first /clock that is heard is no lapse of time
            self._elapsed += max(0.0, simulated - self._last_simulated)
        self._last_simulated = simulated
        return self._elapsed
