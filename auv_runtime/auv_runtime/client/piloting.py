"""The half of the client that moves the vehicle. Units are SI, and angles are anticlockwise, with a yaw of 0 east."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.publisher import Publisher
from std_msgs.msg import Header

from auv_core import frames
from auv_core.errors import InputError
from auv_core.frames import Vec
from auv_core.guidance.piloting.relative import LEVEL_FRAME
from auv_core.guidance.piloting.velocity import VelocityCommand
from auv_core.guidance.route import Waypoint
from auv_core.missions import Datum, Mission, load_mission
from auv_core.state import ATTITUDE, POSITION
from auv_interfaces.action import FollowWaypoints
from auv_interfaces.msg import Status
from auv_runtime.client.stack import StackClient
from auv_runtime.client.task import Task
from auv_runtime.ros import conversions
from auv_runtime.ros.qos import NEWEST
from auv_runtime.session import Session

_CATCH_UP = 0.02  # s of listening, in which the messages that came while the script was busy are taken in


class VehicleState(NamedTuple):
    """From the latest odometry, unfiltered, and the supervisor's status."""

    stamp: float
    position: Vec  # east, north and up
    depth: float
    roll: float
    pitch: float
    yaw: float
    armed: bool
    controller: str
    response: str  # "hold" or "surface" after a fault, and otherwise empty
    last_fault: str


class Client(StackClient):
    """The calls that start a mission return its `Task` at once. Add `.wait()` to block until it ends."""

    def __init__(self, session: Session, **options: Any) -> None:
        super().__init__(session, **options)
        self._odometry: Odometry | None = None
        self._listens_to_odometry = False

    def state(self) -> VehicleState:
        self.session.spin(timeout=_CATCH_UP)
        odometry = self._next_odometry()
        row, status = conversions.state_of(odometry), self._heard_status()
        position = frames.vec_at(row, POSITION)
        return VehicleState(
            conversions.seconds(odometry.header.stamp),
            position,
            status.surface_z - position[2],
            *frames.to_euler(frames.quat_at(row, ATTITUDE)),
            status.armed,
            status.controller,
            status.response,
            status.last_fault,
        )

    def go_to(self, x: float, y: float, depth: float, yaw: float | None = None, speed: float = 0.0) -> Task:
        """With no `yaw` it faces along the track. A `speed` of 0 means cruise, and a `depth` of 0 the surface."""
        z = self._heard_status().surface_z - depth
        return self.follow([Waypoint((x, y, z), speed, math.nan if yaw is None else yaw)])

    def move_by(
        self, forward: float = 0.0, left: float = 0.0, up: float = 0.0, turn: float = 0.0, speed: float = 0.0
    ) -> Task:
        """From the pose that the vehicle is holding, in a level frame."""
        if not math.isfinite(turn):
            raise InputError(f"the turn should be finite, not {turn:g}")
        return self._start([Waypoint((forward, left, up), speed, turn)], LEVEL_FRAME)

    def follow(self, mission: Mission | Sequence[Waypoint]) -> Task:
        """A `Mission` comes from `load_mission`, and brings its fence."""
        if not isinstance(mission, Mission):
            return self._start(mission)
        self.hand_over_fence(mission)
        return self._start(mission.waypoints)

    def set_velocity(
        self, forward: float = 0.0, left: float = 0.0, up: float = 0.0, yaw_rate: float = 0.0, duration: float = 0.0
    ) -> None:
        """Block for `duration` seconds of the odometry's clock, and then stop the vehicle.

        With no `duration` it sends the command once, and the vehicle stops unless another follows within 0.5 s.
        """
        command = VelocityCommand(forward, left, up, yaw_rate)
        command.check()
        if not 0 <= duration < math.inf:
            raise InputError(f"the duration should be finite and not negative, not {duration:g}")
        publisher = self._velocity_publisher
        start = now = self.state().stamp
        try:
            self._send_velocity(publisher, command)
            while now - start < duration:
                now = conversions.seconds(self._next_odometry().header.stamp)
                self._send_velocity(publisher, command)
        finally:
            if duration:
                self._send_velocity(publisher, VelocityCommand())

    def load_mission(self, path: str | Path) -> Mission:
        """Read a mission file, and place it on the stack's datum and the vehicle's position if it needs them."""
        return self.place(Path(path), load_mission(Path(path)))

    def place(self, path: Path, mission: Mission) -> Mission:
        """As `load_mission`, for a file that has been read once already."""
        datum = self._datum_for(path) if mission.datum else None
        start = self.state().position if mission.depends_on_start else None
        return load_mission(path, datum, start) if datum or start else mission

    def hand_over_fence(self, mission: Mission) -> None:
        """Call this just before sending its waypoints. The mission server binds the next goal by its fence."""
        if mission.fence is not None:
            self.write_parameters("mission", next_goal_fence=mission.fence.wkt)

    def _start(self, waypoints: Sequence[Waypoint], frame: str = "") -> Task:
        messages = [conversions.waypoint_message(each) for each in waypoints]
        return Task(self, FollowWaypoints.Goal(header=Header(frame_id=frame), waypoints=messages))

    def _datum_for(self, path: Path) -> Datum | None:
        """Only a simulation may do without one."""
        parameters = self.read_parameters("mission")
        if parameters["datum"]:
            return Datum(*parameters["datum"])
        if not parameters["use_sim_time"]:
            raise InputError(
                f"{path}: is geographic, so it needs the navigation filter's datum: auv set mission datum '[LAT, LON]'"
            )
        return None

    def _heard_status(self) -> Status:
        self.wait(lambda: self.status, "the supervisor")
        return self.status

    def _next_odometry(self) -> Odometry:
        if not self._listens_to_odometry:  # most commands never need it
            self.create_subscription(Odometry, "odom", self._on_odometry, NEWEST)
            self._listens_to_odometry = True
        self._odometry = None
        self.wait(lambda: self._odometry, "odom")
        return self._odometry

    def _on_odometry(self, odometry: Odometry) -> None:
        self._odometry = odometry

    @cached_property
    def _velocity_publisher(self) -> Publisher:
        is_stamped = self.read_parameter("mission", "stamped_cmd_vel")
        publisher = self.create_publisher(TwistStamped if is_stamped else Twist, "cmd_vel", 1)
        self.wait(publisher.get_subscription_count, "the mission server")
        return publisher

    def _send_velocity(self, publisher: Publisher, command: VelocityCommand) -> None:
        """A topic has no reply, so this raises what the mission server would say."""
        if any(command):
            _require_pilotable(self._heard_status())
        twist = Twist(linear=conversions.vector_of(command), angular=conversions.vector_of((0, 0, command.yaw_rate)))
        publisher.publish(TwistStamped(twist=twist) if publisher.msg_type is TwistStamped else twist)


def _require_pilotable(status: Status) -> None:
    if not status.armed:
        raise InputError("cmd_vel refused: the vehicle is not armed")
    if status.response:
        raise InputError(f"cmd_vel refused: {status.last_fault}; arm again to go on")
    if status.navigation_lost or status.depth_lost:
        raise InputError("cmd_vel refused: navigation is lost")
