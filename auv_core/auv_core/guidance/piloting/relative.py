"""Places a goal that is given relative to the vehicle."""

from collections import deque

from auv_core import frames
from auv_core.estimation.pose_tracker import TrackedPose
from auv_core.guidance.route import Waypoint

LEVEL_FRAME = "base_stabilized"  # it is at the vehicle and has its heading, but does not roll or pitch

_MAX_AGE = 1.0  # s; a stamp that is further from the odometry's is on another clock, or is not set
_KEPT_POSES = 25  # that long, at the most that the pose tracker gives


class PoseHistory:
    def __init__(self) -> None:
        self._poses: deque[TrackedPose] = deque(maxlen=_KEPT_POSES)

    def add(self, pose: TrackedPose) -> None:
        self._poses.append(pose)

    def usable_stamp(self, stamp: float) -> float:
        """A message's stamp or, if that is not on the odometry's clock, the latest odometry's."""
        now = self._poses[-1].stamp if self._poses else 0.0
        return stamp if stamp and abs(stamp - now) < _MAX_AGE else now

    def at(self, stamp: float) -> TrackedPose | None:
        """The nearest in time, as a camera's goal tells of where the vehicle was."""
        stamp = self.usable_stamp(stamp)
        return min(reversed(self._poses), key=lambda pose: abs(pose.stamp - stamp), default=None)


def placed(waypoint: Waypoint, origin: TrackedPose, is_level: bool) -> Waypoint:
    """A waypoint in the body frame of `origin`, or in its level frame, as one in the world frame."""
    attitude = frames.from_euler(0.0, 0.0, origin.yaw) if is_level else origin.attitude
    position = frames.add(origin.position, frames.to_world(attitude, waypoint.position))
    return waypoint._replace(position=position, heading=origin.yaw + waypoint.heading)
