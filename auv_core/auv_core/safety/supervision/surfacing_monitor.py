"""Decides, on the way up, whether the controller's thrust, none, or the opposite is the best.

Thrust can make things worse, as with a reversed thruster. But a heavy vehicle sinks without it. So the rate of climb
is measured under both, from the odometry alone, and the better is kept. If neither brings the vehicle up,
its vertical thrusters may all be reversed, so a gentle push the other way is tried. V and T are the vehicle's scales.
"""

import math
from enum import Enum, auto

from auv_core import frames
from auv_core.state import ATTITUDE, POSITION, RATE
from auv_core.vehicle.base import VehicleBase

_MAX_SPIN = 1.5  # rad/T; surfacing asks for no turn at all
_UPSET_DURATION = 4.0  # T for which a controller may try to right the vehicle
_UPSET_RECOVERY = 0.25  # s of upset that each calm second cancels; little, as a tumbling vehicle is often upright
_WINDOW = 3.0  # T, and at least the next, over which the depth is averaged
_SHORTEST_WINDOW = 2.0  # s
_LEAST_CLIMB = 0.02  # V; a slower change of depth may be noise
_SINKING_WINDOWS = 2  # in a row, so that the momentum of a dive does not count
_FIRST_REST = 2  # climbs measured at zero thrust before thrust is tried again; each failure doubles it
_OPPOSITE_TRIAL = 3  # climbs measured, by which the opposite thrust must have done better than none
_MAX_OPPOSITE_TILT = math.radians(45)  # it has no attitude loop, and by then no longer pushes mostly up or down


class Opposite(Enum):
    """How far the opposite thrust has come."""

    UNTRIED = auto()
    ON_TRIAL = auto()
    PROVEN = auto()
    REJECTED = auto()


class _ClimbMeter:
    """The rate of climb, from the mean heights of successive windows."""

    def __init__(self, window: float) -> None:
        self.climb: float | None = None  # m/s
        self.count = 0  # of the climbs measured
        self._window = window
        self._last_mean: float | None = None
        self._elapsed = 0.0
        self._integral = 0.0

    def add(self, z: float, dt: float) -> bool:
        """Returns whether there is a new `climb`."""
        self._elapsed += dt
        self._integral += z * dt
        if self._elapsed < self._window:
            return False
        previous, self._last_mean = self._last_mean, self._integral / self._elapsed
        if previous is not None:
            self.climb = (self._last_mean - previous) / self._elapsed
            self.count += 1
        self._elapsed = self._integral = 0.0
        return previous is not None


class SurfacingMonitor:
    """One for each ascent."""

    def __init__(self, vehicle: VehicleBase) -> None:
        self.failure = ""  # why the controller's thrust is not to be used; empty while it is
        self.opposite = Opposite.UNTRIED
        self._vehicle = vehicle
        self._window = max(_WINDOW * vehicle.time_scale, _SHORTEST_WINDOW)
        self._least_climb = _LEAST_CLIMB * vehicle.speed_scale
        self._climb_with_thrust: float | None = None
        self._climb_without: float | None = None
        self._failures = 0
        self.restart_measuring()

    @property
    def pushes_opposite(self) -> bool:
        return self.opposite in (Opposite.ON_TRIAL, Opposite.PROVEN)

    @property
    def sink_rate(self) -> float:
        """In m/s at zero thrust, or 0 if it has not been seen to sink."""
        return max(0.0, -(self._climb_without or 0.0))

    def restart_measuring(self) -> None:
        """Call when the thrust was not what this monitor asked for, or the odometry had a gap."""
        self._meter = _ClimbMeter(self._window)
        self._upset_for = 0.0
        self._sinking_windows = 0

    def update(self, state: list[float], dt: float, surface_z: float | None) -> None:
        """`surface_z` is None if the depth is lost."""
        z = state[POSITION + 2]
        reach = self._vehicle.floating_depth + self._vehicle.length_scale
        is_up = surface_z is not None and z > surface_z - reach
        if surface_z is None and not self.pushes_opposite:
            self._climb_with_thrust = self._climb_without = None
        window_ended = self._meter.add(z, dt)
        climb = self._meter.climb if surface_z is not None else None
        upset = self._upset(state)
        is_level = not upset and frames.tilt_of(frames.quat_at(state, ATTITUDE)) < _MAX_OPPOSITE_TILT
        if not self.failure:
            self._judge_thrust(upset, dt, climb, window_ended and not is_up)
        elif self.pushes_opposite:
            self._judge_opposite(is_level, climb if window_ended else None, is_up)
        elif window_ended and self._meter.count >= _FIRST_REST:
            self._judge_rest(upset, is_level, climb, is_up)

    def _upset(self, state: list[float]) -> str:
        if frames.to_body(frames.quat_at(state, ATTITUDE), frames.UP)[2] < 0:
            return "capsized"
        rate = frames.norm(frames.vec_at(state, RATE))  # NaN, which passes, if the odometry has no twist
        return "spinning" if rate > _MAX_SPIN / self._vehicle.time_scale else ""

    def _judge_thrust(self, upset: str, dt: float, climb: float | None, climb_counts: bool) -> None:
        self._upset_for = max(0.0, self._upset_for + (dt if upset else -_UPSET_RECOVERY * dt))
        if climb_counts:
            is_sinking = climb is not None and climb < -self._least_climb
            self._sinking_windows = self._sinking_windows + 1 if is_sinking else 0
        if upset and self._upset_for > _UPSET_DURATION * self._vehicle.time_scale:
            failure = f"the vehicle is {upset}"
        elif self._sinking_windows >= _SINKING_WINDOWS:
            failure = "the vehicle keeps getting deeper"
        else:
            return
        if self._climb_without is not None and self._climb_without < 0:  # it sinks at rest, so compare first
            is_measuring = climb is None
            if is_measuring or self._is_better(climb, self._climb_without):
                return
        self.failure = failure
        self._climb_with_thrust = climb
        self._failures += 1
        self.restart_measuring()

    def _judge_rest(self, upset: str, is_level: bool, climb: float | None, is_up: bool) -> None:
        self._climb_without = climb
        if is_up or (climb is not None and climb > self._least_climb):
            return
        thrust_was_better = self._is_better(self._climb_with_thrust, climb)
        has_rested = self._meter.count >= _FIRST_REST * 2 ** (self._failures - 1)
        thrust_was_useless = self._climb_with_thrust is not None and not thrust_was_better
        if thrust_was_useless and is_level and self.opposite is Opposite.UNTRIED:
            self.opposite = Opposite.ON_TRIAL
            self.restart_measuring()
        elif thrust_was_better or (has_rested and not upset):
            self.failure = ""
            self.restart_measuring()

    def _judge_opposite(self, is_level: bool, new_climb: float | None, is_up: bool) -> None:
        """On trial it must do better than no thrust. Once proven it need only do no worse, as under a snag."""
        if self._is_better(new_climb, self._climb_without):
            self.opposite = Opposite.PROVEN
        is_on_trial = self.opposite is Opposite.ON_TRIAL
        is_worse = not is_up and self._is_better(self._climb_without, new_climb)
        if is_worse or not is_level or (is_on_trial and self._meter.count >= _OPPOSITE_TRIAL):
            self.opposite = Opposite.REJECTED if is_on_trial else Opposite.UNTRIED
            self._failures += 1
            self.restart_measuring()

    def _is_better(self, climb: float | None, other: float | None) -> bool:
        return climb is not None and other is not None and climb > other + self._least_climb
