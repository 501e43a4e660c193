"""Commands that explain a file or a machine, and start nothing."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from auv_bringup.commands import options
from auv_bringup.commands.options import show, show_tree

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

    show(*checking.check(file, vehicle, datum and Datum(*datum)), as_json)


@app.command()
def parameters() -> None:
    """Print every node's parameters, as Markdown."""
    from auv_bringup.tools.parameter_reference import parameter_page

    print(parameter_page(), end="")


@app.command("selfcheck")
def selfcheck_(
    vehicle: options.VehicleName = "rexrov2",
    controller: Annotated[str, Option(help="sac or an .onnx file.")] = "sac",
    provider: Annotated[str, Option(help="onnxruntime's execution provider.")] = "CPUExecutionProvider",
    as_json: options.Json = False,
) -> None:
    """Check on this machine that the policy gives its stored outputs, and how long control takes."""
    from auv_bringup.tools.selfcheck import selfcheck
    from auv_core.vehicle.loading import load_vehicle
    from auv_sac_controller.policy import Policy, find_policy

    chosen = load_vehicle(vehicle)
    result = selfcheck(chosen, Policy(find_policy(controller, chosen).path, provider), provider)
    show_tree(result if as_json else {key: value for key, value in result.items() if key != "thrust"}, as_json)
    raise typer.Exit(not result["passed"])


@app.command()
def world(
    out: Annotated[Path, Option(help="Gets ocean.sdf and bridge.yaml.")],
    vehicle: options.VehicleName = "rexrov2",
    namespace: Annotated[list[str] | None, Option(help="Repeat for several vehicles.")] = None,
) -> None:
    """Write the Gazebo world and the ros_gz_bridge configuration for a vehicle."""
    from auv_core.vehicle.loading import load_vehicle
    from auv_sim.gazebo.world_files import write_files

    print(*write_files(out, load_vehicle(vehicle), namespace or [""]), sep="\n")
