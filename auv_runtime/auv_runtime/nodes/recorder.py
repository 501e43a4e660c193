"""The recorder node: a flight's topics and parameters, as a standard MCAP file."""

import json
import time
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from nav_msgs.msg import Path as PathMessage
from rcl_interfaces.msg import Parameter, ParameterEvent
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.client import Client
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Bool

from auv_core.errors import InputError
from auv_core.io.recording import FORMAT
from auv_core.settings import setting
from auv_core.vehicle import VehicleBase
from auv_interfaces.msg import ControllerCommand, ControllerStatus, Reference, Status, ThrusterCommand
from auv_runtime.nodes.mcap_writer import Channel, McapWriter
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import ERROR, OK, BaseNode, Health
from auv_runtime.ros.parameters import CommonSettings
from auv_runtime.ros.qos import LATCHED, RELIABLE

_PARAMETER_EVENTS = "/parameter_events"
_DEPTH = 200  # messages; a second of the quickest odometry
_STREAM = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)  # can never hold a publisher back
_LATCHED_HISTORY = QoSProfile(depth=50, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_DISCOVERY_PERIOD = 0.2  # s between looks for nodes whose parameters have not been read


class RecorderSettings(CommonSettings):
    recording: str = setting("", "The MCAP file, or a folder for one named by the time. Never overwritten.", live=False)
    controllers: list[str] = setting(["pid", "sac"], "The controllers whose commands are recorded.", live=False)


class _Topic(NamedTuple):
    name: str
    message_type: Any
    qos: QoSProfile = _STREAM

    @property
    def stored_name(self) -> str:
        """Without the vehicle's namespace."""
        return "/" + self.name.lstrip("/")

    @property
    def channel(self) -> Channel:
        """A replay is reliable, which suits any subscriber, and latches what was latched, such as the plan."""
        return Channel(self.message_type, LATCHED if self.qos is _LATCHED_HISTORY else RELIABLE)


class _ParameterClients(NamedTuple):
    list_parameters: Client
    get_parameters: Client


class Recorder(BaseNode[RecorderSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", RecorderSettings, **options)
        vehicle = self.load_any_vehicle()
        controller_nodes = [f"{name}_controller" for name in self.settings.controllers]
        topics = _recorded_topics(vehicle, controller_nodes)
        self.recording = self._open(vehicle, topics)
        for topic in topics:
            record = partial(self._record, topic.stored_name)
            self.create_subscription(topic.message_type, topic.name, record, topic.qos, raw=True)
        self.create_subscription(ParameterEvent, _PARAMETER_EVENTS, self._on_parameter_event, _DEPTH, raw=True)
        self._unread_nodes = {
            node: _ParameterClients(
                self.create_client(ListParameters, f"{node}/list_parameters"),
                self.create_client(GetParameters, f"{node}/get_parameters"),
            )
            for node in ("supervisor", "mission", "thruster_driver", "simulator", *controller_nodes)
        }
        self.every(_DISCOVERY_PERIOD, self._read_new_nodes)

    def store_summary(self, summary: dict[str, Any]) -> None:
        """The figures of a simulated flight, from the simulator's truth. Its report then gives the same ones."""
        self.recording.metadata = self.recording.metadata | {"summary": json.dumps(summary)}

    def stop(self) -> None:
        self.recording.close()

    def health(self) -> Health:
        values = {"file": self.recording.path, "messages": self.recording.written}
        if self.recording.problem:
            return Health(ERROR, self.recording.problem, values)
        return Health(OK, "recording", values)

    def _open(self, vehicle: VehicleBase, topics: list[_Topic]) -> McapWriter:
        path = Path(self.settings.recording or "runs").expanduser()
        if path.suffix != ".mcap":
            path /= time.strftime("flight-%Y%m%d-%H%M%S.mcap")
        channels = {topic.stored_name: topic.channel for topic in [*topics, _Topic(_PARAMETER_EVENTS, ParameterEvent)]}
        metadata = {"format": FORMAT, "vehicle": vehicle.snapshot().model_dump_json()}
        try:
            return McapWriter(path, channels, metadata)
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror})") from None

    def _record(self, topic: str, data: bytes) -> None:
        self.recording.add(topic, self.get_clock().now().nanoseconds, data)

    def _on_parameter_event(self, data: bytes) -> None:
        namespace = deserialize_message(data, ParameterEvent).node.rpartition("/")[0]
        if namespace == self.get_namespace().rstrip("/"):
            self._record(_PARAMETER_EVENTS, data)

    def _read_new_nodes(self) -> None:
        """Nodes that started before this one declared their parameters unheard, so each is asked once."""
        for node, clients in list(self._unread_nodes.items()):
            if all(client.service_is_ready() for client in clients):
                del self._unread_nodes[node]
                self.executor.create_task(self._record_parameters(node, clients))

    async def _record_parameters(self, node: str, clients: _ParameterClients) -> None:
        listed = await clients.list_parameters.call_async(ListParameters.Request())
        names = listed.result.names
        reply = await clients.get_parameters.call_async(GetParameters.Request(names=names))
        event = ParameterEvent(
            node=f"{self.get_namespace().rstrip('/')}/{node}",
            stamp=self.get_clock().now().to_msg(),
            new_parameters=[
                Parameter(name=name, value=value) for name, value in zip(names, reply.values, strict=False)
            ],
        )
        self._record(_PARAMETER_EVENTS, serialize_message(event))


def _recorded_topics(vehicle: VehicleBase, controller_nodes: list[str]) -> list[_Topic]:
    topics = [
        _Topic("odom", Odometry),
        _Topic("ground_truth", Odometry),
        _Topic("thruster_command", ThrusterCommand),
        _Topic("goal_pose", PoseStamped),
        _Topic("abort", Bool),
        _Topic("/diagnostics", DiagnosticArray),
        _Topic("status", Status, _LATCHED_HISTORY),
        _Topic("reference", Reference, _LATCHED_HISTORY),
        _Topic("plan", PathMessage, _LATCHED_HISTORY),
    ]
    for name, type_name in vehicle.sensor_topics.items():
        topics.append(_Topic(name, conversions.message_type(type_name)))
    for node in controller_nodes:
        topics.append(_Topic(f"{node}/command", ControllerCommand))
        topics.append(_Topic(f"{node}/status", ControllerStatus, _LATCHED_HISTORY))
    return topics
