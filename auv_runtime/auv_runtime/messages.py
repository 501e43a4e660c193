"""Between ROS messages and the plain values of auv_core, and the qualities of service in use."""

import math
from collections.abc import Sequence

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, PoseStamped
from nav_msgs.msg import Odometry, Path
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Header

from auv_core.frames import Vec
from auv_core.guidance import Leg
from auv_core.odometry import Fix, OdometryGate
from auv_core.orders import Situation
from auv_core.route import Waypoint
from auv_interfaces import msg

# A best-effort subscription hears reliable and best-effort publishers alike.
SENSOR = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
# Only the newest command matters, so a node that was held up finds no backlog of old thrust.
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=50)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def stamp_of(time: float) -> Time:
    whole, part = divmod(round(time * 1e9), 10**9)
    return Time(sec=whole, nanosec=part)


def point(position: Sequence[float]) -> Point:
    return Point(x=float(position[0]), y=float(position[1]), z=float(position[2]))


def vec(point: Point) -> Vec:
    return (point.x, point.y, point.z)


def path_of(points: Sequence[Vec], frame: str) -> Path:
    header = Header(frame_id=frame)
    return Path(header=header, poses=[PoseStamped(header=header, pose=Pose(position=point(each))) for each in points])


def state_of(odometry: Odometry) -> list[float]:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    p, q, v, w = pose.position, pose.orientation, twist.linear, twist.angular
    return [p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z]


def fill_state(odometry: Odometry, state: Sequence[float]) -> None:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    p, q, v, w = pose.position, pose.orientation, twist.linear, twist.angular
    p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z = state


def admit(gate: OdometryGate, odometry: Odometry) -> Fix | None:
    header = odometry.header
    return gate.accept(seconds(header.stamp), header.frame_id, odometry.child_frame_id, state_of(odometry))


def horizontal_sigma(covariance: Sequence[float]) -> float:
    """A negative variance means unknown, which passes; NaN does not."""
    x, y = float(covariance[0]), float(covariance[7])
    return math.inf if math.isnan(x + y) else math.sqrt(max(x, y, 0.0))


def situation_of(status: msg.Status) -> Situation:
    return Situation(status.armed, status.arming, status.response, status.navigation_lost, status.surface_z)


def leg_of(reference: msg.Reference) -> Leg:
    return Leg(vec(reference.start), vec(reference.end), reference.speed, reference.end_speed, reference.heading)


def reference_of(leg: Leg, arming: int) -> msg.Reference:
    speeds = {"speed": float(leg.speed), "end_speed": float(leg.end_speed)}
    return msg.Reference(arming=arming, start=point(leg.start), end=point(leg.end), heading=leg.heading, **speeds)


def waypoint_of(message: msg.Waypoint) -> Waypoint:
    heading = math.nan
    if message.use_heading:
        heading = math.inf if math.isnan(message.heading) else message.heading  # refused, not taken as free
    return Waypoint(vec(message.position), message.speed, heading, message.radius, message.dwell)


def waypoint_message(waypoint: Waypoint) -> msg.Waypoint:
    fixed = not math.isnan(waypoint.heading)
    return msg.Waypoint(
        position=point(waypoint.position),
        speed=float(waypoint.speed),
        use_heading=fixed,
        heading=float(waypoint.heading) if fixed else 0.0,
        radius=float(waypoint.radius),
        dwell=float(waypoint.dwell),
    )
