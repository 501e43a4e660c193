"""Which nodes a command starts, and with which parameters."""

import json
import subprocess
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

from auv_bringup.stack.controllers import choose_controllers
from auv_bringup.stack.isolation import private_namespace
from auv_bringup.stack.nodes import RunningNodes, full_name, node_class
from auv_bringup.stack.processes import node_factory, node_process
from auv_core.controller_table import PID, SAC
from auv_core.errors import InputError
from auv_core.surface.vessel import Vessel
from auv_core.vehicle.loading import load_any_vehicle
from auv_runtime.session import Session

# Under `auv up` these are processes of their own: the driver so that it can still send zero if the rest dies, and the
# mission server so that reading a huge mission cannot hold up control.
_APART = ("thruster_driver", "mission")


@dataclass
class Stack:
    """The nodes for one vehicle. Creating it refuses a bad vehicle or policy, before any node starts."""

    vehicle_name: str
    controller: str | None  # a value of `--controller`; None is SAC with a simulator, and PID without
    simulator: str = "builtin"  # or "gazebo", or "none" for a stack with no simulator node
    parameters: dict[str, Any] = field(default_factory=dict)  # each goes to every node that declares it
    with_viewer: bool = False  # with the viewer node, which publishes the topics that RViz shows
    simulated: bool = False  # also with no simulator node, as when Gazebo is bridged

    def __post_init__(self) -> None:
        self.vehicle = load_any_vehicle(self.vehicle_name)
        if self.controller is None:
            self.controller = self._default_controller()
        choice = choose_controllers(self.controller, self.vehicle)
        self.controllers = [controller.role for controller in choice.running]
        derived = {
            "vehicle": self.vehicle_name,
            "controller": choice.active.role,
            "controllers": self.controllers,
            "policy": choice.policy,
            "launch_id": uuid.uuid4().hex,
        }
        self.parameters = derived | self.parameters
        if self.has_simulator:
            self.simulated = True
            self.parameters |= {"simulator": self.simulator, "use_sim_time": True}
        self._children: dict[str, subprocess.Popen[bytes]] = {}

    @property
    def is_vessel(self) -> bool:
        return isinstance(self.vehicle, Vessel)

    @property
    def has_simulator(self) -> bool:
        return self.simulator != "none"

    @property
    def nodes(self) -> list[str]:
        """In the order in which they stop: thrust is zeroed first, and the recorder stops last to record it all."""
        names = ["supervisor", "thruster_driver", "mission", *map(full_name, self.controllers)]
        if self.has_simulator:
            names.append("simulator")
        if self.with_viewer and not self.is_vessel:
            names.append("viewer")
        if self.parameters.get("recording"):
            names.append("recorder")
        return names

    @property
    def parameter_overrides(self) -> dict[str, Any]:
        """The parameters that are passed to the nodes. One that is empty is left at the node's default."""
        return {name: value for name, value in self.parameters.items() if value not in ("", [])}

    def arguments(self, user_arguments: Sequence[str] = ()) -> list[str]:
        """ROS arguments for any of its nodes. The user's come last, so they override ours."""
        words = ["--ros-args"]
        for name, value in self.parameter_overrides.items():
            words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        if self.has_simulator:  # each simulated vehicle has its own clock, in its own namespace
            words += ["-r", "/clock:=clock"]
        return [*words, "--", *user_arguments]

    def import_nodes(self) -> None:
        """The slow part of `running`, for a caller that has time to spare."""
        for name in self.nodes:
            node_class(name)

    @contextmanager
    def running(
        self, user_arguments: Sequence[str] = (), *, with_children: bool = False, **session_options: Any
    ) -> Iterator[tuple[Session, RunningNodes]]:
        """The nodes, composed in this process. `with_children` makes the driver and the mission server processes."""
        with ExitStack() as cleanup:
            if self.has_simulator:  # a simulated emergency stop must not latch the real vehicle
                self.parameters["state_folder"] = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="auv"))
            arguments = self.arguments(user_arguments)
            children = cleanup.enter_context(ExitStack())  # entered before the session, so they stop after it
            session = cleanup.enter_context(Session(arguments, **session_options))
            apart = _APART if with_children else ()
            nodes = {name: session.add(node_factory(name, self.simulated)) for name in self.nodes if name not in apart}
            self._children = {
                name: children.enter_context(node_process(name, arguments, self.simulated)) for name in apart
            }
            yield session, nodes

    def failed_children(self) -> list[str]:
        """Those that have ended with an error of their own, such as a bad parameter, and not by a signal."""
        return [name for name, child in self._children.items() if (child.poll() or 0) > 0]

    def running_privately(
        self, log_level: str, user_arguments: Sequence[str] = ()
    ) -> AbstractContextManager[tuple[Session, RunningNodes]]:
        """`running` for a simulation that only this process talks to: in its own namespace, on the faster executor."""
        arguments = ["--ros-args", "--log-level", log_level, *user_arguments]
        return self.running(arguments, use_events_executor=True, namespace=private_namespace())

    def _default_controller(self) -> str:
        if self.has_simulator:
            return SAC.name
        if self.is_vessel:
            raise InputError("a vessel has no PID, so --sim none needs --controller to name its policy")
        return PID.name
