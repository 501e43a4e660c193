"""Commands that start nodes."""

import time
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from auv_bringup.commands import options
from auv_bringup.commands.options import Sim, note, ros_arguments, show
from auv_core.controller_table import PID, SAC, SELECTABLE_NAMES
from auv_core.errors import InputError

if TYPE_CHECKING:
    from auv_bringup.simulation.flight import Summary
    from auv_bringup.stack.composition import Stack

app = typer.Typer()

_OTHER_CONTROLLERS = ", ".join(name for name in SELECTABLE_NAMES if name not in (SAC.name, PID.name))
_UP_CONTROLLER_HELP = f"{SAC.name} in simulation, {PID.name} on a vehicle; or {_OTHER_CONTROLLERS} or an .onnx file."


class SimOrNone(str, Enum):
    builtin = "builtin"
    gazebo = "gazebo"
    none = "none"


@app.command()
def fly(
    context: typer.Context,
    mission: Annotated[Path | None, Argument(help="A mission file; an example if left out.")] = None,
    vehicle: options.VehicleName = options.DEFAULT_VEHICLE,
    controller: options.ControllerName = SAC.name,
    sim: Sim = Sim.builtin,
    plant: options.Plant = "",
    datum: options.DatumOption = None,
    current: Annotated[tuple[float, float, float] | None, Option(metavar="E N U", help="The current, m/s.")] = None,
    heading: options.HeadingOption = options.Heading.track,
    seed: options.Seed = 0,
    realtime: Annotated[bool, Option("--realtime", help="Fly at the speed of the wall clock.")] = False,
    out: Annotated[Path | None, Option(help="For the recording and the report; runs/TIME if left out.")] = None,
    network: options.Network = False,
    as_json: options.Json = False,
) -> None:
    """Fly a mission in simulation, through the ROS nodes, and write a report."""
    from auv_bringup.stack.composition import Stack
    from auv_bringup.stack.isolation import stay_on_loopback

    folder = out or Path("runs") / time.strftime("%Y%m%d-%H%M%S")
    parameters = {
        "plant": plant,
        "current": list(current or []),
        "seed": seed,
        "heading": heading.value,
        "real_time_factor": 1.0 if realtime else 0.0,
        "recording": str(folder / "flight.mcap"),
    }
    stack = Stack(vehicle, controller, sim.value, parameters)
    if not network:
        stay_on_loopback()
    if stack.is_vessel:
        summary, text = _fly_vessel(stack, mission, ros_arguments(context))
    else:
        summary, text = _fly_underwater(stack, mission, datum, ros_arguments(context))
    written = [f"{key.title()}: {summary[key]}" for key in ("report", "picture", "recording") if key in summary]
    show(summary, "\n".join([text, *written]), as_json)
    if summary["problem"]:
        note(f"auv: the mission was not completed: {summary['problem']}")
    if summary["recording_problem"]:
        note(f"auv: {summary['recording']} is incomplete: {summary['recording_problem']}")
    if summary["problem"] or summary["recording_problem"]:
        raise typer.Exit(1)


def _fly_underwater(
    stack: "Stack", path: Path | None, datum: tuple[float, float] | None, arguments: list[str]
) -> tuple["Summary", str]:
    from auv_bringup.mission_files import example_mission, load_flyable_mission
    from auv_bringup.simulation import flight
    from auv_core.missions import Datum

    path = path or example_mission(stack.vehicle)
    mission = load_flyable_mission(path, stack.vehicle, Datum(*datum) if datum else None)
    for item in mission.ignored:
        note(f"not flown: {item}")
    summary = flight.fly(stack, mission, arguments)
    return summary | _write_report(Path(summary["recording"])), flight.describe(summary)


def _write_report(recording: Path) -> dict[str, str]:
    """The paths of what was written. A report that fails does not make the flight a failure."""
    from auv_lab.reports.flight_report import write_report

    page, picture = recording.with_suffix(".html"), recording.with_suffix(".png")
    try:
        write_report(recording, page, picture)
    except (InputError, OSError) as error:
        note(f"no report: {error}")
        return {}
    return {"report": str(page), "picture": str(picture)}


