"""Between ROS messages and the plain values of auv_core."""

import math
from collections.abc import Sequence

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, PoseStamped
from nav_msgs.msg import Odometry, Path
from std_msgs.msg import Header

from auv_core.estimation.odometry import OdometryGate, OdometrySample
from auv_core.frames import Vec
from auv_core.guidance.reference import Leg
from auv_core.guidance.route import Waypoint
from auv_core.guidance.selector import SupervisorState
from auv_interfaces import msg


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def stamp_of(time: float) -> Time:
    whole, part = divmod(round(time * 1e9), 10**9)
    return Time(sec=whole, nanosec=part)


def point_of(position: Sequence[float]) -> Point:
    return Point(x=float(position[0]), y=float(position[1]), z=float(position[2]))


def vec_of(point: Point) -> Vec:
    return (point.x, point.y, point.z)


def path_of(points: Sequence[Vec], frame: str) -> Path:
    header = Header(frame_id=frame)
    return Path(
        header=header, poses=[PoseStamped(header=header, pose=Pose(position=point_of(each))) for each in points]
    )


def state_of(odometry: Odometry) -> list[float]:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    p, q, v, w = pose.position, pose.orientation, twist.linear, twist.angular
    return [p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z]


def fill_state(odometry: Odometry, state: Sequence[float]) -> None:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    p, q, v, w = pose.position, pose.orientation, twist.linear, twist.angular
    p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z = state


def accept_odometry(gate: OdometryGate, odometry: Odometry) -> OdometrySample | None:
    header = odometry.header
    return gate.accept(seconds(header.stamp), header.frame_id, odometry.child_frame_id, state_of(odometry))


def horizontal_sigma(covariance: Sequence[float]) -> float:
    """A negative variance means unknown, which passes; NaN does not."""
    x, y = float(covariance[0]), float(covariance[7])
    return math.inf if math.isnan(x + y) else math.sqrt(max(x, y, 0.0))


def supervisor_state_of(status: msg.Status) -> SupervisorState:
    return SupervisorState(status.armed, status.arming, status.response, status.navigation_lost, status.surface_z)


def leg_of(reference: msg.Reference) -> Leg:
    return Leg(vec_of(reference.start), vec_of(reference.end), reference.speed, reference.end_speed, reference.heading)


def reference_of(leg: Leg, arming: int) -> msg.Reference:
    speeds = {"speed": float(leg.speed), "end_speed": float(leg.end_speed)}
    return msg.Reference(arming=arming, start=point_of(leg.start), end=point_of(leg.end), heading=leg.heading, **speeds)


def waypoint_of(message: msg.Waypoint) -> Waypoint:
    heading = math.nan
    if message.use_heading:
        heading = math.inf if math.isnan(message.heading) else message.heading  # refused, not taken as free
    return Waypoint(vec_of(message.position), message.speed, heading, message.radius, message.dwell)


def waypoint_message(waypoint: Waypoint) -> msg.Waypoint:
    fixed = not math.isnan(waypoint.heading)
    return msg.Waypoint(
        position=point_of(waypoint.position),
        speed=float(waypoint.speed),
        use_heading=fixed,
        heading=float(waypoint.heading) if fixed else 0.0,
        radius=float(waypoint.radius),
        dwell=float(waypoint.dwell),
    )
