"""The command that the launch files ask which nodes to start."""

import json
from pathlib import Path
from typing import Any

import typer

from auv_core.controller_table import PID

app = typer.Typer()


@app.command(hidden=True)
def launch_plan(
    vehicle: str = "",
    controller: str = "",
    policy: str = "",
    record: str = "",
    arm: bool = False,
    simulator: str = "none",
    simulated: bool = False,
    plant: str = "",
    state_folder: Path | None = None,
) -> None:
    """Check the vehicle and the policy, and print the nodes and their parameters as JSON."""
    from auv_bringup.stack.composition import Stack

    parameters: dict[str, Any] = {"arm": arm, "recording": record}
    if simulated:
        parameters |= {"plant": plant, "use_sim_time": True, "state_folder": str(state_folder or "")}
    if policy and controller == PID.name:  # the policy runs in shadow
        parameters["controller"] = PID.role
    stack = Stack(vehicle, policy or controller, simulator, parameters, with_viewer=simulated, simulated=simulated)
    print(json.dumps({"nodes": stack.nodes, "parameters": stack.parameter_overrides}))