def _fly_vessel(stack: "Stack", path: Path | None, arguments: list[str]) -> tuple["Summary", str]:
    from auv_bringup.simulation import port_flight

    if path:
        raise InputError(f"{path}: a vessel sails to its port's own goal; choose the port with --seed")
    summary = port_flight.fly(stack, arguments)
    return summary, port_flight.describe(summary)


@app.command()
def up(
    context: typer.Context,
    vehicle: Annotated[str, Option(help="rexrov2 (the default in simulation), bluerov2-heavy or a file.")] = "",
    controller: Annotated[str, Option(help=_UP_CONTROLLER_HELP)] = "",
    sim: Annotated[SimOrNone, Option(help="none waits for a real vehicle's odom.")] = SimOrNone.builtin,
    plant: options.Plant = "",
    arm: Annotated[bool, Option("--arm", help="Arm as soon as everything is ready.")] = False,
    mission: Annotated[str, Option(help="In simulation: arm and fly this file, or 'example', then hold.")] = "",
    record: Annotated[str, Option(metavar="PATH", help="Record to this MCAP file, or into this folder.")] = "",
    network: options.Network = False,
) -> None:
    """Start the stack and stay. ROS arguments may follow --ros-args."""
    from auv_bringup.stack.isolation import stay_on_loopback
    from auv_bringup.stack.neighbours import discovering

    simulated = sim is not SimOrNone.none
    if not simulated:
        if not vehicle:
            raise InputError("--sim none drives a real vehicle, so it needs --vehicle")
        if plant:
            raise InputError("--plant changes the simulated vehicle, and --sim none has none")
        if mission:
            raise InputError("--mission is for simulation; on a vehicle, use 'auv arm' and then 'auv send'")
    parameters = {"plant": plant, "arm": arm and not mission, "recording": record}  # a mission does its own arming
    if simulated and not network:
        stay_on_loopback()
    with discovering(ros_arguments(context)) as neighbours:
        from auv_bringup.stack.composition import Stack

        stack = Stack(
            vehicle or options.DEFAULT_VEHICLE, controller or None, sim.value, parameters, with_viewer=simulated
        )
        stack.import_nodes()
        startup_mission = None
        if mission:
            from auv_bringup.simulation.startup_mission import StartupMission  # a vehicle has no simulator to import

            startup_mission = StartupMission(stack, mission)
        neighbours.require_room(stack.nodes, publishes_odometry=simulated)

    with stack.running(ros_arguments(context), with_children=True) as (session, nodes):
        state = "arming when ready" if arm or mission else "disarmed"
        note(f"{stack.vehicle.name} is up, {state}. Try 'auv status'; Ctrl-C stops it.")
        if startup_mission:
            startup_mission.start(session, nodes)
        # Once the vehicle has been armed, a node that fails is the supervisor's to deal with.
        session.spin(lambda: stack.failed_children() or nodes["supervisor"].supervision.armed)
        if failed := stack.failed_children():
            raise InputError(f"{' and '.join(failed)} could not run")
        session.spin()


@app.command()
def node(
    context: typer.Context,
    name: Annotated[str, Argument(help="supervisor, mission, pid_controller, sac_controller, thruster_driver, ...")],
    network: options.Network = False,
    simulated: Annotated[bool, Option("--simulated", help="It is part of a simulation: keep off hardware.")] = False,
    parent: Annotated[int | None, Option(hidden=True)] = None,
) -> None:
    """Run one node as a process of its own. Its parameters follow --ros-args."""
    from auv_bringup.stack.isolation import stay_on_loopback
    from auv_bringup.stack.processes import run_node

    if (simulated or name == "simulator") and not network:
        stay_on_loopback()
    run_node(name, ros_arguments(context), simulated, parent)
