"""Keeps to one of the publishers on a topic. The ROS graph is no help: it counts a killed one for 20 s more."""

from dataclasses import dataclass
from typing import NamedTuple

_SILENCE = 1.0  # s after which a source has stopped; three periods of the slowest odometry
_MEMORY = 4.0  # s for which one that has stopped is remembered; a rival, for the rest of the flight
# How far a source's sequence number may jump, as messages were lost: so many, and so many for each second of silence.
_SKIP = 10
_SKIP_RATE = 400  # twice that of the quickest odometry


class Sender(NamedTuple):
    """What the middleware tells of a message. What it does not is None."""

    publisher: bytes | None = None
    sequence_number: int | None = None  # rises with each message of one publisher


@dataclass(eq=False)
class _Source:
    last: Sender
    first_heard_at: float
    heard_at: float
    is_rival: bool = False  # it has run beside our own, so it is not that one restarted

    def steps_to(self, sender: Sender, now: float) -> int | None:
        """How many messages after this source's last one that would be; None if it cannot be from this source."""
        if sender.publisher is not None:
            return 1 if sender.publisher == self.last.publisher else None
        steps = (sender.sequence_number or 0) - (self.last.sequence_number or 0)
        return steps if 0 < steps <= _SKIP + _SKIP_RATE * (now - self.heard_at) else None

    def is_live(self, now: float) -> bool:
        return now - self.heard_at <= _SILENCE


class SourceLock:
    """The first source is our own until it stops. An armed vehicle then takes a restarted one, but never a rival.

    Where it cannot be told which of two came first, as in a node that starts beside both, neither is accepted.
    """

    def __init__(self) -> None:
        self._own: _Source | None = None
        self._others: list[_Source] = []
        self._is_sure = False  # that our own is the one that came first

    def accepts(self, sender: Sender, now: float, armed: bool) -> bool:
        if sender == Sender():
            return True
        keeps_rivals = armed and self._is_sure
        self._others = [
            other for other in self._others if now - other.heard_at <= _MEMORY or (keeps_rivals and other.is_rival)
        ]
        source = self._identify(sender, now)
        source.last, source.heard_at = sender, now
        if source is not self._own:
            if self._own and (self._own.is_live(now) or (armed and source.is_rival)):
                return False
            self._own = source
            self._others.remove(source)
        for other in self._others:
            other.is_rival = True
        if not self._others and now - source.first_heard_at > _SILENCE:
            self._is_sure = True
        return self._is_sure or not self._others

    def has_two(self, now: float) -> bool:
        has_rival = any(other.is_rival and other.is_live(now) for other in self._others)
        return has_rival and self._own is not None and self._own.is_live(now)

    def _identify(self, sender: Sender, now: float) -> _Source:
        """The known source that the message follows on from most closely, or else a new one."""
        known = [*self._others, self._own] if self._own else []
        steps = {source: count for source in known if (count := source.steps_to(sender, now))}
        if not steps:
            self._others.append(_Source(sender, now, now))
            return self._others[-1]
        closest = [source for source, count in steps.items() if count == min(steps.values())]
        if sum(source.is_live(now) for source in closest) > 1:  # one's sequence numbers have caught up with another's
            self._is_sure = False
        return max(closest, key=lambda source: source.heard_at)
