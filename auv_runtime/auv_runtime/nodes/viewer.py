"""Draws the vehicle's track and thrust for RViz or Foxglove. It takes no part in control."""

import math
from collections import deque
from typing import Any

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


class Viewer(BaseNode[CommonSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("viewer", CommonSettings, **options)
        self._vehicle = self.load_vehicle()
        self._odometry: Odometry | None = None
        self._thrust = [0.0] * self._vehicle.thrusters
        self._track: deque[frames.Vec] = deque(maxlen=2000)
        self._track_out = self.create_publisher(Path, "track", LATCHED)
        self._markers_out = self.create_publisher(MarkerArray, "markers", 1)
        self.create_subscription(Odometry, "odom", lambda odometry: setattr(self, "_odometry", odometry), NEWEST)
        self.create_subscription(ThrusterCommand, "thruster_command", self._on_command, NEWEST)
        self.every(0.2, self._draw)

    def health(self) -> Health:
        return Health(OK, "drawing", {})

    def _on_command(self, command: ThrusterCommand) -> None:
        self._thrust = list(command.thrust)

    def _draw(self) -> None:
        if (odometry := self._odometry) is None:
            return
        vehicle, state = self._vehicle, conversions.state_of(odometry)
        here, q, length = frames.vec_at(state, POSITION), frames.quat_at(state, ATTITUDE), vehicle.length_scale
        if not self._track or math.dist(here, self._track[-1]) > 0.25 * length:
            self._track.append(here)
            self._track_out.publish(conversions.path_of(list(self._track), odometry.header.frame_id))
        hull = Marker(header=odometry.header, ns="hull", type=Marker.CUBE, pose=odometry.pose.pose)
        hull.scale.x, hull.scale.y, hull.scale.z = vehicle.size.tolist()
        hull.color = ColorRGBA(r=1.0, g=0.8, b=0.1, a=0.5)
        markers = [hull]
        for index, thrust in enumerate(self._thrust[: vehicle.thrusters]):
            base = vehicle.thruster_positions[index]
            tip = base + vehicle.allocation[:3, index] * length * thrust / vehicle.max_thrust[index]
            arrow = Marker(header=odometry.header, ns="thrust", id=index, type=Marker.ARROW)
            arrow.points = [conversions.point_of(frames.add(here, frames.to_world(q, end))) for end in (base, tip)]
            arrow.scale.x, arrow.scale.y, arrow.color = 0.03 * length, 0.07 * length, ColorRGBA(r=0.9, g=0.2, a=1.0)
            markers.append(arrow)
        self._markers_out.publish(MarkerArray(markers=markers))
