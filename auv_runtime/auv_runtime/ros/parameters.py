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
from auv_core.settings import ParameterDescription, Settings, describe, setting
from auv_runtime.ros.state_store import StateStore, UnreadableState

Apply = Callable[[], None]


class CommonSettings(Settings):
    """What every node has. Give all the nodes of one vehicle the same values, under `/**`."""

    vehicle: str = setting("", "A shipped vehicle's name, or a vehicle file. Required.", live=False)
    odom_frame: str = setting("odom", "The frame that odometry and goals must be in (ENU).", live=False)
    base_frame: str = setting("base_link", "The child frame that odometry must have.", live=False)
    twist_frame: TwistFrame = setting("body", "The frame of the odometry's twist; none estimates it.", live=False)
    max_odometry_rate: float = setting(
        50.0, "Quicker odometry is thinned out to this, except under use_sim_time.", "Hz", ge=20, le=1000, live=False
    )
    simulated: bool = setting(False, "Moves the thrusters' topics under simulated/, away from hardware.", live=False)
    state_folder: str = setting("", "Keeps live changes and the emergency stop; empty for ~/.ros/auv.", live=False)
    launch_id: str = setting("", "Live changes outlive a restart while this stays; empty for this boot.", live=False)

    def make_odometry_gate(self) -> OdometryGate:
        return OdometryGate(self.odom_frame, self.base_frame, self.twist_frame)

    def effective_launch_id(self) -> str:
        return self.launch_id or Path("/proc/sys/kernel/random/boot_id").read_text().strip()


SettingsT = TypeVar("SettingsT", bound=CommonSettings)


class Parameters(Generic[SettingsT]):
    """`prepare` gets the whole candidate and the changed names.

    It raises InputError to refuse, and otherwise returns what applies the change. Until that is called, nothing has
    changed.
    """

    def __init__(
        self,
        node: Node,
        settings_class: type[SettingsT],
        prepare: Callable[[SettingsT, set[str]], Apply],
        is_configured: Callable[[], bool],
    ) -> None:
        self._node = node
        self._prepare = prepare
        self._is_configured = is_configured
        self._pending: tuple[SettingsT, Apply] | None = None
        descriptions = describe(settings_class)
        self._not_live = {parameter.name for parameter in descriptions if not parameter.live}
        declared = _values_of(_declare(node, parameter) for parameter in descriptions)
        given = {name: value for name, value in declared.items() if value is not None}  # ROS reads [] as no value
        with error_context(f"parameters of {node.get_name()}"):
            self.values = files.validate(settings_class, given)
        self._launch_values = self.values.model_dump()
        self._store = StateStore(node, self.values.state_folder, "parameters")
        self._restore_changes()
        node.add_on_set_parameters_callback(self._validate)
        node.add_post_set_parameters_callback(self._apply)

    def candidate(self, changes: dict[str, Any]) -> SettingsT:
        return files.validate(type(self.values), self.values.model_dump() | changes)

    def close(self) -> None:
        """Wait until the live changes are on disk."""
        self._store.close()

    def _validate(self, parameters: list[Parameter]) -> SetParametersResult:
        self._pending = None
        requested = _values_of(parameters)
        changes = {name: value for name, value in requested.items() if name in self._launch_values}
        try:
            if requested.get("use_sim_time") not in (None, self._node.get_parameter("use_sim_time").value):
                raise InputError("use_sim_time: cannot change while the node is running")
            candidate = self.candidate(changes)
            for name in self._not_live & set(changes):
                if self._is_configured() and getattr(candidate, name) != getattr(self.values, name):
                    raise InputError(f"{name}: cannot change while the node is running")
            self._pending = (candidate, self._prepare(candidate, set(changes)))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply(self, _: list[Parameter]) -> None:
        if self._pending is None:
            return
        self.values, apply = self._pending
        self._pending = None
        apply()
        self._store_changes()

    def _store_changes(self) -> None:
        values = self.values.model_dump()
        changes = {name: value for name, value in values.items() if value != self._launch_values[name]}
        launch_id = self.values.effective_launch_id()
        self._store.write({"launch": launch_id, "launched": self._launch_values, "changes": changes})

    def _restore_changes(self) -> None:
        """Take up the changes made before a respawn, unless the node was started differently."""
        try:
            stored = self._store.read()
        except UnreadableState as error:
            self._node.get_logger().warning(f"live changes from before the restart are lost: {error}")
            return
        if stored.get("launch") != self.values.effective_launch_id() or stored.get("launched") != self._launch_values:
            return
        changes = stored.get("changes", {})
        try:
            self.values = self.candidate(changes)
        except InputError as error:
            self._node.get_logger().warning(f"live changes from before the restart are lost: {error}")
            return
        self._node.set_parameters([Parameter(name, value=value) for name, value in changes.items()])
        self._node.get_logger().info(f"live changes from before the restart: {changes}")


def plain(value: Any) -> Any:
    """A parameter's value with any of rclpy's sequence types as a list."""
    return list(value) if isinstance(value, array | tuple) else value


def _values_of(parameters: Iterable[Parameter]) -> dict[str, Any]:
    return {parameter.name: plain(parameter.value) for parameter in parameters}


def _declare(node: Node, parameter: ParameterDescription) -> Parameter:
    """Typing is left to the settings class, which takes 50 for 50.0 and [1, 0] for [1.0, 0.0]."""
    constraints = [parameter.ros_type]
    if parameter.allowed:
        constraints.append(parameter.allowed)
    if not parameter.live:
        constraints.append("not live")
    text = f"{parameter.description} [{parameter.unit}]" if parameter.unit else parameter.description
    descriptor = ParameterDescriptor(
        description=text, additional_constraints=", ".join(constraints), dynamic_typing=True
    )
    return node.declare_parameter(parameter.name, parameter.default, descriptor)
