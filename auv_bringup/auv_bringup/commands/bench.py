"""Commands that measure the stack."""

from typing import Annotated

import typer
from typer import Option

from auv_bringup.commands import options
from auv_bringup.commands.options import note, show_tree
from auv_core.controller_table import PID, SAC

_QUICK_TICKS = 500  # half of the usual number, for a first look

app = typer.Typer()
bench = typer.Typer()
app.add_typer(bench, name="bench")


@bench.callback(invoke_without_command=True)
def bench_quick(context: typer.Context, as_json: options.Json = False) -> None:
    """Measure the stack. With no subcommand: latency, then throughput."""
    if context.invoked_subcommand is None:
        from auv_bringup.bench import latency
        from auv_lab.benchmarks import throughput

        results = {
            "latency": latency.measure(options.DEFAULT_VEHICLE, _QUICK_TICKS),
            "throughput": throughput.measure(options.DEFAULT_VEHICLE),
        }
        show_tree(results, as_json)


@bench.command("latency")
def bench_latency(
    vehicle: options.VehicleName = options.DEFAULT_VEHICLE,
    ticks: Annotated[int, Option(min=10, help="One for each decision of the policy.")] = 300,
    as_json: options.Json = False,
) -> None:
    """Odometry to thrust across processes, beside a bare rclpy relay; and each node's CPU and memory."""
    from auv_bringup.bench import latency

    show_tree(latency.measure(vehicle, ticks), as_json)


@bench.command("throughput")
def bench_throughput(vehicle: options.VehicleName = options.DEFAULT_VEHICLE, as_json: options.Json = False) -> None:
    """Task steps and evaluation episodes a second."""
    from auv_lab.benchmarks import throughput

    show_tree(throughput.measure(vehicle), as_json)


@bench.command("soak")
def bench_soak(
    vehicle: options.VehicleName = options.DEFAULT_VEHICLE,
    hours: Annotated[float, Option(min=0, help="Simulated; more if the faults need it.")] = 24.0,
    faults: Annotated[int, Option(min=1)] = 1000,
    only: Annotated[list[str] | None, Option(metavar="FAULT", help="Inject only this kind; repeat for each.")] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """A long flight through random faults and parameter changes, judged by the true state."""
    from auv_bringup.bench import soak

    result = soak.run(vehicle, hours, faults, seed, only or [])
    show_tree(result, as_json)
    if result["unsafe"] or result["false_fallbacks"]:
        raise typer.Exit(1)


@bench.command("control")
def bench_control(
    vehicle: options.VehicleName = options.DEFAULT_VEHICLE,
    controller: options.ControllerName = SAC.name,
    episodes: Annotated[int, Option(min=1, max=1_000_000)] = 10_000,
    seed: options.Seed = 2027,
    as_json: options.Json = False,
) -> None:
    """A policy against the PID: flat out, on energy, on station, and on a vehicle that is not its model."""
    from auv_core.vehicle.loading import load_vehicle
    from auv_lab.benchmarks.control import compare

    show_tree(compare(load_vehicle(vehicle), [PID.name, controller], episodes, seed, note), as_json)


@bench.command("training")
def bench_training(
    trainer: Annotated[
        list[str] | None, Option(help="ours, sb3, sbx or rltools; repeat for each. All if left out.")
    ] = None,
    seeds: Annotated[int, Option(min=1)] = 3,
    limit: Annotated[float, Option(min=1, metavar="SECONDS", help="A run gives up after this long.")] = 900.0,
    as_json: options.Json = False,
) -> None:
    """Time to a good policy, start-up included, beside Stable-Baselines3, SBX and RLtools."""
    from auv_lab.benchmarks import training_time

    show_tree(training_time.measure(trainer or list(training_time.TRAINERS), seeds, limit, note), as_json)
