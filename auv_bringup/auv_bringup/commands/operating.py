"""Commands for a stack that is running."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from auv_bringup.commands.options import Json, Namespace, note, show

app = typer.Typer()

_SERVICES = {
    "arm": ("arm", "Arm, and hold the present position."),
    "disarm": ("disarm", "Zero the thrust and end the mission."),
    "stop": ("emergency_stop", "Emergency stop: zero thrust, latched until 'release'."),
    "release": ("reset_emergency_stop", "Release the emergency stop. The vehicle stays disarmed."),
    "pause": ("pause", "Hold position, keeping the mission."),
    "resume": ("resume", "Go on with a paused mission."),
    "cancel": ("cancel", "End the mission and hold position."),
}


def _offer(name: str, service: str, text: str) -> None:
    @app.command(name, help=text)
    def command(namespace: Namespace = "") -> None:
        from auv_bringup.operator import connect

        with connect(namespace) as operator:
            print(operator.ask(service))


for _name, (_service, _text) in _SERVICES.items():
    _offer(_name, _service, _text)


@app.command()
def status(
    node: Annotated[str, Option(help="Only ask whether this node is alive, as a health check.")] = "",
    namespace: Namespace = "",
    as_json: Json = False,
) -> None:
    """Show the supervisor's state and each node's diagnostics."""
    from auv_bringup.nodes import full_name
    from auv_bringup.operator import connect

    with connect(namespace) as operator:
        operator.listen_to_diagnostics()
        node = full_name(node)
        operator.wait(lambda: node in operator.diagnostics if node else operator.diagnostics, node or "any node")
        operator.session.spin(timeout=0.0 if node else 1.1)
        state, levels = operator.status, ("ok", "warning", "error", "stale")
        nodes = {
            name: {"level": levels[ord(each.level)], "message": each.message} | {v.key: v.value for v in each.values}
            for name, each in sorted(operator.diagnostics.items())
            if node in ("", name)
        }
    facts: dict[str, Any] = {"nodes": nodes}
    lines = ["The supervisor is not running."] * (state is None and not node)
    if state is not None and not node:
        names = (
            "armed",
            "emergency_stop",
            "controller",
            "fallbacks",
            "last_fault",
            "not_ready",
            "response",
            "navigation_lost",
        )
        facts |= {name: getattr(state, name) for name in names}
        mode = "EMERGENCY STOP" if state.emergency_stop else "Armed" if state.armed else "Disarmed"
        lines = [f"{mode}; controller {state.controller or 'none'}; {state.fallbacks} fallbacks"]
        lines += [f"Cannot arm: {state.not_ready}"] * bool(state.not_ready)
    for name, values in nodes.items():
        lines.append(f"{name:18}{values['level']:9}{values['message']}")
        lines.append(" " * 27 + ", ".join(f"{k} {v}" for k, v in list(values.items())[2:] if v))
    show(facts, "\n".join(line for line in lines if line.strip()), as_json)
    raise typer.Exit(state is None and not node)


@app.command("set", context_settings={"ignore_unknown_options": True})
def set_(
    node: Annotated[str, Argument(help="Such as supervisor, mission, pid, sac or simulator.")],
    changes: Annotated[
        list[str], Argument(metavar="NAME VALUE...", help="Several are applied together, or not at all.")
    ],
    namespace: Namespace = "",
) -> None:
    """Change a parameter of a running node."""
    from auv_bringup.nodes import full_name
    from auv_bringup.operator import connect, parse_value
    from auv_core.files import InputError

    if len(changes) % 2:
        raise InputError("give a VALUE for each NAME; put quotes around a list, as in '[1, 0, 0]'")
    with connect(namespace) as operator:
        present, values = operator.parameters_of(node := full_name(node)), {}
        for name, text in zip(changes[::2], changes[1::2], strict=True):
            if name not in present:
                raise InputError(f"{node} has no parameter '{name}'; it has {', '.join(present)}")
            here = name == "policy" and Path(text).is_file()  # the node's working folder is not ours
            values[name] = str(Path(text).resolve()) if here else parse_value(text, present[name])
        operator.change(node, **values)
    print("\n".join(f"{node} {name}: {present[name]} -> {value}" for name, value in values.items()))


@app.command()
def save(file: Annotated[Path, Argument(help="A new parameter file.")], namespace: Namespace = "") -> None:
    """Save the running nodes' tuning as a ROS parameter file."""
    import yaml

    from auv_bringup.nodes import NODES, settings_class
    from auv_bringup.operator import connect
    from auv_core.settings import describe

    with connect(namespace) as operator:
        operator.listen_to_diagnostics()
        operator.wait(lambda: operator.diagnostics, "any node")
        operator.session.spin(timeout=1.1)
        saved = {}
        for node in (name for name in NODES if name in operator.diagnostics):
            values = operator.parameters_of(node)
            tuned = [each for each in describe(settings_class(node)) if each.live]
            if changed := {each.name: values[each.name] for each in tuned if values[each.name] not in ("", [])}:
                saved[f"/**/{node}"] = {"ros__parameters": changed}
    with file.open("x") as stream:
        yaml.safe_dump(saved, stream, default_flow_style=None)
    print(f"Saved. Start with: --ros-args --params-file {file}")


