"""Notices two live publishers on one topic. The ROS graph cannot: it counts a killed one for 20 s more."""

from collections import deque
from typing import NamedTuple

_SWITCHES = 3  # between publishers, within the next; a publisher that restarts makes one
_MEMORY = 4.0  # s


class Sender(NamedTuple):
    """What the middleware tells of a message. What it does not is None."""

    publisher: bytes | None = None
    sequence_number: int | None = None  # rises with each message of one publisher


class SourceMonitor:
    def __init__(self) -> None:
        self._last = Sender()
        self._switched_at: deque[float] = deque(maxlen=_SWITCHES)

    def add(self, sender: Sender, now: float) -> None:
        last, self._last = self._last, sender
        if last.publisher is not None:
            has_switched = sender.publisher != last.publisher
        elif last.sequence_number is not None and sender.sequence_number is not None:
            has_switched = sender.sequence_number <= last.sequence_number
        else:
            has_switched = False
        if has_switched:
            self._switched_at.append(now)

    def has_two(self, now: float) -> bool:
        return len(self._switched_at) == _SWITCHES and now - self._switched_at[0] < _MEMORY
