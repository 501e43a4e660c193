"""Commands for a stack that is running."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
import yaml
from typer import Argument, Option

from auv_bringup.commands.options import Json, Namespace, note, show
from auv_core.errors import InputError

if TYPE_CHECKING:
    from auv_runtime.client import Client

app = typer.Typer()

NodeName = Annotated[str, Argument(help="Such as supervisor, mission, pid, sac or simulator.")]

_HEARTBEAT_PERIOD = 0.5  # s; by default the supervisor waits 5 s, so several in a row may be lost


def _connect(namespace: str) -> AbstractContextManager["Client"]:
    from auv_runtime.client import connect

    return connect(namespace)


@app.command()
def arm(
    overrule_commissioning: Annotated[
        bool, Option("--overrule-commissioning", help="Forget that the last commissioning failed.")
    ] = False,
    namespace: Namespace = "",
) -> None:
    """Arm, and hold the present position."""
    with _connect(namespace) as client:
        if overrule_commissioning:
            client.report_commissioning(True)
        print(client.arm())


@app.command()
def disarm(namespace: Namespace = "") -> None:
    """Zero the thrust and end the mission."""
    with _connect(namespace) as client:
        print(client.disarm())


@app.command()
def stop(namespace: Namespace = "") -> None:
    """Emergency stop: zero thrust, latched until 'release'."""
    with _connect(namespace) as client:
        reply = client.emergency_stop()
        client.wait_for_stored_stop()
        print(reply)


@app.command()
def surface(namespace: Namespace = "") -> None:
    """End the mission, go straight up and float."""
    with _connect(namespace) as client:
        print(client.surface())


@app.command()
def release(namespace: Namespace = "") -> None:
    """Release the emergency stop. The vehicle stays disarmed."""
    with _connect(namespace) as client:
        print(client.reset_emergency_stop())


@app.command()
def pause(namespace: Namespace = "") -> None:
    """Hold position, keeping the mission."""
    with _connect(namespace) as client:
        print(client.pause())


@app.command()
def resume(namespace: Namespace = "") -> None:
    """Go on with a paused mission."""
    with _connect(namespace) as client:
        print(client.resume())


@app.command()
def cancel(namespace: Namespace = "") -> None:
    """End the mission and hold position."""
    with _connect(namespace) as client:
        print(client.cancel())


@app.command()
def status(
    node: Annotated[str, Option(help="Only ask whether this node is alive, as a health check.")] = "",
    namespace: Namespace = "",
    as_json: Json = False,
) -> None:
    """Show the supervisor's state and each node's diagnostics. It fails if a node is missing."""
    from auv_bringup.stack.nodes import full_name
    from auv_bringup.tools.roll_call import call_the_roll
    from auv_bringup.tools.status import report_nodes, report_stack, wait_for_node

    node = full_name(node)
    with _connect(namespace) as client:
        if node:
            wait_for_node(client, node)
            show(*report_nodes({node: client.diagnostics[node]}), as_json)
            return
        unanswered = call_the_roll(client)
        data, text = report_stack(client.status, client.diagnostics, unanswered)
    show(data, text, as_json)
    if unanswered or data["missing_nodes"]:
        raise typer.Exit(1)


@app.command("get")
def get_parameters(
    node: NodeName,
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="All of them if left out.")] = None,
    namespace: Namespace = "",
    as_json: Json = False,
) -> None:
    """Show the parameters of a running node."""
    from auv_bringup.stack.nodes import full_name

    node = full_name(node)
    with _connect(namespace) as client:
        values = client.read_parameters(node, names or ())
    show(values, "\n".join(f"{name}: {value}" for name, value in values.items()), as_json)


@app.command("set", context_settings={"ignore_unknown_options": True})
def set_parameters(
    node: NodeName,
    changes: Annotated[
        list[str], Argument(metavar="NAME VALUE...", help="Several are applied together, or not at all.")
    ],
    namespace: Namespace = "",
) -> None:
    """Change a parameter of a running node."""
    from auv_bringup.stack.nodes import full_name
    from auv_bringup.tools import tuning

    names, values = changes[::2], changes[1::2]
    if len(names) != len(values):
        raise InputError("give a VALUE for each NAME; put quotes around a list, as in '[1, 0, 0]'")
    with _connect(namespace) as client:
        lines = tuning.set_parameters(client, full_name(node), zip(names, values, strict=True))
    print("\n".join(lines))


@app.command()
def save(file: Annotated[Path, Argument(help="A new parameter file.")], namespace: Namespace = "") -> None:
    """Save the running nodes' tuning as a ROS parameter file: what differs from the defaults."""
    from auv_bringup.tools.tuning import read_tuning

    with _connect(namespace) as client:
        tuning = read_tuning(client)
    with file.open("x") as stream:
        yaml.safe_dump(tuning, stream, default_flow_style=None)
    count = sum(len(node["ros__parameters"]) for node in tuning.values())
    print(f"Saved {count} parameters that differ from the defaults. Start with: --ros-args --params-file {file}")


@app.command()
def heartbeat(namespace: Namespace = "") -> None:
    """Send the operator's heartbeat until stopped. Once heard, its loss makes the vehicle respond."""
    from std_msgs.msg import Empty

    with _connect(namespace) as client:
        publisher = client.create_publisher(Empty, "heartbeat", 1)
        client.wait(publisher.get_subscription_count, "the supervisor")
        note("Sending the heartbeat; Ctrl-C stops it.")
        client.create_timer(_HEARTBEAT_PERIOD, lambda: publisher.publish(Empty()))
        client.session.spin()
