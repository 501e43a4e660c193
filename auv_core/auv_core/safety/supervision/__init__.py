"""The supervisor's logic, with no ROS in it. See docs/safety.md."""

from auv_core.safety.supervision.instances import new_instance_id
from auv_core.safety.supervision.state_machine import Output, Supervision

__all__ = ["Output", "Supervision", "new_instance_id"]
