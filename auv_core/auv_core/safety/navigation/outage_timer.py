"""Times a loss that lasts, and one that keeps coming back."""

_RECOVERY = 0.25  # s of loss that each good second cancels


class OutageTimer:
    def __init__(self, aftermath: float = 0.0) -> None:
        """`aftermath` is the seconds after each loss that count as lost too."""
        self._aftermath = aftermath
        self.reset()

    def reset(self) -> None:
        self.seconds = 0.0
        self._aftermath_left = 0.0

    def update(self, is_lost: bool, dt: float) -> None:
        if is_lost or self._aftermath_left > 0:
            self.seconds += dt
        else:
            self.seconds = max(0.0, self.seconds - _RECOVERY * dt)
        self._aftermath_left = self._aftermath if is_lost else self._aftermath_left - dt
