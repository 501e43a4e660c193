"""Decides which odometry is fit to steer by. Every node does so by the same rules."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from auv_core import frames
from auv_core.frames import ZERO, Vec
from auv_core.state import ATTITUDE, MAX_COORDINATE, POSITION, RATE, VELOCITY

TwistFrame = Literal["body", "world", "none"]
RESUME_WINDOW = 2.0  # s; after a longer gap in odometry or in control, nothing goes on by itself
_MAX_TWIST = 50.0
_NO_TWIST = (math.nan,) * 3


class OdometrySample(NamedTuple):
    stamp: float
    dt: float  # since the last accepted odometry; 0 for the first, and after the clock went back
    state: list[float]  # a state row; a twist that was not given is NaN


class OdometryGate:
    def __init__(self, frame: str = "odom", child: str = "base_link", twist: TwistFrame = "body") -> None:
        self.problem = "none has arrived"  # why the latest was refused; empty if it was not
        self._frame, self._child, self._twist = frame.lstrip("/"), child.lstrip("/"), twist
        self._stamp: float | None = None
        self._behind: list[float] = []

    def accept(self, stamp: float, frame: str, child: str, state: Sequence[float]) -> OdometrySample | None:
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
        q = frames.normalize(frames.quat_at(state, ATTITUDE))
        twist = [*self._in_body(q, frames.vec_at(state, VELOCITY)), *self._in_body(q, frames.vec_at(state, RATE))]
        return OdometrySample(stamp, max(dt, 0.0), [*state[:ATTITUDE], *q, *twist])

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
            return frames.vec_at(_NO_TWIST, 0)
        return frames.to_body(q, v) if self._twist == "world" else v
