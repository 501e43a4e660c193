"""The recorder node: a flight's topics and parameters, as a standard MCAP file."""

import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from nav_msgs.msg import Path as Plan
from rcl_interfaces.msg import Parameter, ParameterEvent
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool

from auv_core.errors import InputError
from auv_core.settings import setting
from auv_core.surface.vessel import Vessel
from auv_interfaces.msg import ControllerCommand, ControllerStatus, Reference, Status, ThrusterCommand
from auv_runtime.nodes.mcap_writer import Recording
from auv_runtime.ros.base_node import ERROR, OK, BaseNode, Health
from auv_runtime.ros.parameters import CommonSettings
from auv_runtime.ros.qos import LATCHED

FORMAT = 1
_STREAM = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)  # can never hold a writer back
_READERS = ((ListParameters, "list_parameters"), (GetParameters, "get_parameters"))
_EVENTS = "/parameter_events"


class RecorderSettings(CommonSettings):
    recording: str = setting("", "The MCAP file, or a folder for one named by the time. Never overwritten.", live=False)
    controllers: list[str] = setting(["pid", "sac"], "The controllers whose commands are recorded.", live=False)


class Recorder(BaseNode[RecorderSettings]):
    """Topics are stored without the vehicle's namespace."""

    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", RecorderSettings, **options)
        vehicle, names = self.load_any_vehicle(), [f"{name}_controller" for name in self.settings.controllers]
        streams = {"odom": Odometry, "ground_truth": Odometry, "thruster_command": ThrusterCommand}
        streams |= {"goal_pose": PoseStamped, "abort": Bool, "/diagnostics": DiagnosticArray}
        streams |= {"scan": LaserScan} if isinstance(vehicle, Vessel) else {}
        streams |= {f"{name}/command": ControllerCommand for name in names}
        latched = {"status": Status, "reference": Reference, "plan": Plan} | {
            f"{name}/status": ControllerStatus for name in names
        }
        topics = {"/" + topic.lstrip("/"): kind for topic, kind in (streams | latched).items()}
        metadata = {"format": str(FORMAT), "vehicle": vehicle.snapshot().model_dump_json()}

        path = Path(self.settings.recording or "runs").expanduser()
        if path.suffix != ".mcap":
            path /= time.strftime("flight-%Y%m%d-%H%M%S.mcap")
        try:
            self.recording = Recording(path, topics | {_EVENTS: ParameterEvent}, metadata)
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror})") from None
        for topic, kind in (streams | latched).items():
            quality = QoSProfile(depth=50, durability=LATCHED.durability) if topic in latched else _STREAM
            self.create_subscription(kind, topic, partial(self._add, "/" + topic.lstrip("/")), quality, raw=True)
        self.create_subscription(ParameterEvent, _EVENTS, self._on_event, 200, raw=True)
        self._unread = {
            name: [self.create_client(kind, f"{name}/{service}") for kind, service in _READERS]
            for name in ("supervisor", "mission", "thruster_driver", "simulator", *names)
        }
        self.every(0.2, self._read_parameters)

    def stop(self) -> None:
        self.recording.close()

    def health(self) -> Health:
        recording = self.recording
        values = {"file": recording.path, "messages": recording.written}
        return Health(ERROR if recording.problem else OK, recording.problem or "recording", values)

    def _add(self, topic: str, data: bytes) -> None:
        self.recording.add(topic, self.get_clock().now().nanoseconds, data)

    def _on_event(self, data: bytes) -> None:
        event = deserialize_message(data, ParameterEvent)
        if event.node.rpartition("/")[0] == self.get_namespace().rstrip("/"):
            self._add(_EVENTS, data)

    def _read_parameters(self) -> None:
        """Nodes that started first declared theirs unheard, so each is asked once."""
        for name, clients in list(self._unread.items()):
            if all(client.service_is_ready() for client in clients):
                self.executor.create_task(self._snapshot(name, *self._unread.pop(name)))

    async def _snapshot(self, name: str, lister: Any, getter: Any) -> None:
        names = (await lister.call_async(ListParameters.Request())).result.names
        values = (await getter.call_async(GetParameters.Request(names=names))).values
        event = ParameterEvent(node=f"{self.get_namespace().rstrip('/')}/{name}", stamp=self.get_clock().now().to_msg())
        event.new_parameters = [Parameter(name=n, value=v) for n, v in zip(names, values, strict=False)]
        self._add(_EVENTS, serialize_message(event))


def _jsonable(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value.model_dump()
