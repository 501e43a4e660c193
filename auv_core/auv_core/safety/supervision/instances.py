"""Telling one start of a process from another, and one supervisor from a second under the same name."""

import math
import secrets

from auv_core.estimation.timing import RESUME_WINDOW


def new_instance_id() -> int:
    """A random number that names one arming, or one start of a process. It is never 0, which means none."""
    return secrets.randbits(63) + 1


class SupervisorChoice:
    """Which supervisor a node obeys: the same one for as long as it is heard, unless only another is driving."""

    def __init__(self) -> None:
        self.instance: int | None = None
        self._driving = False
        self._heard_at = -math.inf

    def accepts(self, instance: int, driving: bool, now: float) -> bool:
        """Whether a status from the supervisor `instance` is to be obeyed."""
        is_gone = now - self._heard_at > RESUME_WINDOW
        if instance != self.instance and not is_gone and (self._driving or not driving):
            return False
        self.instance = instance
        self._driving = driving
        self._heard_at = now
        return True
