"""Decides which odometry is fit to steer by. Every node does so by the same rules."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from auv_core import frames
from auv_core.estimation.timing import RESUME_WINDOW
from auv_core.frames import ZERO, Quat, Vec
from auv_core.state import ATTITUDE, MAX_COORDINATE, POSITION, RATE, VELOCITY

TwistFrame = Literal["body", "world", "none"]

QUATERNION_TOLERANCE = 0.1  # of its length; enough for rounding and noise, but not for one left unfilled
_MAX_TWIST = 50.0  # m/s and rad/s together; no vehicle comes near it, but a simulator's glitch does
_CLOCK_RESET_MESSAGES = 3  # so many old stamps, each after the last, are a clock that went back and not stragglers
_UNKNOWN: Vec = (math.nan, math.nan, math.nan)


class OdometrySample(NamedTuple):
    stamp: float
    dt: float  # since the last accepted odometry; 0 for the first, and after the clock went back
    state: list[float]  # a state row; a twist that was not given is NaN


class OdometryGate:
    def __init__(self, frame: str = "odom", child_frame: str = "base_link", twist_frame: TwistFrame = "body") -> None:
        self.refusal = "none has arrived"  # why the latest odometry was refused; empty if it was not
        self._frame = frame.lstrip("/")
        self._child_frame = child_frame.lstrip("/")
        self._twist_frame = twist_frame
        self._last_stamp: float | None = None
        self._old_stamps: list[float] = []  # a rising run of stamps from before `_last_stamp`

    def accept(self, stamp: float, frame: str, child_frame: str, state: Sequence[float]) -> OdometrySample | None:
        """The odometry with a unit quaternion and its twist in the body frame, or None if it is refused."""
        self.refusal = self._check_frames(frame, child_frame) or self._check_values(state) or self._check_stamp(stamp)
        if self.refusal:
            return None
        dt = 0.0 if self._last_stamp is None else max(stamp - self._last_stamp, 0.0)
        self._last_stamp = stamp
        self._old_stamps = []
        attitude = frames.normalize(frames.quat_at(state, ATTITUDE))
        velocity = self._in_body_frame(attitude, frames.vec_at(state, VELOCITY))
        rate = self._in_body_frame(attitude, frames.vec_at(state, RATE))
        return OdometrySample(stamp, dt, [*frames.vec_at(state, POSITION), *attitude, *velocity, *rate])

    def _check_frames(self, frame: str, child_frame: str) -> str:
        if frame.lstrip("/") != self._frame:
            return f"its frame is '{frame}', and odom_frame is '{self._frame}'"
        if child_frame and child_frame.lstrip("/") != self._child_frame:
            return f"its child frame is '{child_frame}', and base_frame is '{self._child_frame}'"
        return ""

    def _check_values(self, state: Sequence[float]) -> str:
        used = state[:VELOCITY] if self._twist_frame == "none" else state
        if not math.isfinite(sum(used)):
            return "it holds NaN or infinity"
        if abs(math.hypot(*state[ATTITUDE:VELOCITY]) - 1.0) > QUATERNION_TOLERANCE:
            return "its quaternion is not of unit length"
        if math.hypot(*state[POSITION:ATTITUDE]) > MAX_COORDINATE or math.hypot(*used[VELOCITY:]) > _MAX_TWIST:
            return "its position or twist is impossibly large"
        return ""

    def _check_stamp(self, stamp: float) -> str:
        """An old stamp is a duplicate or out of order, unless it is far back or time runs on from it."""
        if self._last_stamp is None or stamp > self._last_stamp:
            return ""
        if self._old_stamps and stamp <= self._old_stamps[-1]:
            self._old_stamps = []
        self._old_stamps.append(stamp)
        far_back = self._last_stamp - stamp >= RESUME_WINDOW
        if far_back or len(self._old_stamps) >= _CLOCK_RESET_MESSAGES:
            return ""
        return "its stamp does not advance"

    def _in_body_frame(self, attitude: Quat, vector: Vec) -> Vec:
        """Exact zeros are a twist that nobody filled in."""
        if self._twist_frame == "none" or vector == ZERO:
            return _UNKNOWN
        return frames.to_body(attitude, vector) if self._twist_frame == "world" else vector
