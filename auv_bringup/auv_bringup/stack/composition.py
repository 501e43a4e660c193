"""Which nodes a command starts, and with which parameters."""

import json
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

from auv_bringup.stack.controllers import choose_controllers
from auv_bringup.stack.isolation import private_namespace
from auv_bringup.stack.nodes import RunningNodes, full_name, node_class
from auv_bringup.stack.processes import driver_process
from auv_core.controller_table import PID, SAC
from auv_core.errors import InputError
from auv_core.surface.vessel import Vessel
from auv_core.vehicle.loading import load_any_vehicle
from auv_runtime.session import Session


@dataclass
class Stack:
    """The nodes for one vehicle. Creating it refuses a bad vehicle or policy, before any node starts."""

    vehicle_name: str
    controller: str | None  # a value of `--controller`; None is SAC with a simulator, and PID without
    simulator: str = "builtin"  # or "gazebo", or "none" for a stack with no simulator node
    parameters: dict[str, Any] = field(default_factory=dict)  # each goes to every node that declares it
    with_viewer: bool = False  # with the viewer node, which publishes the topics that RViz shows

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
            self.parameters |= {"simulator": self.simulator, "use_sim_time": True}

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

    @contextmanager
    def running(
        self, user_arguments: Sequence[str] = (), *, driver_apart: bool = False, **session_options: Any
    ) -> Iterator[tuple[Session, RunningNodes]]:
        """The nodes, composed in this process. With `driver_apart`, the thruster driver is a process of its own."""
        with ExitStack() as cleanup:
            if self.has_simulator:  # a simulated emergency stop must not latch the real vehicle
                self.parameters["state_folder"] = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="auv"))
            arguments = self.arguments(user_arguments)
            children = cleanup.enter_context(ExitStack())  # entered before the session, so the driver stops after it
            session = cleanup.enter_context(Session(arguments, **session_options))
            names = self.nodes
            if driver_apart:
                names.remove("thruster_driver")
            nodes = {name: session.add(node_class(name)) for name in names}
            if driver_apart:
                children.enter_context(driver_process(arguments))
            yield session, nodes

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
