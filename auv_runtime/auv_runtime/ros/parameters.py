"""ROS parameters from a `Settings` class: declared once, validated whole, applied between ticks."""

from array import array
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from auv_core.errors import InputError, error_context
from auv_core.estimation.odometry import OdometryGate, TwistFrame
from auv_core.io import files
from auv_core.settings import Description, Settings, describe, setting
from auv_runtime.ros.state_store import StateStore

Apply = Callable[[], None]


class CommonSettings(Settings):
    """What every node has. Give all the nodes of one vehicle the same values, under `/**`."""

    vehicle: str = setting("", "A shipped vehicle's name, or a vehicle file. Required.", live=False)
    odom_frame: str = setting("odom", "The frame that odometry and goals must be in (ENU).", live=False)
    base_frame: str = setting("base_link", "The child frame that odometry must have.", live=False)
    twist_frame: TwistFrame = setting("body", "The frame of the odometry's twist; none estimates it.", live=False)
    state_folder: str = setting("", "Keeps live changes and the emergency stop; empty for ~/.ros/auv.", live=False)
    launch_id: str = setting("", "Live changes outlive a restart while this stays; empty for this boot.", live=False)

    def gate(self) -> OdometryGate:
        return OdometryGate(self.odom_frame, self.base_frame, self.twist_frame)

    def launch(self) -> str:
        return self.launch_id or Path("/proc/sys/kernel/random/boot_id").read_text().strip()


S = TypeVar("S", bound=CommonSettings)


def plain(value: Any) -> Any:
    return list(value) if isinstance(value, array | tuple) else value


def _given(parameters: Iterable[Parameter]) -> dict[str, Any]:
    return {each.name: plain(each.value) for each in parameters}


def _descriptor(each: Description) -> ParameterDescriptor:
    """Typing is left to the model, which takes 50 for 50.0 and [1, 0] for [1.0, 0.0]."""
    limits = ", ".join(filter(None, [each.kind, each.allowed, "" if each.live else "not live"]))
    text = each.text + (f" [{each.unit}]" if each.unit else "")
    return ParameterDescriptor(description=text, additional_constraints=limits, dynamic_typing=True)


class Parameters(Generic[S]):
    """`prepare` gets the whole candidate and the changed names. It raises InputError to refuse, and
    otherwise returns what applies the change; until that is called, nothing has changed."""

    def __init__(
        self, node: Node, model: type[S], prepare: Callable[[S, set[str]], Apply], running: Callable[[], bool]
    ) -> None:
        self._node, self._prepare, self._running = node, prepare, running
        self._fixed = {each.name for each in describe(model) if not each.live}
        self._pending: tuple[S, Apply] | None = None
        declared = [node.declare_parameter(each.name, each.default, _descriptor(each)) for each in describe(model)]
        with error_context(f"parameters of {node.get_name()}"):
            self.values = files.validate(model, {k: v for k, v in _given(declared).items() if v is not None})
        self._launched = self.values.model_dump()
        self._store = StateStore(node, self.values.state_folder, "parameters")
        self._restore()
        node.add_on_set_parameters_callback(self._validate)
        node.add_post_set_parameters_callback(self._apply)

    def candidate(self, changes: dict[str, Any]) -> S:
        return files.validate(type(self.values), self.values.model_dump() | changes)

    def _restore(self) -> None:
        """Take up the changes made before a respawn, unless the node was started differently."""
        stored = self._store.read()
        if stored.get("launch") == self.values.launch() and stored.get("launched") == self._launched:
            self.values = self.candidate(stored["changes"])
            self._node.set_parameters([Parameter(name, value=value) for name, value in stored["changes"].items()])
            self._node.get_logger().info(f"live changes from before the restart: {stored['changes']}")

    def _validate(self, parameters: list[Parameter]) -> SetParametersResult:
        changes, self._pending = _given(parameters), None
        try:
            if changes.pop("use_sim_time", None) not in (None, self._node.get_parameter("use_sim_time").value):
                raise InputError("use_sim_time: cannot change while the node is running")
            changes = {name: value for name, value in changes.items() if name in self._launched}
            candidate = self.candidate(changes)
            for name in self._fixed & set(changes):
                if self._running() and getattr(candidate, name) != getattr(self.values, name):
                    raise InputError(f"{name}: cannot change while the node is running")
            self._pending = (candidate, self._prepare(candidate, set(changes)))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply(self, _: list[Parameter]) -> None:
        if self._pending:
            (self.values, apply), self._pending = self._pending, None
            apply()
            changes = {name: value for name, value in self.values.model_dump().items() if value != self._launched[name]}
            self._store.write({"launch": self.values.launch(), "launched": self._launched, "changes": changes})
