"""Commands that evaluate and report."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from auv_bringup.commands import options
from auv_bringup.commands.options import Sim, ros_arguments, show
from auv_core.controller_table import PID, SAC
from auv_core.errors import InputError, error_context

if TYPE_CHECKING:
    from auv_lab.evaluation.port import PortTrial
    from auv_lab.evaluation.underwater import UnderwaterTrial

app = typer.Typer()

# The controllers that a sweep compares if none is given. A vessel has no PID.
_SWEPT_UNDER_WATER = [PID.name, SAC.name]
_SWEPT_IN_PORTS = [SAC.name, "sac-randomised"]

ProtocolName = Annotated[
    str,
    Option(
        "--protocol",
        help="paper, paper-text, harsh, dead-thruster, station or a file. For a vessel: paper or randomised.",
    ),
]
Episodes = Annotated[int, Option(min=1, max=1_000_000)]
Speed = Annotated[float | None, Option(metavar="M_PER_S", min=0.01, max=20, help="Flat out if left out.")]


def _make_trial(
    vehicle_name: str, plant_name: str, protocol: str, episodes: int, seed: int, speed: float | None, sim: Sim
) -> "UnderwaterTrial | PortTrial":
    from auv_core.surface.vessel import Vessel
    from auv_core.vehicle.loading import load_any_vehicle
    from auv_core.vehicle.underwater import require_underwater
    from auv_lab.evaluation.port import PortTrial
    from auv_lab.evaluation.underwater import UnderwaterTrial
    from auv_sim.port.protocol import load_port_protocol
    from auv_sim.protocol import load_protocol

    vehicle = load_any_vehicle(vehicle_name)
    plant = load_any_vehicle(plant_name) if plant_name else None
    if isinstance(vehicle, Vessel):
        if speed is not None or sim is not Sim.builtin:
            raise InputError(f"{vehicle.name} is a vessel, which takes neither --speed nor --sim gazebo")
        # PortTrial refuses a plant that is not a vessel.
        return PortTrial(vehicle, load_port_protocol(protocol), episodes, seed, plant)  # type: ignore[arg-type]
    if speed is not None and math.isnan(speed):
        raise InputError("--speed: should be a number")
    return UnderwaterTrial(
        require_underwater(vehicle),
        load_protocol(protocol),
        episodes,
        seed,
        speed or math.inf,
        require_underwater(plant) if plant else None,
        sim.value,
    )


@app.command()
def evaluate(
    context: typer.Context,
    vehicle: options.VehicleName = options.DEFAULT_VEHICLE,
    controller: options.ControllerName = SAC.name,
    protocol: ProtocolName = "paper",
    episodes: Episodes = 500,
    seed: options.Seed = 0,
    speed: Speed = None,
    sim: Sim = Sim.builtin,
    plant: options.Plant = "",
    heading: options.HeadingOption = options.Heading.free,
    ros: Annotated[bool, Option("--ros", help="Fly through the ROS nodes, where a fallback is a failure.")] = False,
    ray: options.Ray = "",
    as_json: options.Json = False,
) -> None:
    """Measure a controller. The same seed gives every controller the same goals, currents and noise."""
    from auv_lab.evaluation.controllers import find_controller
    from auv_lab.evaluation.trials import run_episodes
    from auv_lab.workers import start_workers

    trial = _make_trial(vehicle, plant, protocol, episodes, seed, speed, sim)
    if heading is options.Heading.track:
        trial = trial.along_track()
    make_controller = find_controller(controller, trial.vehicle)
    if ros and ray:
        raise InputError("--ros flies on this machine, so it does not go with --ray")
    if ros:
        from auv_bringup.simulation import ros_evaluation

        totals = ros_evaluation.run_episodes(trial, vehicle, controller, protocol, plant, ros_arguments(context))
    else:
        with start_workers(ray) as workers:
            totals = run_episodes(make_controller, trial, workers, progress=True)
    metrics = trial.summarise(totals)
    show(metrics, "\n".join(_metric_line(name, value) for name, value in metrics.items()), as_json)


def _metric_line(name: str, value: float | None) -> str:
    return f"{name:26}-" if value is None else f"{name:26}{value:.5g}"


@app.command()
def sweep(
    vary: Annotated[str, Argument(help="speed, or a protocol key such as mass, drag, delay or turn_rate.")],
    values: Annotated[list[float], Argument(help="Put -- before a negative one.")],
    out: Annotated[Path, Option(help="Gets sweep.html, sweep.png and sweep.json.")],
    also: Annotated[str, Option(metavar="KEY=A,B,...", help="Vary a second condition too, over a grid.")] = "",
    controller: Annotated[list[str] | None, Option(help="Repeat for each; pid and sac if left out.")] = None,
    vehicle: options.VehicleName = options.DEFAULT_VEHICLE,
    protocol: ProtocolName = "paper",
    episodes: Episodes = 500,
    seed: options.Seed = 0,
    speed: Speed = None,
    sim: Sim = Sim.builtin,
    plant: options.Plant = "",
    ray: options.Ray = "",
    as_json: options.Json = False,
) -> None:
    """Vary one condition or two, and compare controllers on the same episodes."""
    from auv_lab.evaluation import sweeps
    from auv_lab.evaluation.controllers import find_controller
    from auv_lab.evaluation.trials import run_all
    from auv_lab.evaluation.underwater import UnderwaterTrial
    from auv_lab.reports import sweep_report
    from auv_lab.workers import start_workers

    trial = _make_trial(vehicle, plant, protocol, episodes, seed, speed, sim)
    axes = {vary: values}
    if also:
        axes |= _second_axis(also, first_key=vary)
    names = controller or (_SWEPT_UNDER_WATER if isinstance(trial, UnderwaterTrial) else _SWEPT_IN_PORTS)
    controllers = {name: find_controller(name, trial.vehicle) for name in names}
    with start_workers(ray) as workers:
        rows = sweeps.sweep(
            trial, controllers, axes, lambda evaluations: dict(run_all(evaluations, workers, progress=True))
        )
    table = sweep_report.write_report(out, trial, list(axes), rows)
    show(rows, f"{_aligned(table)}\nReport: {out / 'sweep.html'}", as_json)


def _second_axis(option: str, first_key: str) -> dict[str, list[float]]:
    from auv_core.io.tables import parse_number

    with error_context("--also"):
        key, _, values = option.partition("=")
        if key == first_key or not values:
            raise InputError("should be another key and its values, as in turn_rate=7,70,700")
        return {key: [parse_number(value) for value in values.split(",")]}


def _aligned(table: list[list[str]]) -> str:
    widths = [max(len(cell) for cell in column) for column in zip(*table, strict=True)]
    lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) for row in table]
    return "\n".join(line.rstrip() for line in lines)


@app.command()
def report(
    recording: Annotated[Path, Argument(help="An MCAP file from the recorder.")],
    out: Annotated[Path | None, Option(help="The page; beside the recording if left out.")] = None,
) -> None:
    """Write a recording as one offline HTML page."""
    from auv_lab.reports.flight_report import write_report

    page = out or recording.with_suffix(".html")
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {page}: should end in .html")
    write_report(recording, page)
    print(page)