@app.command()
def send(
    mission: Path,
    wait: Annotated[bool, Option(help="Stay until it ends. Ctrl-C then cancels it.")] = False,
    namespace: Namespace = "",
) -> None:
    """Send a mission to the running stack, replacing any other."""
    from auv_bringup.operator import connect
    from auv_core.files import InputError
    from auv_core.missions import Datum, load_mission

    plan = load_mission(mission)
    with connect(namespace) as operator:
        if plan.datum:
            datum = operator.parameters_of("mission")["datum"]
            if not datum and not operator.parameters_of("mission")["use_sim_time"]:
                raise InputError(
                    f"{mission}: is geographic, so it needs the navigation filter's datum: "
                    "auv set mission datum '[LAT, LON]'"
                )
            plan = load_mission(mission, Datum(*datum)) if datum else plan
        for each in plan.ignored:
            note(f"not flown: {each}")
        count, heard = len(plan.waypoints), set[int]()

        def feedback(progress: Any) -> None:
            if wait and progress.reached not in heard:
                note(f"going to waypoint {progress.reached + 1} of {count}, {progress.remaining:.0f} m left")
            heard.add(progress.reached)

        handle, result = operator.send(plan.waypoints, feedback)
        operator.wait(lambda: result.done() or heard, "the mission server")
        if wait and not operator.session.spin(result.done):
            operator.session.interrupted = False
            handle.cancel_goal_async()
            operator.wait(result.done, "the mission server")
        if result.done() and (outcome := result.result().result).error_code:
            raise InputError(f"{mission}: error {outcome.error_code}: {outcome.error_msg}")
        print(f"{'Reached all' if result.done() else 'Flying'} {count} waypoints.")


@app.command()
def heartbeat(namespace: Namespace = "") -> None:
    """Send the operator's heartbeat until stopped. Once heard, its loss makes the vehicle respond."""
    from std_msgs.msg import Empty

    from auv_bringup.operator import connect

    with connect(namespace) as operator:
        publisher = operator.create_publisher(Empty, "heartbeat", 1)
        operator.create_timer(0.5, lambda: publisher.publish(Empty()))
        operator.session.spin()


@app.command()
def commission(
    share: Annotated[float, Option(min=0.02, max=0.25, help="Of each thruster's limit.")] = 0.2,
    namespace: Namespace = "",
    as_json: Json = False,
) -> None:
    """Pulse each thruster of a disarmed vehicle in the water, and check its order and sign."""
    from auv_bringup import commissioning
    from auv_bringup.operator import connect

    with connect(namespace) as operator:
        verdicts = commissioning.commission(operator, share)
    show(verdicts, "\n".join(f"thruster {index}: {each}" for index, each in enumerate(verdicts)), as_json)
    raise typer.Exit(any(each != "ok" for each in verdicts))
