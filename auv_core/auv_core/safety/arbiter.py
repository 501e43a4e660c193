"""Chooses whose thrust goes out. Times are seconds on a clock that never goes back."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

BLEND = 1.0  # s over which a requested switch takes place


@dataclass
class Candidate:
    """A controller, as the supervisor knows it."""

    name: str
    fallback: str = ""
    stamp: float = -math.inf  # of its latest command
    thrust: Sequence[float] = ()
    fault: str = "is not running"
    unanswered: deque[tuple[float, float]] = field(default_factory=deque)  # odometry: stamp, arrival


class Arbiter:
    def __init__(self, names: Sequence[str], requested: str, thrusters: int) -> None:
        self.candidates = {name: Candidate(name) for name in names}
        self.active = requested  # stays named while it is at fault and nobody can take over
        self._thrusters = thrusters
        self._odometry = self._answered = -math.inf
        self._blend: tuple[Candidate, float] | None = None  # from whom, and since which stamp

    @property
    def healthy(self) -> bool:
        return not self.candidates[self.active].fault

    def odometry(self, stamp: float, now: float) -> None:
        if stamp < self._odometry:  # the clock went back
            self._answered, self._blend = -math.inf, None
            self.excuse()
        self._odometry = stamp
        for each in self.candidates.values():
            if each.stamp != stamp and len(each.unanswered) < 1000:
                each.unanswered.append((stamp, now))

    def command(self, name: str, stamp: float, thrust: Sequence[float], fault: str) -> None:
        each = self.candidates[name]
        if len(thrust) != self._thrusters:
            fault = f"commands {len(thrust)} thrusters, not {self._thrusters}"
        elif not math.isfinite(sum(thrust)):
            fault = fault or "gave thrust that is not finite"
        each.stamp, each.thrust, each.fault = stamp, thrust, fault
        while each.unanswered and each.unanswered[0][0] <= stamp:
            each.unanswered.popleft()

    def excuse(self) -> None:
        """Forget unanswered odometry: the controllers are not to blame for it."""
        for each in self.candidates.values():
            each.unanswered.clear()

    def mark_late(self, now: float, timeout: float) -> None:
        for each in self.candidates.values():
            if each.unanswered and now - each.unanswered[0][1] > timeout and not each.fault:
                each.fault = f"is late or dead: no answer within {timeout:g} s"

    def select(self, name: str, blend: bool) -> None:
        if name != self.active:
            self._blend = (self.candidates[self.active], self._odometry) if blend else None
        self.active = name

    def take_over(self) -> str:
        """Hand a faulty controller's place to its fallback at once. Returns why, if it happened."""
        failed = each = self.candidates[self.active]
        for _ in self.candidates:
            if not each.fault or each.fallback not in self.candidates:
                break
            each = self.candidates[each.fallback]
        if each.fault or each is failed:
            return ""
        self.active, self._blend = each.name, None
        return f"{failed.name} {failed.fault}; {each.name} took over"

    def claim(self) -> float | None:
        """The latest odometry's stamp, for an answer that needs no controller; None if it has one."""
        if self._odometry <= self._answered:
            return None
        self._answered = self._odometry
        return self._odometry

    def answer(self, window: float) -> tuple[float, Sequence[float]] | None:
        """The stamp and thrust to send, if there is a new command within `window` of the odometry."""
        flying = self.candidates[self.active]
        if flying.fault or flying.stamp <= self._answered or abs(flying.stamp - self._odometry) > window:
            return None
        self._answered = flying.stamp
        if self._blend:
            old, since = self._blend
            share = max(0.0, (flying.stamp - since) / BLEND)
            if share < 1 and not old.fault:
                return flying.stamp, [a + share * (b - a) for a, b in zip(old.thrust, flying.thrust, strict=True)]
            self._blend = None
        return flying.stamp, flying.thrust
