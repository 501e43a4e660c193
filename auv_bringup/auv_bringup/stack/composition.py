"""Which nodes a command starts, and with which parameters."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from auv_bringup.stack.nodes import node_class
from auv_core.errors import InputError
from auv_core.surface.vessel import Vessel
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.loading import load_any_vehicle
from auv_core.vehicle.underwater import Vehicle, require_underwater
from auv_runtime.session import Session

LOOPBACK = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
_ORPHAN_GRACE = 1.5  # s for which a driver whose stack was killed goes on sending zeros


@dataclass
class Stack:
    """Checked on creation, so that a bad vehicle or policy is refused before any node starts."""

    vehicle_name: str
    controller: str
    simulator: str = "builtin"
    parameters: dict[str, Any] = field(default_factory=dict)  # for every node that has them
    watched: bool = False  # with the topics that RViz shows

    def __post_init__(self) -> None:
        self.vehicle = load_any_vehicle(self.vehicle_name)
        role, self.controllers, policy = choose_controllers(self.controller, self.vehicle)
        chosen = {"vehicle": self.vehicle_name, "controller": role, "controllers": self.controllers, "policy": policy}
        self.parameters = chosen | {"launch_id": uuid.uuid4().hex} | self.parameters
        if self.simulator != "none":
            self.parameters |= {"simulator": self.simulator, "use_sim_time": True}

    @property
    def nodes(self) -> list[str]:
        """In the order of stopping: thrust is zeroed first, and the recorder sees it all."""
        names = ["supervisor", "thruster_driver", "mission", *(f"{name}_controller" for name in self.controllers)]
        names += ["simulator"] * (self.simulator != "none")
        names += ["viewer"] * (self.watched and isinstance(self.vehicle, Vehicle))
        return names + ["recorder"] * bool(self.parameters.get("recording"))

    def arguments(self, users: Sequence[str] = ()) -> list[str]:
        """ROS arguments for any of its nodes. The user's come last, and so win."""
        ours = [
            word
            for name, value in self.parameters.items()
            if value not in ("", [])
            for word in ("-p", f"{name}:={json.dumps(value, ensure_ascii=False)}")
        ]
        # Each simulated vehicle has its own clock, in its own namespace.
        clock = ["-r", "/clock:=clock"] * (self.simulator != "none")
        return ["--ros-args", *ours, *clock, "--", *users]

    @contextmanager
    def running(
        self, users: Sequence[str] = (), *, driver_apart: bool = False, **options: Any
    ) -> Iterator[tuple[Session, dict[str, Any]]]:
        """The nodes, composed in this process."""
        with ExitStack() as cleanup:
            if self.simulator != "none":  # a simulated emergency stop must not latch the real vehicle
                self.parameters["state_folder"] = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="auv"))
            arguments, children = self.arguments(users), cleanup.enter_context(ExitStack())
            session = cleanup.enter_context(Session(arguments, **options))
            names = [name for name in self.nodes if not (driver_apart and name == "thruster_driver")]
            nodes = {name: session.add(node_class(name)) for name in names}
            if driver_apart:
                children.enter_context(_driver_process(arguments))
            yield session, nodes


def choose_controllers(controller: str, vehicle: VehicleBase) -> tuple[str, list[str], str]:
    """The role that flies, all that run, and the policy file, for `--controller`."""
    from auv_pid_baseline.paper_pid import PaperPid
    from auv_sac_controller.factory import make_policy_law
    from auv_sac_controller.policy import find_policy, shipped_policy

    if controller == "paper-pid":
        PaperPid(require_underwater(vehicle))
        return "paper_pid", ["pid", "paper_pid"], ""
    if controller == "pid":
        require_underwater(vehicle)
        try:
            shipped_policy(vehicle)
        except InputError:
            return "pid", ["pid"], ""
        return "pid", ["pid", "sac"], ""
    policy = make_policy_law(vehicle, find_policy(controller, vehicle)).policy
    fallback = "stop" if isinstance(vehicle, Vessel) else "pid"
    return "sac", [fallback, "sac"], "" if controller == "sac" else str(Path(policy.path).resolve())


def stay_on_loopback() -> None:
    """A simulation's thrust must not reach a vehicle on the network."""
    os.environ |= LOOPBACK


@contextmanager
def _driver_process(arguments: list[str]) -> Iterator[None]:
    """In a session of its own, so that it outlives this process by long enough to send zero."""
    command = [sys.executable, "-m", "auv_bringup", "node", "thruster_driver", "--child", *arguments]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as driver:
        try:
            yield
        finally:
            driver.terminate()
            driver.send_signal(signal.SIGCONT)


def run_node(name: str, arguments: Sequence[str], child: bool = False) -> None:
    """Run one node until a signal or, as a `child`, until shortly after its parent has gone."""
    make, parent = node_class(name), os.getppid()
    if name in ("recorder", "viewer"):
        os.nice(5)  # control comes first
    with Session(arguments) as session:
        session.add(make)
        if session.spin(lambda: child and os.getppid() != parent):
            session.spin(timeout=_ORPHAN_GRACE)
