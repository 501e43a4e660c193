"""Commands for a stack that is running."""

from pathlib import Path
from typing import Annotated, Any

import typer
import yaml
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
        from auv_runtime.client import connect

        with connect(namespace) as client:
            print(getattr(client, service)())


for _name, (_service, _text) in _SERVICES.items():
    _offer(_name, _service, _text)


@app.command()
def status(
    node: Annotated[str, Option(help="Only ask whether this node is alive, as a health check.")] = "",
    namespace: Namespace = "",
    as_json: Json = False,
) -> None:
    """Show the supervisor's state and each node's diagnostics."""
    from auv_bringup.stack.nodes import full_name
    from auv_runtime.client import connect

    with connect(namespace) as client:
        client.listen_to_diagnostics()
        node = full_name(node)
        client.wait(lambda: node in client.diagnostics if node else client.diagnostics, node or "any node")
        client.session.spin(timeout=0.0 if node else 1.1)
        state, levels = client.status, ("ok", "warning", "error", "stale")
        nodes = {
            name: {"level": levels[ord(each.level)], "message": each.message} | {v.key: v.value for v in each.values}
            for name, each in sorted(client.diagnostics.items())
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
    from auv_bringup.stack.nodes import full_name
    from auv_core.errors import InputError
    from auv_runtime.client import connect

    if len(changes) % 2:
        raise InputError("give a VALUE for each NAME; put quotes around a list, as in '[1, 0, 0]'")
    with connect(namespace) as client:
        present, values = client.read_parameters(node := full_name(node)), {}
        for name, text in zip(changes[::2], changes[1::2], strict=True):
            if name not in present:
                raise InputError(f"{node} has no parameter '{name}'; it has {', '.join(present)}")
            here = name == "policy" and Path(text).is_file()  # the node's working folder is not ours
            values[name] = str(Path(text).resolve()) if here else parse_value(text, present[name])
        client.write_parameters(node, **values)
    print("\n".join(f"{node} {name}: {present[name]} -> {value}" for name, value in values.items()))


@app.command()
def save(file: Annotated[Path, Argument(help="A new parameter file.")], namespace: Namespace = "") -> None:
    """Save the running nodes' tuning as a ROS parameter file."""
    from auv_bringup.stack.nodes import NODES, settings_class
    from auv_core.settings import describe
    from auv_runtime.client import connect

    with connect(namespace) as client:
        client.listen_to_diagnostics()
        client.wait(lambda: client.diagnostics, "any node")
        client.session.spin(timeout=1.1)
        saved = {}
        for node in (name for name in NODES if name in client.diagnostics):
            values = client.read_parameters(node)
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
    from auv_core.errors import InputError
    from auv_core.missions import Datum, load_mission
    from auv_runtime.client import connect

    plan = load_mission(mission)
    with connect(namespace) as client:
        if plan.datum:
            datum = client.read_parameters("mission")["datum"]
            if not datum and not client.read_parameters("mission")["use_sim_time"]:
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

        handle, result = client.follow_waypoints(plan.waypoints, feedback)
        client.wait(lambda: result.done() or heard, "the mission server")
        if wait and not client.session.spin(result.done):
            client.session.interrupted = False
            handle.cancel_goal_async()
            client.wait(result.done, "the mission server")
        if result.done() and (outcome := result.result().result).error_code:
            raise InputError(f"{mission}: error {outcome.error_code}: {outcome.error_msg}")
        print(f"{'Reached all' if result.done() else 'Flying'} {count} waypoints.")


@app.command()
def heartbeat(namespace: Namespace = "") -> None:
    """Send the operator's heartbeat until stopped. Once heard, its loss makes the vehicle respond."""
    from std_msgs.msg import Empty

    from auv_runtime.client import connect

    with connect(namespace) as client:
        publisher = client.create_publisher(Empty, "heartbeat", 1)
        client.create_timer(0.5, lambda: publisher.publish(Empty()))
        client.session.spin()


@app.command()
def commission(
    share: Annotated[float, Option(min=0.02, max=0.25, help="Of each thruster's limit.")] = 0.2,
    namespace: Namespace = "",
    as_json: Json = False,
) -> None:
    """Pulse each thruster of a disarmed vehicle in the water, and check its order and sign."""
    from auv_bringup.tools import commissioning
    from auv_runtime.client import connect

    with connect(namespace) as client:
        verdicts = commissioning.commission(client, share)
    show(verdicts, "\n".join(f"thruster {index}: {each}" for index, each in enumerate(verdicts)), as_json)
    raise typer.Exit(any(each != "ok" for each in verdicts))


def parse_value(text: str, present: Any) -> Any:
    """What a user typed, as a value for a parameter that now holds `present`."""
    if isinstance(present, str):
        return text
    try:
        value = yaml.safe_load(text)
    except yaml.YAMLError:
        return text
    if isinstance(present, list) and not isinstance(value, list):
        return [] if value is None else [value]
    return text if value is None else value
