"""Commands that start nodes."""

import time
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from auv_bringup.commands import options
from auv_bringup.commands.options import Sim, note, ros_arguments, show

if TYPE_CHECKING:
    from auv_bringup.stack.composition import Stack

app = typer.Typer()


class SimOrNone(str, Enum):
    builtin = "builtin"
    gazebo = "gazebo"
    none = "none"


@app.command()
def fly(
    context: typer.Context,
    mission: Annotated[Path | None, Argument(help="A mission file; an example if left out.")] = None,
    vehicle: options.VehicleName = "rexrov2",
    controller: options.ControllerName = "sac",
    sim: Sim = Sim.builtin,
    plant: options.Plant = "",
    datum: options.DatumOption = None,
    current: Annotated[tuple[float, float, float] | None, Option(metavar="E N U", help="The current, m/s.")] = None,
    seed: options.Seed = 0,
    realtime: Annotated[bool, Option("--realtime", help="Fly at the speed of the wall clock.")] = False,
    out: Annotated[Path | None, Option(help="For the recording and the report; runs/TIME if left out.")] = None,
    network: options.Network = False,
    as_json: options.Json = False,
) -> None:
    """Fly a mission in simulation, through the ROS nodes, and write a report."""
    from auv_bringup.simulation import flight
    from auv_bringup.stack import composition
    from auv_bringup.tools import checking
    from auv_core.missions import Datum
    from auv_core.surface.vessel import Vessel

    folder = out or Path("runs") / time.strftime("%Y%m%d-%H%M%S")
    parameters = {"plant": plant, "current": list(current or []), "seed": seed, "real_time_factor": float(realtime)}
    chosen = composition.Stack(vehicle, controller, sim.value, parameters | {"recording": str(folder / "flight.mcap")})
    if not network:
        composition.stay_on_loopback()
    if isinstance(chosen.vehicle, Vessel):
        return _sail(chosen, mission, ros_arguments(context), as_json)
    plan = checking.flyable_mission(
        mission or checking.example(chosen.vehicle), chosen.vehicle, datum and Datum(*datum)
    )
    for each in plan.ignored:
        note(f"not flown: {each}")
    summary = flight.fly(chosen, plan.waypoints, ros_arguments(context))

    from auv_core.errors import InputError
    from auv_lab.reports.flight_report import write_report

    recording = Path(summary["recording"])
    page, picture = recording.with_suffix(".html"), recording.with_suffix(".png")
    try:
        write_report(recording, page, picture)
        summary |= {"report": str(page), "picture": str(picture)}
    except (InputError, OSError) as error:
        note(f"no report: {error}")
    text = (
        "Reached {reached} of {waypoints} waypoints with {controller} in {duration:.0f} s; {fallbacks} fallbacks.\n"
        "Mean deviation {mean_deviation:.2f} m; energy {energy:.1f} s at one thruster's full power"
    ).format(**summary)
    text += f" ({summary['watt_hours']:.2f} Wh)." if "watt_hours" in summary else "."
    text += "".join(f"\n{key.title()}: {summary[key]}" for key in ("report", "picture", "recording") if key in summary)
    _conclude(summary, text, as_json)


def _sail(chosen: "Stack", mission: Path | None, arguments: list[str], as_json: bool) -> None:
    from auv_bringup.simulation import flight, port_flight
    from auv_core.errors import InputError
    from auv_lab.reports import pages
    from auv_lab.reports.port_picture import Voyage, figure_of
    from auv_sim.tasks.episodes import Ending

    if mission:
        raise InputError(f"{mission}: a vessel sails to its port's own goal; choose the port with --seed")
    quiet, voyage = ["--ros-args", "--log-level", "warn", *arguments], Voyage()
    with chosen.running(quiet, use_events_executor=True, namespace=flight.private_namespace()) as (session, nodes):
        totals = port_flight.sail(session, nodes, voyage)
        ending, supervision = Ending(totals["ending"][0]), nodes["supervisor"].supervision
        problem = port_flight.come_to_rest(session, nodes) if ending is Ending.SUCCESS else ending.name.lower()
        recording = nodes["recorder"].recording.path
    recording.with_suffix(".png").write_bytes(pages.png(figure_of([voyage])))
    summary = {
        "waypoints": 1, "reached": int(ending is Ending.SUCCESS), "controller": supervision.arbiter.active,
        "fallbacks": supervision.fallbacks, "duration": round(totals["time"][0], 3), "return": totals["return"][0],
        "picture": str(recording.with_suffix(".png")), "recording": str(recording), "problem": problem or None,
    }  # fmt: skip
    text = "Reached {reached} of 1 goals with {controller} in {duration:.0f} s; {fallbacks} fallbacks."
    _conclude(summary, (text + "\nPicture: {picture}\nRecording: {recording}").format(**summary), as_json)


