"""Reads the frames of goals and velocity commands, for the mission server."""

import math
from collections.abc import Sequence

from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from std_msgs.msg import Header

from auv_core import frames
from auv_core.estimation.odometry import QUATERNION_TOLERANCE
from auv_core.estimation.pose_tracker import TrackedPose
from auv_core.guidance.outcomes import MissionOutcome, MissionRefused
from auv_core.guidance.piloting.goal_stream import PoseGoal
from auv_core.guidance.piloting.relative import LEVEL_FRAME, PoseHistory, placed
from auv_core.guidance.piloting.velocity import VelocityCommand
from auv_core.guidance.route import Waypoint
from auv_runtime.ros import conversions

_JOYSTICK_FRAME = "teleop_twist_joy"  # what that node puts in its header unless it is told otherwise


class GoalFrames:
    """Each method raises MissionRefused for a frame that it does not know."""

    def __init__(self, odom_frame: str, base_frame: str) -> None:
        self.poses = PoseHistory()
        self._odom_frame, self._base_frame = odom_frame.lstrip("/"), base_frame.lstrip("/")

    def waypoints(
        self, header: Header, waypoints: Sequence[Waypoint], intended: TrackedPose | None = None
    ) -> Sequence[Waypoint]:
        """In the odometry's frame. The level frame is at the `intended` pose, if one is given."""
        frame = header.frame_id.lstrip("/")
        if frame in ("", self._odom_frame):
            return waypoints
        if frame not in (self._base_frame, LEVEL_FRAME):
            known = (
                f"odom_frame is '{self._odom_frame}', and a relative goal is in '{self._base_frame}' or '{LEVEL_FRAME}'"
            )
            raise MissionRefused(MissionOutcome.INVALID, f"the goal's frame is '{header.frame_id}'; {known}")
        is_level = frame == LEVEL_FRAME
        origin = intended if is_level and intended else self.poses.at(conversions.seconds(header.stamp))
        if origin is None:
            raise MissionRefused(MissionOutcome.NOT_ARMED, "the vehicle is not armed")
        return [placed(waypoint, origin, is_level) for waypoint in waypoints]

    def pose_goal(self, goal: PoseStamped) -> PoseGoal:
        orientation = goal.pose.orientation
        attitude = (orientation.x, orientation.y, orientation.z, orientation.w)
        if not abs(math.hypot(*attitude) - 1.0) < QUATERNION_TOLERANCE:
            raise MissionRefused(MissionOutcome.INVALID, "its quaternion is not of unit length")
        waypoint = Waypoint(conversions.vec_of(goal.pose.position), heading=frames.yaw_of(frames.normalize(attitude)))
        (waypoint,) = self.waypoints(goal.header, [waypoint])
        stamp = self.poses.usable_stamp(conversions.seconds(goal.header.stamp))
        return PoseGoal(waypoint.position, waypoint.heading, stamp)

    def velocity(self, message: Twist | TwistStamped) -> VelocityCommand:
        if isinstance(message, TwistStamped):
            frame = message.header.frame_id
            if frame.lstrip("/") not in ("", self._base_frame, LEVEL_FRAME, _JOYSTICK_FRAME):
                reason = f"its frame is '{frame}', and should be '{self._base_frame}' or empty"
                raise MissionRefused(MissionOutcome.INVALID, reason)
            message = message.twist
        return VelocityCommand(*conversions.vec_of(message.linear), message.angular.z)
