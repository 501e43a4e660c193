"""`auv set` and `auv save`: changing the parameters of running nodes, and keeping the result."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from auv_bringup.stack.nodes import NODES, settings_class
from auv_bringup.tools.roll_call import call_the_roll
from auv_core.errors import InputError
from auv_core.settings import describe
from auv_runtime.client import Client


def set_parameters(client: Client, node: str, changes: Iterable[tuple[str, str]]) -> list[str]:
    """Apply each name's typed text, all together or not at all. Returns a line that describes each change."""
    changes = list(changes)
    old_values = client.read_parameters(node, [name for name, _ in changes])
    new_values = {}
    for name, text in changes:
        if name == "policy" and Path(text).is_file():  # the node's working folder is not ours
            new_values[name] = str(Path(text).resolve())
        else:
            new_values[name] = parse_value(text, old_values[name])
    client.write_parameters(node, **new_values)
    return [f"{node} {name}: {old_values[name]} -> {value}" for name, value in new_values.items()]


def parse_value(text: str, old_value: Any) -> Any:
    """What a user typed, as a value of the parameter's type. Text that is none is passed on for the node to refuse."""
    if isinstance(old_value, str):
        return text
    try:
        value = yaml.safe_load(text)
    except yaml.YAMLError:
        return text
    if isinstance(old_value, list) and not isinstance(value, list):
        return [] if value is None else [value]
    return text if value is None else value


def read_tuning(client: Client) -> dict[str, Any]:
    """The live parameters of the whole stack that differ from their defaults, in the layout of a ROS parameter file.

    The rest are left out, so that they follow the defaults of a later release.
    """
    absent = call_the_roll(client) + list(client.status.missing_nodes if client.status else [])
    if absent:
        raise InputError(f"nothing was saved, as there is no answer from {', '.join(absent)}")
    tuning = {}
    for node in NODES:
        if node not in client.diagnostics:
            continue
        values = client.read_parameters(node)
        defaults = {each.name: each.default for each in describe(settings_class(node)) if each.live}
        # An empty list comes back as None from a node that was started with one.
        changed = {name: values[name] for name in defaults if values.get(name) not in (None, defaults[name])}
        if changed:
            tuning[f"/**/{node}"] = {"ros__parameters": changed}
    return tuning
