"""Commands that explain a file or a machine, and start nothing."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from auv_bringup.commands import options
from auv_bringup.commands.options import show, show_tree
from auv_core.controller_table import SAC, names_a_policy
from auv_core.errors import InputError

app = typer.Typer()


@app.command()
def check(
    file: Annotated[str, Argument(help="A mission, a vehicle or a policy.")],
    vehicle: Annotated[str | None, Option(help="Also check that it suits this vehicle.")] = None,
    datum: options.DatumOption = None,
    as_json: options.Json = False,
) -> None:
    """Say what was understood of a file."""
    from auv_bringup.tools import checking
    from auv_core.missions import Datum

    data, text = checking.check(file, vehicle, Datum(*datum) if datum else None)
    show(data, text, as_json)


@app.command()
def parameters() -> None:
    """Print every node's parameters, as Markdown."""
    from auv_bringup.tools.parameter_reference import parameter_page

    print(parameter_page(), end="")


@app.command("selfcheck")
def run_selfcheck(
    vehicle_name: options.VehicleName = options.DEFAULT_VEHICLE,
    controller: Annotated[str, Option(help="sac or an .onnx file.")] = SAC.name,
    provider: Annotated[str, Option(help="onnxruntime's execution provider.")] = "CPUExecutionProvider",
    as_json: options.Json = False,
) -> None:
    """Check on this machine that the policy gives its stored outputs, and how long control takes."""
    from auv_bringup.tools.selfcheck import selfcheck
    from auv_core.vehicle.loading import load_vehicle
    from auv_sac_controller.policy import Policy, find_policy

    if not names_a_policy(controller):
        raise InputError(f"--controller: '{controller}' is not a policy. The PID is checked beside any policy")
    vehicle = load_vehicle(vehicle_name)
    policy = Policy(find_policy(controller, vehicle).path, provider)
    result = selfcheck(vehicle, policy, provider)
    if not as_json:
        del result["thrust"]  # too many numbers to read
    show_tree(result, as_json)
    if not result["passed"]:
        raise typer.Exit(1)


@app.command()
def world(
    out: Annotated[Path, Option(help="Gets ocean.sdf and bridge.yaml.")],
    vehicle: options.VehicleName = options.DEFAULT_VEHICLE,
    namespace: Annotated[list[str] | None, Option(help="Repeat for several vehicles.")] = None,
) -> None:
    """Write the Gazebo world and the ros_gz_bridge configuration for a vehicle."""
    from auv_core.vehicle.loading import load_vehicle
    from auv_sim.gazebo.world_files import write_files

    print(*write_files(out, load_vehicle(vehicle), namespace or [""]), sep="\n")
