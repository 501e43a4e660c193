"""What a controller shows of its workings: the current that it estimates, and the terms of its law."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Vector3, Vector3Stamped, Wrench, WrenchStamped
from rclpy.node import Node
from std_msgs.msg import Header

from auv_core.control.loop import ControlLoop
from auv_core.controller import HasTerms
from auv_core.state import CURRENT, DELAY, DRAG_FACTOR
from auv_runtime.ros.qos import RELIABLE


class Telemetry:
    """A topic costs nothing while nobody listens to it."""

    def __init__(self, node: Node, base_frame: str, terms: Sequence[str]) -> None:
        self._base_frame = base_frame
        self._current = node.create_publisher(Vector3Stamped, "~/current", RELIABLE)
        self._terms = {name: node.create_publisher(WrenchStamped, f"~/terms/{name}", RELIABLE) for name in terms}

    def publish(self, header: Header, loop: ControlLoop) -> None:
        """`header` is that of the odometry just answered."""
        if loop.protection and self._current.get_subscription_count():
            current = loop.protection.filter.output[0, CURRENT : CURRENT + 3].tolist()
            self._current.publish(Vector3Stamped(header=header, vector=_vector(current)))
        wanted = [name for name, publisher in self._terms.items() if publisher.get_subscription_count()]
        if wanted and isinstance(loop.law, HasTerms):
            terms = loop.law.terms()
            body_header = Header(stamp=header.stamp, frame_id=self._base_frame)
            for name in wanted:
                values = terms[name][0].tolist()
                wrench = Wrench(force=_vector(values[:3]), torque=_vector(values[3:]))
                self._terms[name].publish(WrenchStamped(header=body_header, wrench=wrench))


def water_diagnostics(loop: ControlLoop) -> dict[str, Any]:
    if not loop.protection:
        return {}
    estimate = loop.protection.filter.output[0]
    return {
        "current": np.round(estimate[CURRENT : CURRENT + 3], 2).tolist(),
        "drag_factor": float(estimate[DRAG_FACTOR]),
        "delay": float(estimate[DELAY]),
        "speed_limit": float(loop.protection.governor.limit[0]),
    }


def _vector(values: Sequence[float]) -> Vector3:
    x, y, z = values
    return Vector3(x=x, y=y, z=z)
