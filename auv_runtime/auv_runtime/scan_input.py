"""The `scan` topic, for a law that steers by a ranging sensor."""

from rclpy.node import Node
from sensor_msgs.msg import LaserScan

from auv_core.errors import InputError
from auv_core.surface.scans import ScanController, rays_of
from auv_runtime.ros import conversions
from auv_runtime.ros.qos import NEWEST

SCAN_TIMEOUT = 1.0  # s between the stamps of the odometry and of the latest scan


class ScanInput:
    def __init__(self, node: Node, frame: str) -> None:
        self._frame = frame.lstrip("/")
        self._scan: LaserScan | None = None
        self.subscription = node.create_subscription(LaserScan, "scan", self._on_scan, NEWEST)

    def show(self, law: ScanController, stamp: float) -> str:
        """Give `law` the latest scan. Returns why not, if there is none to steer by at `stamp`."""
        try:
            if (scan := self._scan) is None:
                raise InputError("none has arrived")
            if abs(age := stamp - conversions.seconds(scan.header.stamp)) > SCAN_TIMEOUT:
                raise InputError(f"the latest is {age:.1f} s older than the odometry")
            if scan.header.frame_id.lstrip("/") != self._frame:
                raise InputError(f"its frame is '{scan.header.frame_id}', and base_frame is '{self._frame}'")
            limits = scan.range_min, scan.range_max
            law.see(rays_of(scan.ranges, scan.angle_min, scan.angle_increment, limits, law.rays, law.reach)[None])
        except InputError as error:
            return f"has no usable scan: {error}"
        return ""

    def _on_scan(self, scan: LaserScan) -> None:
        self._scan = scan