def _conclude(summary: dict[str, Any], text: str, as_json: bool) -> None:
    show(summary, text, as_json)
    if summary["problem"]:
        note(f"auv: the mission was not completed: {summary['problem']}")
        raise typer.Exit(1)


@app.command()
def up(
    context: typer.Context,
    vehicle: Annotated[str, Option(help="rexrov2 (the default in simulation), bluerov2-heavy or a file.")] = "",
    controller: Annotated[str, Option(help="sac in simulation, pid on a vehicle; or paper-pid or an .onnx file.")] = "",
    sim: Annotated[SimOrNone, Option(help="none waits for a real vehicle's odom.")] = SimOrNone.builtin,
    plant: options.Plant = "",
    arm: Annotated[bool, Option("--arm", help="Arm as soon as everything is ready.")] = False,
    mission: Annotated[str, Option(help="In simulation: arm and fly this file, or 'example', then hold.")] = "",
    record: Annotated[str, Option(metavar="PATH", help="Record to this MCAP file, or into this folder.")] = "",
    network: options.Network = False,
) -> None:
    """Start the stack and stay. ROS arguments may follow --ros-args."""
    from auv_bringup.stack import composition
    from auv_core.errors import InputError
    from auv_core.surface.vessel import Vessel
    from auv_core.vehicle.loading import load_any_vehicle

    real = sim is SimOrNone.none
    if real and not vehicle:
        raise InputError("--sim none drives a real vehicle, so it needs --vehicle")
    if real and plant:
        raise InputError("--plant changes the simulated vehicle, and --sim none has none")
    if real and mission:
        raise InputError("--mission is for simulation; on a vehicle, use 'auv arm' and then 'auv send'")
    parameters = {"plant": plant, "arm": arm and not mission, "recording": record}
    sailing = isinstance(load_any_vehicle(vehicle := vehicle or "rexrov2"), Vessel)
    if real and sailing and not controller:
        raise InputError("a vessel has no PID, so --sim none needs --controller to name its policy")
    chosen = composition.Stack(vehicle, controller or ("pid" if real else "sac"), sim.value, parameters, not real)
    if mission and not (sailing and mission == "example"):
        from auv_bringup.simulation import flight
        from auv_bringup.tools import checking

        plan = checking.flyable_mission(
            checking.example(chosen.vehicle) if mission == "example" else Path(mission), chosen.vehicle
        )
        chosen.parameters["start"] = list(flight.start_for(plan.waypoints, chosen.vehicle))
    if not real and not network:
        composition.stay_on_loopback()
    with chosen.running(ros_arguments(context), driver_apart=True) as (session, nodes):
        state = "arming when ready" if arm or mission else "disarmed"
        note(f"{chosen.vehicle.name} is up, {state}. Try 'auv status'; Ctrl-C stops it.")
        if mission:
            from auv_bringup.simulation import flight, port_flight

            waypoints = port_flight.goal_of(nodes["simulator"].world) if sailing else plan.waypoints
            flight.arm_in_simulation(session, nodes).follow_waypoints(waypoints)
        session.spin()


@app.command()
def node(
    context: typer.Context,
    name: Annotated[str, Argument(help="supervisor, mission, pid_controller, sac_controller, thruster_driver, ...")],
    network: options.Network = False,
    child: Annotated[bool, Option("--child", hidden=True)] = False,
) -> None:
    """Run one node as a process of its own. Its parameters follow --ros-args."""
    from auv_bringup.stack import composition

    if name == "simulator" and not network:
        composition.stay_on_loopback()
    composition.run_node(name, ros_arguments(context), child)
