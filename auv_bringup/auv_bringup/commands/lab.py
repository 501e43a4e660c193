"""Commands that train, evaluate and report."""

import math
import time
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from auv_bringup.commands import options
from auv_bringup.commands.options import Sim, show

if TYPE_CHECKING:
    from auv_lab.evaluation import Trial

app = typer.Typer()

ProtocolName = Annotated[str, Option("--protocol", help="paper, paper-text, harsh, dead-thruster, station or a file.")]
Episodes = Annotated[int, Option(min=1, max=1_000_000)]
Speed = Annotated[float | None, Option(metavar="M_PER_S", min=0.01, max=20, help="Flat out if left out.")]


class Device(str, Enum):
    cpu = "cpu"
    cuda = "cuda"


@app.command()
def train(
    out: Annotated[Path, Option(help="Gets policy.onnx and a checkpoint.")],
    vehicle: options.VehicleName = "rexrov2",
    budget: Annotated[float | None, Option(metavar="SECONDS", min=1, help="Wall time; 300 if left out.")] = None,
    updates: Annotated[
        int | None, Option(min=1, help="Stop at this many updates, which repeats a run exactly.")
    ] = None,
    seed: options.Seed = 0,
    config: Annotated[
        str, Option(help="A recipe: quick, thorough, wide or a file. By default it suits the budget.")
    ] = "",
    resume: Annotated[bool, Option("--resume", help="Carry on from the checkpoint in --out.")] = False,
    device: Device = Device.cpu,
) -> None:
    """Train a SAC policy for a vehicle."""
    began = time.monotonic()
    from auv_core.files import InputError
    from auv_core.vehicle import load_vehicle
    from auv_lab.recipe import load_recipe, recipe_for

    chosen, seconds = load_vehicle(vehicle), budget or (math.inf if updates else 300.0)
    recipe = load_recipe(config) if config else None
    from auv_lab import training

    if resume:
        trainer = training.Trainer.resume(out / training.CHECKPOINT, chosen, recipe, device.value)
    elif (out / training.POLICY).exists() or (out / training.CHECKPOINT).exists():
        raise InputError(f"{out}: already holds a policy; choose another --out, or add --resume")
    else:
        trainer = training.Trainer(chosen, recipe or recipe_for(seconds), seed, device.value)
    training.train(
        trainer, out, lambda: max((time.monotonic() - began) / seconds, trainer.sac.updates / (updates or math.inf))
    )
    print(f"Wrote {out / training.POLICY} after {trainer.sac.updates} updates.")
    print(f"Next: auv evaluate --vehicle {vehicle} --controller {out / training.POLICY}")


def _trial(vehicle: str, plant: str, protocol: str, episodes: int, seed: int, speed: float | None, sim: Sim) -> "Trial":
    from auv_core.files import InputError
    from auv_core.vehicle import load_vehicle
    from auv_lab.evaluation import Trial
    from auv_sim.protocol import load_protocol

    if speed is not None and math.isnan(speed):
        raise InputError("--speed: should be a number")
    other = load_vehicle(plant) if plant else None
    return Trial(load_vehicle(vehicle), load_protocol(protocol), episodes, seed, speed or math.inf, other, sim.value)


@app.command()
def evaluate(
    vehicle: options.VehicleName = "rexrov2",
    controller: options.ControllerName = "sac",
    protocol: ProtocolName = "paper",
    episodes: Episodes = 500,
    seed: options.Seed = 0,
    speed: Speed = None,
    sim: Sim = Sim.builtin,
    plant: options.Plant = "",
    ros: Annotated[bool, Option("--ros", help="Fly through the ROS nodes, where a fallback is a failure.")] = False,
    as_json: options.Json = False,
) -> None:
    """Measure a controller. The same seed gives every controller the same goals, currents and noise."""
    from auv_lab import evaluation
    from auv_lab.controllers import find_controller

    trial = _trial(vehicle, plant, protocol, episodes, seed, speed, sim)
    make = find_controller(controller, trial.vehicle)
    if ros:
        from auv_bringup.ros_evaluation import fly_episodes

        metrics = evaluation.summarise(fly_episodes(trial, vehicle, controller, protocol, plant))
    else:
        metrics = evaluation.evaluate(make, trial, progress=True)
    show(metrics, "\n".join(f"{k:26}{'-' if v is None else f'{v:.5g}'}" for k, v in metrics.items()), as_json)


@app.command()
def sweep(
    vary: Annotated[str, Argument(help="speed, or a protocol key such as mass, drag, delay or current_speed.")],
    values: Annotated[list[float], Argument(help="Put -- before a negative one.")],
    out: Annotated[Path, Option(help="Gets sweep.html, sweep.png and sweep.json.")],
    controller: Annotated[list[str] | None, Option(help="Repeat for each; pid and sac if left out.")] = None,
    vehicle: options.VehicleName = "rexrov2",
    protocol: ProtocolName = "paper",
    episodes: Episodes = 500,
    seed: options.Seed = 0,
    speed: Speed = None,
    sim: Sim = Sim.builtin,
    plant: options.Plant = "",
    as_json: options.Json = False,
) -> None:
    """Vary one condition, and compare controllers on the same episodes."""
    from auv_lab import sweeps

    trial = _trial(vehicle, plant, protocol, episodes, seed, speed, sim)
    rows = sweeps.sweep(trial, controller or ["pid", "sac"], vary, values)
    table = sweeps.write(out, trial, vary, rows)
    widths = [max(map(len, column)) + 2 for column in zip(*table, strict=True)]
    text = "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in table)
    show(rows, f"{text}\nReport: {out / 'sweep.html'}", as_json)


@app.command()
def report(
    recording: Annotated[Path, Argument(help="An MCAP file from the recorder.")],
    out: Annotated[Path | None, Option(help="The page; beside the recording if left out.")] = None,
) -> None:
    """Write a recording as one offline HTML page."""
    from auv_core.files import InputError
    from auv_lab.report import write_report

    page = out or recording.with_suffix(".html")
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {page}: should end in .html")
    write_report(recording, page)
    print(page)
