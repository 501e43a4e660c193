"""State that must outlive a node's process, as JSON files."""

import json
import os
from pathlib import Path
from typing import Any

from rclpy.node import Node

from auv_core.io import files


class StateStore:
    """One file for one node of one vehicle. A disk that fails is logged, and never stops a flight."""

    def __init__(self, node: Node, folder: str, kind: str) -> None:
        root = Path(folder or Path(os.environ.get("ROS_HOME") or "~/.ros") / "auv").expanduser()
        stack_folder = root / f"domain{node.context.get_domain_id()}" / node.get_namespace().strip("/")
        self._path = stack_folder / f"{node.get_name()}.{kind}.json"
        self._log = node.get_logger()

    def read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._path.read_text()))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError) as error:
            self._log.warning(f"{self._path} cannot be read: {error}")
            return {}

    def write(self, state: dict[str, Any]) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            files.write_atomically(self._path, json.dumps(state).encode())
        except OSError as error:
            self._log.warning(f"{self._path} cannot be written, so a restart will forget this: {error}")
