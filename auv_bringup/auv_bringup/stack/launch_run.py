"""One run of a launch file: its arguments, and what it asks of the `auv` command.

`ros2 launch` runs under the system's Python, while the stack's libraries may be in a virtual environment. So the launch
files import only ROS and the standard library, also through this module, and leave the rest to `auv`.
"""

import json
import shutil
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ament_index_python import get_package_prefix

from auv_core.errors import InputError

_PROGRAM_FOLDERS = ("lib/auv_bringup", "bin")  # where colcon and pip put `auv`, under the package's prefix


class Plan(NamedTuple):
    nodes: list[str]
    parameters: dict[str, Any]  # each goes to every node that declares it


@dataclass
class Launch:
    values: dict[str, str]  # of the launch arguments
    folder: Path  # temporary; for generated files and simulated state
    simulated: bool

    @property
    def namespaces(self) -> list[str]:
        return [namespace.strip(" /") for namespace in self.values["namespace"].split(",")]

    @cached_property
    def program(self) -> str:
        """The `auv` that was installed with the launch files, whichever other is on the path."""
        prefix = get_package_prefix("auv_bringup")
        program = shutil.which("auv", path=":".join(f"{prefix}/{folder}" for folder in _PROGRAM_FOLDERS))
        if program is None:
            raise InputError(f"{prefix} has the package auv_bringup, but not its command 'auv'")
        return program

    def flag(self, name: str) -> bool:
        return self.values.get(name, "").lower() in ("true", "1", "yes", "on")

    def plan(self, simulator: str) -> Plan:
        """Refuses a bad vehicle or policy, before any node starts."""
        options = [f"--{name}={self.values[name]}" for name in ("vehicle", "controller", "policy", "record")]
        if self.flag("arm"):
            options.append("--arm")
        if self.simulated:
            options += ["--simulated", f"--plant={self.values['plant']}", f"--state-folder={self.folder}"]
        return Plan(**json.loads(self._ask("launch-plan", f"--simulator={simulator}", *options)))

    def write_gazebo_files(self) -> tuple[str, str]:
        """The paths of the world and of the bridge's configuration."""
        plant = self.values["plant"] or self.values["vehicle"]
        namespaces = [f"--namespace={namespace}" for namespace in self.namespaces]
        world, bridge = self._ask("world", f"--vehicle={plant}", f"--out={self.folder}", *namespaces).splitlines()
        return world, bridge

    def _ask(self, *words: str) -> str:
        result = subprocess.run([self.program, *words], capture_output=True, text=True, stdin=subprocess.DEVNULL)
        if result.returncode:
            raise InputError(result.stderr.strip())
        return result.stdout
