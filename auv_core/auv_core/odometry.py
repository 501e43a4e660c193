"""Decides which odometry is fit to steer by. Every node does so by the same rules."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from auv_core import frames
from auv_core.dynamics import ATTITUDE, POSITION, RATE, VELOCITY
from auv_core.frames import ZERO, Vec

TwistFrame = Literal["body", "world", "none"]

MAX_COORDINATE = 2e7  # m; UTM northings stay under it
RESUME_WINDOW = 2.0  # s; after a longer gap in odometry or in control, nothing goes on by itself
_MAX_TWIST = 50.0
_NO_TWIST = (math.nan,) * 3


class Fix(NamedTuple):
    stamp: float
    dt: float  # since the last accepted odometry; 0 for the first, and after the clock went back
    state: list[float]  # a state row; a twist that was not given is NaN


class OdometryGate:
    def __init__(self, frame: str = "odom", child: str = "base_link", twist: TwistFrame = "body") -> None:
        self.problem = "none has arrived"  # why the latest was refused; empty if it was not
        self._frame, self._child, self._twist = frame.lstrip("/"), child.lstrip("/"), twist
        self._stamp: float | None = None
        self._behind: list[float] = []

    def accept(self, stamp: float, frame: str, child: str, state: Sequence[float]) -> Fix | None:
        self.problem = self._flaw(frame, child, state)
        if self.problem:
            return None
        dt = 0.0 if self._stamp is None else stamp - self._stamp
        if self._stamp is not None and dt <= 0:
            # An old stamp is a duplicate or out of order, unless it is far back or time runs on from it.
            self._behind = [*self._behind, stamp] if self._behind and stamp > self._behind[-1] else [stamp]
            if dt > -RESUME_WINDOW and len(self._behind) < 3:
                self.problem = "its stamp does not advance"
                return None
        self._stamp, self._behind = stamp, []
        q = frames.unit(frames.quat(state, ATTITUDE))
        twist = [*self._in_body(q, frames.vec(state, VELOCITY)), *self._in_body(q, frames.vec(state, RATE))]
        return Fix(stamp, max(dt, 0.0), [*state[:ATTITUDE], *q, *twist])

    def _flaw(self, frame: str, child: str, state: Sequence[float]) -> str:
        if frame.lstrip("/") != self._frame:
            return f"its frame is '{frame}', and odom_frame is '{self._frame}'"
        if child and child.lstrip("/") != self._child:
            return f"its child frame is '{child}', and base_frame is '{self._child}'"
        used = state[:VELOCITY] if self._twist == "none" else state
        if not math.isfinite(sum(used)):
            return "it holds NaN or infinity"
        if abs(math.hypot(*state[ATTITUDE:VELOCITY]) - 1.0) > 0.1:
            return "its quaternion is not of unit length"
        if math.hypot(*state[POSITION:ATTITUDE]) > MAX_COORDINATE or math.hypot(*used[VELOCITY:]) > _MAX_TWIST:
            return "its position or twist is impossibly large"
        return ""

    def _in_body(self, q: frames.Quat, v: Vec) -> Vec:
        """Exact zeros are a twist that nobody filled in."""
        if self._twist == "none" or v == ZERO:
            return frames.vec(_NO_TWIST, 0)
        return frames.to_body(q, v) if self._twist == "world" else v


class LagWatch:
    """How much later than usual odometry arrives, with no need for the two clocks to agree."""

    _DRIFT = 1e-3  # s/s by which the clocks may part

    def __init__(self) -> None:
        self._usual = math.inf

    def forget(self) -> None:
        self._usual = math.inf

    def lag(self, fix: Fix, received: float) -> float:
        offset = received - fix.stamp
        self._usual = min(self._usual + self._DRIFT * fix.dt, offset) if fix.dt else offset
        return offset - self._usual


class TwistWatch:
    """Notices a twist that explains the pose's motion only when taken in the other frame."""

    def __init__(self, distance: float) -> None:
        self.mismatch = False
        self._distance = distance
        self._origin: Vec | None = None
        self._travel = [ZERO, ZERO, ZERO]

    def update(self, fix: Fix) -> None:
        p, q, v = frames.vec(fix.state, POSITION), frames.quat(fix.state, ATTITUDE), frames.vec(fix.state, VELOCITY)
        if self._origin is None or math.isnan(v[0]) or not 0 < fix.dt < 1:
            self._origin, self._travel = p, [ZERO, ZERO, ZERO]
            return
        world = frames.to_world(q, v)
        readings = (world, v, frames.to_world(q, world))  # as set, rotated once too few, once too many
        self._travel = [frames.add(so_far, each, fix.dt) for so_far, each in zip(self._travel, readings, strict=True)]
        if frames.norm(self._travel[0]) > self._distance:
            as_set, *others = (math.dist(frames.sub(p, self._origin), each) for each in self._travel)
            if abs(as_set - min(others)) > 0.4 * self._distance:
                self.mismatch = as_set > 2.5 * min(others)
            self._origin = None
