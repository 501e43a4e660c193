"""Notices odometry whose twist is in the wrong frame."""

import math

from auv_core import frames
from auv_core.estimation.odometry import OdometrySample
from auv_core.faults import Fault, FaultReport
from auv_core.frames import ZERO, Vec
from auv_core.state import ATTITUDE, POSITION, VELOCITY

_MAX_STEP = 1.0  # s; over a longer gap the twist says little about the motion
_MIN_CONTRAST = 0.4  # of the distance travelled. Heading east, all frames agree, and nothing can be told
_MISMATCH_RATIO = 2.5  # how much better another frame must explain the motion
_MISMATCH = FaultReport(
    Fault.TWIST_FRAME_MISMATCH, "the odometry's twist matches its motion only in the other frame; check twist_frame"
)


class TwistFrameMonitor:
    """Integrates the velocity over a stretch, as it is set and as if in the other frame, and compares with the pose."""

    def __init__(self, distance: float) -> None:
        """`distance` is the length of a stretch, in metres."""
        self.mismatch = False
        self._distance = distance
        self._start: Vec | None = None
        self._as_set = ZERO
        self._rotated_once_less = ZERO
        self._rotated_once_more = ZERO

    @property
    def fault(self) -> FaultReport | None:
        return _MISMATCH if self.mismatch else None

    def update(self, sample: OdometrySample) -> None:
        position = frames.vec_at(sample.state, POSITION)
        attitude = frames.quat_at(sample.state, ATTITUDE)
        velocity = frames.vec_at(sample.state, VELOCITY)
        if self._start is None or math.isnan(velocity[0]) or not 0 < sample.dt < _MAX_STEP:
            self._start = position
            self._as_set = self._rotated_once_less = self._rotated_once_more = ZERO
            return
        in_world = frames.to_world(attitude, velocity)
        twice_rotated = frames.to_world(attitude, in_world)
        self._as_set = frames.add_scaled(self._as_set, in_world, sample.dt)
        self._rotated_once_less = frames.add_scaled(self._rotated_once_less, velocity, sample.dt)
        self._rotated_once_more = frames.add_scaled(self._rotated_once_more, twice_rotated, sample.dt)
        if frames.norm(self._as_set) > self._distance:
            self._judge(frames.sub(position, self._start))
            self._start = None

    def _judge(self, moved: Vec) -> None:
        error_as_set = math.dist(moved, self._as_set)
        error_otherwise = min(math.dist(moved, self._rotated_once_less), math.dist(moved, self._rotated_once_more))
        if abs(error_as_set - error_otherwise) > _MIN_CONTRAST * self._distance:
            self.mismatch = error_as_set > _MISMATCH_RATIO * error_otherwise
