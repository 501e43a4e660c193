"""Notices odometry whose twist is in the wrong frame."""

import math

from auv_core import frames
from auv_core.estimation.odometry import OdometrySample
from auv_core.frames import ZERO, Vec
from auv_core.state import ATTITUDE, POSITION, VELOCITY


class TwistFrameMonitor:
    """Notices a twist that explains the pose's motion only when taken in the other frame."""

    def __init__(self, distance: float) -> None:
        self.mismatch = False
        self._distance = distance
        self._origin: Vec | None = None
        self._travel = [ZERO, ZERO, ZERO]

    def update(self, fix: OdometrySample) -> None:
        p, q, v = (
            frames.vec_at(fix.state, POSITION),
            frames.quat_at(fix.state, ATTITUDE),
            frames.vec_at(fix.state, VELOCITY),
        )
        if self._origin is None or math.isnan(v[0]) or not 0 < fix.dt < 1:
            self._origin, self._travel = p, [ZERO, ZERO, ZERO]
            return
        world = frames.to_world(q, v)
        readings = (world, v, frames.to_world(q, world))  # as set, rotated once too few, once too many
        self._travel = [
            frames.add_scaled(so_far, each, fix.dt) for so_far, each in zip(self._travel, readings, strict=True)
        ]
        if frames.norm(self._travel[0]) > self._distance:
            as_set, *others = (math.dist(frames.sub(p, self._origin), each) for each in self._travel)
            if abs(as_set - min(others)) > 0.4 * self._distance:
                self.mismatch = as_set > 2.5 * min(others)
            self._origin = None
