"""The topic on which a supervisor names the mission server that it heeds, so that every node heeds the same one.

A message holds two instances: the supervisor's, and then the mission server's.
"""

from collections.abc import Callable
from typing import Any

from std_msgs.msg import UInt64MultiArray

from auv_runtime.ros.base_node import BaseNode
from auv_runtime.ros.qos import LATCHED, LATCHED_OF_TWO

_TOPIC = "supervisor/mission_server"


class MissionChoicePublisher:
    def __init__(self, supervisor: BaseNode[Any]) -> None:
        self._supervisor = supervisor.instance
        self._named: int | None = None
        self._publisher = supervisor.create_publisher(UInt64MultiArray, _TOPIC, LATCHED)

    def name(self, mission_server: int) -> None:
        if mission_server != self._named:
            self._named = mission_server
            self._publisher.publish(UInt64MultiArray(data=[self._supervisor, mission_server]))


class MissionChoiceListener:
    def __init__(self, node: BaseNode[Any], on_change: Callable[[], None] = lambda: None) -> None:
        self._on_change = on_change
        self._choices: dict[int, int] = {}
        node.create_subscription(UInt64MultiArray, _TOPIC, self._on_choice, LATCHED_OF_TWO)

    def named_by(self, supervisor: int) -> int | None:
        """None until that supervisor's choice has been heard."""
        return self._choices.get(supervisor)

    def _on_choice(self, choice: UInt64MultiArray) -> None:
        match list(choice.data):
            case [supervisor, mission_server]:
                self._choices[supervisor] = mission_server
                self._on_change()
