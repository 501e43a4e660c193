"""When the simulator node publishes odometry, and what it stamps it with."""

_ROUNDING = 1e-9  # keeps rounding from putting a message off by one step


class OdometryClock:
    """The navigation computer's clock, which may run slow or fast, and may publish less often than the plant steps."""

    def __init__(self) -> None:
        self.offset = 0.0  # s that it has gained on the simulated time
        self._progress = 0.0  # towards the next message, which is due at 1

    def advance(self, dt: float, drift: float, rate: float) -> bool:
        """Returns whether a message is due. `drift` is in s/s, and `rate` in Hz, or 0 for every step."""
        self.offset += drift * dt
        self._progress += min(rate * dt, 1.0) if rate else 1.0
        is_due = self._progress > 1.0 - _ROUNDING
        if is_due:
            self._progress -= 1.0
        return is_due
