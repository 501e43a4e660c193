"""Draws the vehicle's track and thrust for RViz or Foxglove. It takes no part in control."""

import math
from collections import deque
from typing import Any

from geometry_msgs.msg import Vector3
from nav_msgs.msg import Odometry, Path
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from auv_core import frames
from auv_core.state import ATTITUDE, POSITION
from auv_interfaces.msg import ThrusterCommand
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import OK, BaseNode, Health
from auv_runtime.ros.parameters import CommonSettings
from auv_runtime.ros.qos import LATCHED, NEWEST

_DRAW_PERIOD = 0.2  # s
_TRACK_POINTS = 2000  # the whole path is sent each time it grows, so it is kept short
# In hull lengths. An arrow at full thrust is one hull length long.
_TRACK_SPACING = 0.25
_ARROW_SHAFT, _ARROW_HEAD = 0.03, 0.07
_HULL_COLOUR = ColorRGBA(r=1.0, g=0.8, b=0.1, a=0.5)
_ARROW_COLOUR = ColorRGBA(r=0.9, g=0.2, a=1.0)


class Viewer(BaseNode[CommonSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("viewer", CommonSettings, **options)
        self._vehicle = self.load_vehicle()
        self._odometry: Odometry | None = None
        self._thrust = [0.0] * self._vehicle.thrusters
        self._track: deque[frames.Vec] = deque(maxlen=_TRACK_POINTS)
        self._track_publisher = self.create_publisher(Path, "track", LATCHED)
        self._marker_publisher = self.create_publisher(MarkerArray, "markers", 1)
        self.create_subscription(Odometry, "odom", self._on_odometry, NEWEST)
        self.create_subscription(ThrusterCommand, "thruster_command", self._on_command, NEWEST)
        self.every(_DRAW_PERIOD, self._draw)

    def health(self) -> Health:
        return Health(OK, "drawing", {})

    def _on_odometry(self, odometry: Odometry) -> None:
        self._odometry = odometry

    def _on_command(self, command: ThrusterCommand) -> None:
        self._thrust = list(command.thrust[: self._vehicle.thrusters])

    def _draw(self) -> None:
        odometry = self._odometry
        if odometry is None:
            return
        position = conversions.vec_of(odometry.pose.pose.position)
        if not self._track or math.dist(position, self._track[-1]) > _TRACK_SPACING * self._vehicle.length_scale:
            self._track.append(position)
            self._track_publisher.publish(conversions.path_of(list(self._track), odometry.header.frame_id))
        arrows = [self._arrow(odometry, index, thrust) for index, thrust in enumerate(self._thrust)]
        self._marker_publisher.publish(MarkerArray(markers=[self._hull(odometry), *arrows]))

    def _hull(self, odometry: Odometry) -> Marker:
        length, width, height = self._vehicle.size.tolist()
        size = Vector3(x=length, y=width, z=height)
        pose = odometry.pose.pose
        return Marker(header=odometry.header, ns="hull", type=Marker.CUBE, pose=pose, scale=size, color=_HULL_COLOUR)

    def _arrow(self, odometry: Odometry, index: int, thrust: float) -> Marker:
        vehicle, length = self._vehicle, self._vehicle.length_scale
        state = conversions.state_of(odometry)
        position, attitude = frames.vec_at(state, POSITION), frames.quat_at(state, ATTITUDE)
        base = vehicle.thruster_positions[index]
        tip = base + vehicle.allocation[:3, index] * length * thrust / vehicle.max_thrust[index]
        return Marker(
            header=odometry.header,
            ns="thrust",
            id=index,
            type=Marker.ARROW,
            points=[conversions.point_of(frames.add(position, frames.to_world(attitude, end))) for end in (base, tip)],
            scale=Vector3(x=_ARROW_SHAFT * length, y=_ARROW_HEAD * length),
            color=_ARROW_COLOUR,
        )
