"""The clock that deadlines run on."""

import time

from rclpy.node import Node

_PATIENCE = 1.0  # s of wall time that simulated time may stand still
_LONGEST_TICK = 0.1  # a longer wall interval is this process being held up, with its messages waiting


class DeadlineClock:
    """Never goes back. On a vehicle it is the monotonic clock. Under `use_sim_time` it follows
    simulated time and, once that has stood still for a second, the wall clock."""

    def __init__(self, node: Node) -> None:
        self.simulated = bool(node.get_parameter("use_sim_time").value)
        self._ros = node.get_clock()
        self._total = self._last = self._stood = 0.0
        self._wall = time.monotonic()

    def raw(self) -> float:
        """Simulated time itself, or the monotonic clock."""
        return self._ros.now().nanoseconds * 1e-9 if self.simulated else time.monotonic()

    def now(self) -> float:
        wall = time.monotonic()
        if not self.simulated:
            return wall
        reading, tick, self._wall = self.raw(), min(wall - self._wall, _LONGEST_TICK), wall
        self._stood = self._stood + tick if reading == self._last else 0.0
        passed = max(0.0, reading - self._last) if self._last else 0.0  # the first /clock heard is no lapse of time
        self._total += tick if self._stood > _PATIENCE else passed
        self._last = reading
        return self._total
