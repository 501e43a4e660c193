"""Commands that evaluate and report."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from auv_bringup.commands import options
from auv_bringup.commands.options import Sim, ros_arguments, show

if TYPE_CHECKING:
    from auv_lab.evaluation.port import PortTrial
    from auv_lab.evaluation.underwater import Trial

app = typer.Typer()

ProtocolName = Annotated[
    str,
    Option(
        "--protocol",
        help="paper, paper-text, harsh, dead-thruster, station or a file. For a vessel: paper or randomised.",
    ),
]
Episodes = Annotated[int, Option(min=1, max=1_000_000)]
Speed = Annotated[float | None, Option(metavar="M_PER_S", min=0.01, max=20, help="Flat out if left out.")]


def _trial(
    vehicle: str, plant: str, protocol: str, episodes: int, seed: int, speed: float | None, sim: Sim
) -> "Trial | PortTrial":
    from auv_core.errors import InputError
    from auv_core.surface.vessel import Vessel
    from auv_core.vehicle.loading import load_any_vehicle
    from auv_core.vehicle.underwater import require_underwater
    from auv_lab.evaluation.port import PortTrial
    from auv_lab.evaluation.underwater import Trial
    from auv_sim.port.protocol import load_port_protocol
    from auv_sim.protocol import load_protocol

    loaded, other = load_any_vehicle(vehicle), load_any_vehicle(plant) if plant else None
    if isinstance(loaded, Vessel):
        if speed is not None or sim is not Sim.builtin:
            raise InputError(f"{loaded.name} is a vessel, which takes neither --speed nor --sim gazebo")
        return PortTrial(loaded, load_port_protocol(protocol), episodes, seed, other)  # type: ignore[arg-type]
    if speed is not None and math.isnan(speed):
        raise InputError("--speed: should be a number")
    return Trial(
        require_underwater(loaded),
        load_protocol(protocol),
        episodes,
        seed,
        speed or math.inf,
        require_underwater(other) if other else None,
        sim.value,
    )


@app.command()
def evaluate(
    context: typer.Context,
    vehicle: options.VehicleName = "rexrov2",
    controller: options.ControllerName = "sac",
    protocol: ProtocolName = "paper",
    episodes: Episodes = 500,
    seed: options.Seed = 0,
    speed: Speed = None,
    sim: Sim = Sim.builtin,
    plant: options.Plant = "",
    ros: Annotated[bool, Option("--ros", help="Fly through the ROS nodes, where a fallback is a failure.")] = False,
    ray: options.Ray = "",
    as_json: options.Json = False,
) -> None:
    """Measure a controller. The same seed gives every controller the same goals, currents and noise."""
    from auv_core.errors import InputError
    from auv_lab.evaluation.controllers import find_controller
    from auv_lab.evaluation.trials import fly_episodes
    from auv_lab.workers import start_workers

    trial = _trial(vehicle, plant, protocol, episodes, seed, speed, sim)
    make = find_controller(controller, trial.vehicle)
    if ros and ray:
        raise InputError("--ros flies on this machine, so it does not go with --ray")
    if ros:
        from auv_bringup.simulation import ros_evaluation

        flown = ros_evaluation.fly_episodes(trial, vehicle, controller, protocol, plant, ros_arguments(context))
        metrics = trial.summarise(flown)
    else:
        with start_workers(ray) as workers:
            metrics = trial.summarise(fly_episodes(make, trial, workers, progress=True))
    show(metrics, "\n".join(f"{k:26}{'-' if v is None else f'{v:.5g}'}" for k, v in metrics.items()), as_json)


@app.command()
def sweep(
    vary: Annotated[str, Argument(help="speed, or a protocol key such as mass, drag, delay or turn_rate.")],
    values: Annotated[list[float], Argument(help="Put -- before a negative one.")],
    out: Annotated[Path, Option(help="Gets sweep.html, sweep.png and sweep.json.")],
    also: Annotated[str, Option(metavar="KEY=A,B,...", help="Vary a second condition too, over a grid.")] = "",
    controller: Annotated[list[str] | None, Option(help="Repeat for each; pid and sac if left out.")] = None,
    vehicle: options.VehicleName = "rexrov2",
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
    from auv_core.errors import InputError, error_context
    from auv_core.io.tables import parse_number
    from auv_lab.evaluation import sweeps
    from auv_lab.evaluation.controllers import find_controller
    from auv_lab.evaluation.trials import fly_all
    from auv_lab.evaluation.underwater import Trial
    from auv_lab.reports import sweep_report
    from auv_lab.workers import start_workers

    trial, axes = _trial(vehicle, plant, protocol, episodes, seed, speed, sim), {vary: values}
    if also:
        with error_context("--also"):
            key, _, more = also.partition("=")
            if key in axes or not more:
                raise InputError("should be another key and its values, as in turn_rate=7,70,700")
            axes[key] = [parse_number(each) for each in more.split(",")]
    names = controller or (["pid", "sac"] if isinstance(trial, Trial) else ["sac", "sac-randomised"])
    laws = {name: find_controller(name, trial.vehicle) for name in names}
    with start_workers(ray) as workers:
        rows = sweeps.sweep(trial, laws, axes, lambda flights: dict(fly_all(flights, workers, progress=True)))
    table = sweep_report.write(out, trial, list(axes), rows)
    widths = [max(map(len, column)) + 2 for column in zip(*table, strict=True)]
    text = "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in table)
    show(rows, f"{text}\nReport: {out / 'sweep.html'}", as_json)


@app.command()
def report(
    recording: Annotated[Path, Argument(help="An MCAP file from the recorder.")],
    out: Annotated[Path | None, Option(help="The page; beside the recording if left out.")] = None,
) -> None:
    """Write a recording as one offline HTML page."""
    from auv_core.errors import InputError
    from auv_lab.reports.flight_report import write_report

    page = out or recording.with_suffix(".html")
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {page}: should end in .html")
    write_report(recording, page)
    print(page)
