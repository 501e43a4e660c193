"""Between ROS messages and the plain values of auv_core."""

import math
import pkgutil
from collections.abc import Sequence
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, PoseStamped, Vector3
from nav_msgs.msg import Odometry, Path
from std_msgs.msg import Header

from auv_core.estimation.odometry import OdometryGate, OdometrySample
from auv_core.faults import BEHAVIOUR_FAULTS, RESPONSES, Fault, FaultReport, Response
from auv_core.frames import Vec
from auv_core.guidance.reference import HeadingMode, Leg
from auv_core.guidance.route import Waypoint
from auv_core.guidance.supervisor_state import SupervisorState
from auv_interfaces import msg

_CONTROLLER_FAULTS = BEHAVIOUR_FAULTS | {code for code, answer in RESPONSES.items() if answer is Response.HAND_OVER}
_NANOSECONDS = 10**9  # in a second


def message_type(name: str) -> Any:
    """The class of a message, named as `std_msgs/msg/Bool` or `std_msgs/Bool`."""
    package, *_, message = name.split("/")
    return pkgutil.resolve_name(f"{package}.msg:{message}")


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def stamp_of(time: float) -> Time:
    sec, nanosec = divmod(round(time * _NANOSECONDS), _NANOSECONDS)
    return Time(sec=sec, nanosec=nanosec)


def point_of(position: Sequence[float]) -> Point:
    return Point(x=float(position[0]), y=float(position[1]), z=float(position[2]))


def vector_of(values: Sequence[float]) -> Vector3:
    return Vector3(x=float(values[0]), y=float(values[1]), z=float(values[2]))


def vec_of(point: Point | Vector3) -> Vec:
    return (point.x, point.y, point.z)


def path_of(points: Sequence[Vec], frame: str) -> Path:
    header = Header(frame_id=frame)
    return Path(
        header=header, poses=[PoseStamped(header=header, pose=Pose(position=point_of(point))) for point in points]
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


def supervisor_state_of(status: msg.Status) -> SupervisorState:
    response = Response(status.response) if status.response else None
    return SupervisorState(
        armed=status.armed,
        arming=status.arming,
        response=response,
        navigation_lost=status.navigation_lost,
        surface_z=status.surface_z,
        depth_lost=status.depth_lost,
        cause=Fault(status.response_code),
        lacks_thrusters=bool(status.failed_thrusters or status.disabled_thrusters),
    )


def fault_fields(fault: FaultReport | None) -> tuple[int, str]:
    """The code and the text, as messages carry them."""
    return (int(fault.code), fault.text) if fault else (int(Fault.NONE), "")


def fault_of(command: msg.ControllerCommand) -> FaultReport | None:
    """Any complaint counts, also one with no code or with a code that this release does not know."""
    if command.fault_code == Fault.NONE and not command.fault:
        return None
    code = Fault(command.fault_code) if command.fault_code in _CONTROLLER_FAULTS else Fault.CONTROLLER_EXCEPTION
    return FaultReport(code, command.fault)


def leg_of(reference: msg.Reference) -> Leg:
    start, end = vec_of(reference.start), vec_of(reference.end)
    return Leg(
        start,
        end,
        reference.speed,
        reference.end_speed,
        reference.heading,
        depth_only=reference.surface,
        heading_mode=HeadingMode(min(reference.heading_mode, HeadingMode.ASKED)),
        velocity=vec_of(reference.velocity),
        yaw_rate=reference.yaw_rate,
    )


def reference_of(leg: Leg, header: Header, arming: int) -> msg.Reference:
    return msg.Reference(
        header=header,
        arming=arming,
        start=point_of(leg.start),
        end=point_of(leg.end),
        speed=float(leg.speed),
        end_speed=float(leg.end_speed),
        heading=leg.heading,
        heading_mode=int(leg.heading_mode),
        velocity=vector_of(leg.velocity),
        yaw_rate=float(leg.yaw_rate),
        surface=leg.depth_only,
    )


def waypoint_of(message: msg.Waypoint) -> Waypoint:
    heading = math.nan
    if message.use_heading:
        heading = math.inf if math.isnan(message.heading) else message.heading  # refused, not taken as free
    return Waypoint(
        vec_of(message.position), message.speed, heading, message.radius, message.dwell, message.free_heading
    )


def waypoint_message(waypoint: Waypoint) -> msg.Waypoint:
    has_heading = not math.isnan(waypoint.heading)
    return msg.Waypoint(
        position=point_of(waypoint.position),
        speed=float(waypoint.speed),
        use_heading=has_heading,
        heading=float(waypoint.heading) if has_heading else 0.0,
        free_heading=waypoint.free_heading,
        radius=float(waypoint.radius),
        dwell=float(waypoint.dwell),
    )
