"""Chooses which controller's thrust goes out.

A stamp is the time in an odometry's header. `now` is the supervisor's own clock, which never goes back. Both are in
seconds.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from auv_core.faults import BEHAVIOUR_FAULTS, Fault, FaultReport

BLEND_DURATION = 1.0  # s over which a requested switch takes place, so that the thrust does not jump
_MAX_UNANSWERED = 1000  # bounds the memory spent on a dead controller; only the oldest decides lateness
# A controller judges its flying after it has answered, so it takes so many commands to hear of a new start and clear.
_STALE_COMMANDS = 3
_NOT_RUNNING = FaultReport(Fault.CONTROLLER_NOT_RUNNING, "is not running")


@dataclass
class _Unanswered:
    stamp: float
    waiting_since: float


@dataclass
class Candidate:
    """A controller, as the supervisor knows it."""

    name: str
    fallback: str = ""  # the controller that takes over from it
    stamp: float = -math.inf  # of its latest command
    thrust: Sequence[float] = ()
    fault: FaultReport | None = _NOT_RUNNING  # why it cannot fly
    behaviour_fault: FaultReport | None = None  # why it flies badly, or would
    has_flown_badly: bool = False  # since it was last asked for
    excused_commands: int = 0  # whose behaviour faults may be from before it was asked for
    can_surface: bool = False
    position_only: bool = False  # it follows neither a heading nor a velocity
    unanswered: deque[_Unanswered] = field(default_factory=deque)

    @property
    def is_fit(self) -> bool:
        """Whether it can be trusted with a mission."""
        return not (self.fault or self.behaviour_fault or self.has_flown_badly)

    def named_fault(self) -> FaultReport | None:
        """Its fault, with its name in front of the text."""
        return self._named(self.fault)

    def named_behaviour_fault(self) -> FaultReport | None:
        return None if self.excused_commands else self._named(self.behaviour_fault)

    def fault_at_start(self) -> FaultReport | None:
        """Why it may not begin a flight. One that can surface may in any attitude: it may be the only way up."""
        return self._named(self.fault or (None if self.can_surface else self.behaviour_fault))

    def forgive(self) -> None:
        """The operator has asked for a new start."""
        self.has_flown_badly = False
        self.excused_commands = _STALE_COMMANDS if self.behaviour_fault else 0

    def _named(self, fault: FaultReport | None) -> FaultReport | None:
        return FaultReport(fault.code, f"{self.name} {fault}") if fault else None


class Answer(NamedTuple):
    stamp: float
    thrust: Sequence[float]


class _Blend(NamedTuple):
    previous: Candidate
    start_stamp: float


class Arbiter:
    def __init__(self, names: Sequence[str], requested: str, actuator_count: int) -> None:
        self.candidates = {name: Candidate(name) for name in names}
        self.active = requested  # stays named while it is at fault and no other can take over
        self._actuator_count = actuator_count
        self._odometry_stamp = -math.inf
        self._answered_stamp = -math.inf
        self._blend: _Blend | None = None

    @property
    def active_fault(self) -> FaultReport | None:
        return self.candidates[self.active].named_fault()

    @property
    def healthy(self) -> bool:
        """Whether the active controller can fly."""
        return self.candidates[self.active].fault is None

    def on_odometry(self, stamp: float, now: float) -> None:
        if stamp < self._odometry_stamp:  # the clock went back
            self._answered_stamp = -math.inf
            self._blend = None
            self.clear_deadlines()
        self._odometry_stamp = stamp
        for candidate in self.candidates.values():
            already_answered = candidate.stamp == stamp  # a command can arrive before its odometry does
            if not already_answered and len(candidate.unanswered) < _MAX_UNANSWERED:
                candidate.unanswered.append(_Unanswered(stamp, now))

    def on_command(self, name: str, stamp: float, thrust: Sequence[float], fault: FaultReport | None) -> None:
        candidate = self.candidates[name]
        candidate.behaviour_fault = None
        if fault and fault.code in BEHAVIOUR_FAULTS:
            candidate.behaviour_fault, fault = fault, None
        if len(thrust) != self._actuator_count:
            fault = FaultReport(Fault.INVALID_COMMAND, f"commands {len(thrust)} thrusters, not {self._actuator_count}")
        elif fault is None and not math.isfinite(sum(thrust)):
            fault = FaultReport(Fault.INVALID_COMMAND, "gave thrust that is not finite")
        candidate.excused_commands = max(0, candidate.excused_commands - 1)
        candidate.stamp = stamp
        candidate.thrust = thrust
        candidate.fault = fault
        while candidate.unanswered and candidate.unanswered[0].stamp <= stamp:
            candidate.unanswered.popleft()

    # Deadlines

    def check_deadlines(self, now: float, timeout: float) -> None:
        for candidate in self.candidates.values():
            late = bool(candidate.unanswered) and now - candidate.unanswered[0].waiting_since > timeout
            if late and candidate.fault is None:
                candidate.fault = FaultReport(Fault.CONTROLLER_LATE, f"is late or dead: no answer within {timeout:g} s")

    def longest_wait(self, now: float) -> float:
        """For how long a controller that is not at fault yet has left an odometry unanswered."""
        waiting = [each for each in self.candidates.values() if each.unanswered and each.fault is None]
        return max((now - each.unanswered[0].waiting_since for each in waiting), default=0.0)

    def extend_deadlines(self, seconds: float, now: float) -> None:
        """Do not count the last `seconds` against any controller."""
        for candidate in self.candidates.values():
            for odometry in candidate.unanswered:
                odometry.waiting_since = min(odometry.waiting_since + seconds, now)

    def clear_deadlines(self) -> None:
        """Forget unanswered odometry, for which the controllers are not to blame."""
        for candidate in self.candidates.values():
            candidate.unanswered.clear()

    # Switching

    def select(self, name: str, blend: bool) -> None:
        if name != self.active:
            self._blend = _Blend(self.candidates[self.active], self._odometry_stamp) if blend else None
        self.active = name

    def fit_fallback(self) -> str | None:
        """The first of the active controller's fallbacks that can be trusted with the mission."""
        for candidate in self._fallbacks():
            if candidate.is_fit:
                return candidate.name
        return None

    def best_for_surfacing(self) -> str | None:
        """One that needs no position if there is one, however it has flown; otherwise any that is healthy."""
        healthy = [candidate for candidate in self.candidates.values() if candidate.fault is None]
        best = max(healthy, key=lambda candidate: (candidate.can_surface, candidate.name == self.active), default=None)
        return best.name if best else None

    def has_healthy_fallback(self) -> bool:
        return any(candidate.fault is None for candidate in self._fallbacks())

    def _fallbacks(self) -> Iterator[Candidate]:
        """The chain of them, which may be a loop."""
        candidate = self.candidates[self.active]
        for _ in self.candidates:
            if candidate.fallback not in self.candidates or candidate.fallback == self.active:
                return
            candidate = self.candidates[candidate.fallback]
            yield candidate

    # Answers. Each odometry gets at most one.

    def claim_stamp(self) -> float | None:
        """The latest odometry's stamp, for an answer that needs no controller; None if it has been answered."""
        if self._odometry_stamp <= self._answered_stamp:
            return None
        self._answered_stamp = self._odometry_stamp
        return self._odometry_stamp

    def answer(self, max_age: float) -> Answer | None:
        """The active controller's command, if it is new and its stamp is within `max_age` of the odometry's."""
        active = self.candidates[self.active]
        is_new = active.stamp > self._answered_stamp
        if active.fault or not is_new or abs(active.stamp - self._odometry_stamp) > max_age:
            return None
        self._answered_stamp = active.stamp
        return Answer(active.stamp, self._blended_thrust(active))

    def _blended_thrust(self, active: Candidate) -> Sequence[float]:
        if self._blend is None:
            return active.thrust
        previous = self._blend.previous
        fraction = max(0.0, (active.stamp - self._blend.start_stamp) / BLEND_DURATION)
        if fraction >= 1 or previous.fault:
            self._blend = None
            return active.thrust
        return [old + fraction * (new - old) for old, new in zip(previous.thrust, active.thrust, strict=True)]
