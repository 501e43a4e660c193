"""Commands that train: one policy, or a paper's whole study."""

import math
import os
import time
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from auv_bringup.commands import options
from auv_core.errors import InputError

app = typer.Typer()

_DEFAULT_BUDGET = 300.0  # s
_DEFAULT_JOBS = min(8, len(os.sched_getaffinity(0)))  # capped, because each process holds its own copy of torch


class Device(str, Enum):
    cpu = "cpu"
    cuda = "cuda"


class Paper(str, Enum):
    sola = "sola"
    lesy = "lesy"


@app.command()
def train(
    out: Annotated[Path, Option(help="Gets policy.onnx, a checkpoint, the learning curve and losses.csv.")],
    vehicle_name: options.VehicleName = options.DEFAULT_VEHICLE,
    budget: Annotated[
        float | None, Option(metavar="SECONDS", min=1, help=f"Wall time; {_DEFAULT_BUDGET:g} if left out.")
    ] = None,
    updates: Annotated[
        int | None, Option(min=1, help="Stop at this many updates, which repeats a run exactly.")
    ] = None,
    episodes: Annotated[int | None, Option(min=1, help="Stop at this many episodes, which repeats it too.")] = None,
    seed: options.Seed = 0,
    config: Annotated[str, Option(help="A shipped recipe or a file. By default it suits the budget.")] = "",
    resume: Annotated[bool, Option("--resume", help="Carry on from the checkpoint in --out.")] = False,
    runs: Annotated[int, Option(min=1, max=1000, help="With so many seeds from --seed on, into OUT/seed-N.")] = 1,
    ray: options.Ray = "",
    device: Device = Device.cpu,
) -> None:
    """Train a SAC policy for a vehicle."""
    start_time = time.monotonic()  # the imports below count against the budget
    from auv_core.surface.vessel import Vessel
    from auv_core.vehicle.loading import load_any_vehicle
    from auv_lab.recipe import load_recipe, recipe_for
    from auv_lab.training.runs import CHECKPOINT, POLICY, Run, write_run_files
    from auv_lab.workers import start_workers

    if ray and device is Device.cuda:
        raise InputError("--ray gives each run one processor core, so it does not go with --device cuda")
    vehicle = load_any_vehicle(vehicle_name)
    if budget is None:
        budget = math.inf if updates or episodes else _DEFAULT_BUDGET
    if config:
        recipe = load_recipe(config)
    elif resume:
        recipe = None  # the checkpoint holds it
    else:
        recipe = recipe_for(budget, isinstance(vehicle, Vessel))

    folders, jobs = [], []
    for run_seed in range(seed, seed + runs):
        folder = out if runs == 1 else out / f"seed-{run_seed}"
        job = Run(vehicle, recipe, run_seed, updates, episodes, budget, device.value)
        checkpoint = folder / CHECKPOINT
        if resume:
            job = replace(job, checkpoint=(checkpoint, checkpoint.read_bytes()))
        elif (folder / POLICY).exists() or checkpoint.exists():
            raise InputError(f"{folder}: already holds a policy; choose another --out, or add --resume")
        folders.append(folder)
        jobs.append(job)

    if ray:
        out.mkdir(parents=True, exist_ok=True)
        with start_workers(ray) as workers:
            for index, outputs in workers(jobs):
                write_run_files(folders[index], outputs)
    else:
        for folder, job in zip(folders, jobs, strict=True):
            job.perform(folder, start_time)
            start_time = time.monotonic()
    for folder in folders:
        print(f"Wrote {folder / POLICY}.")
    print(f"Next: auv evaluate --vehicle {vehicle_name} --controller {folders[0] / POLICY}")


@app.command()
def reproduce(
    study: Annotated[Paper, Argument(help="sola: the state ablation. lesy: SAC against MuZero in ports.")],
    out: Annotated[Path, Option(help="Gets report.html and results.json. What it already holds is not done again.")],
    quick: Annotated[bool, Option("--quick", help="Every step, but too briefly for the figures to mean much.")] = False,
    seed: options.Seed = 0,
    jobs: Annotated[int, Option(min=1, max=256, help="Processes, without --ray.")] = _DEFAULT_JOBS,
    ray: options.Ray = "",
) -> None:
    """Rerun a paper, and report its figures beside ours."""
    from importlib import import_module

    from auv_lab.studies.study import Study
    from auv_lab.workers import start_workers

    out.mkdir(parents=True, exist_ok=True)
    with start_workers(ray, jobs) as workers:
        import_module(f"auv_lab.studies.{study.value}").reproduce(Study(out, workers, seed, quick, options.note))
    print(out / "report.html")
