"""Telling one start of a process from another, and one node from a second under the same name."""

import math
import secrets
import time

from auv_core.estimation.timing import RESUME_WINDOW

# In which a node that has started hears of any other under its name. Fast DDS repeats a lost announcement after 3 s,
# and on a busy computer two have been lost in a row.
DISCOVERY_TIME = 10.0  # s


def new_instance_id() -> int:
    """A random number that names one start of a process, or one release. It is never 0, which means none."""
    return secrets.randbits(63) + 1


def new_arming_id() -> int:
    """The time of day, so that two supervisors that are both armed agree on which of them was first."""
    return time.time_ns()


class InstanceChoice:
    """Which of the nodes under one name is heeded: the same one while it is heard, unless only another is driving."""

    def __init__(self) -> None:
        self.instance: int | None = None
        self.has_double = False  # another spoke between its last two messages, so that other is no restart of it
        self._driving = False
        self._heard_at = -math.inf
        self._heard_another = False

    def accepts(self, instance: int, now: float, driving: bool = False) -> bool:
        """Whether a message from `instance` is to be heeded. `driving` is for a supervisor."""
        is_gone = now - self._heard_at > RESUME_WINDOW
        if instance != self.instance and not is_gone and (self._driving or not driving):
            self._heard_another = True
            return False
        self.has_double = self._heard_another and instance == self.instance
        self.instance = instance
        self._driving = driving
        self._heard_at = now
        self._heard_another = False
        return True
