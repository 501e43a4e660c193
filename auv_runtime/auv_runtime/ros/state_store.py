"""Small facts that must outlive a node's process, as JSON files."""

import json
import os
from pathlib import Path
from typing import Any

from rclpy.node import Node


class StateStore:
    """One file for one node of one vehicle. A disk that fails is logged, and never stops a flight."""

    def __init__(self, node: Node, folder: str, kind: str) -> None:
        root = Path(folder or Path(os.environ.get("ROS_HOME") or "~/.ros") / "auv").expanduser()
        vehicle = root / f"domain{node.context.get_domain_id()}" / node.get_namespace().strip("/")
        self._path = vehicle / f"{node.get_name()}.{kind}.json"
        self._log = node.get_logger()

    def read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._path.read_text()))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError) as error:
            self._log.warning(f"{self._path} cannot be read: {error}")
            return {}

    def write(self, facts: dict[str, Any]) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            draft = self._path.with_suffix(".partial")
            draft.write_text(json.dumps(facts))
            draft.replace(self._path)
        except OSError as error:
            self._log.warning(f"{self._path} cannot be written, so a restart will forget this: {error}")
