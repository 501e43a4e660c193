"""Commands that move the vehicle of a running stack."""

import math
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from auv_bringup.commands.options import Heading, HeadingOption, Namespace, note
from auv_core.errors import InputError

app = typer.Typer()

Metres = Annotated[float, Option(metavar="M", help="Negative for the other way.")]


@app.command()
def send(
    mission: Path,
    wait: Annotated[bool, Option(help="Stay until it ends. Ctrl-C then cancels it.")] = False,
    heading: HeadingOption = Heading.track,
    namespace: Namespace = "",
) -> None:
    """Send a mission to the running stack, replacing any other."""
    from auv_bringup.tools.sending import see_through
    from auv_core.missions import load_mission
    from auv_runtime.client import connect

    plan = load_mission(mission)
    with connect(namespace) as client:
        plan = client.place(mission, plan)
        for item in plan.ignored:
            note(f"not flown: {item}")
        task = client.follow(plan.with_free_heading() if heading is Heading.free else plan)
        is_complete = see_through(task, str(mission), wait, note)
        print(f"{'Reached all' if is_complete else 'Flying'} {len(plan.waypoints)} waypoints.")


@app.command()
def move(
    forward: Metres = 0.0,
    left: Metres = 0.0,
    up: Metres = 0.0,
    turn: Annotated[float, Option(metavar="DEG", help="Anticlockwise, the shorter way round.")] = 0.0,
    speed: Annotated[float, Option(metavar="M_PER_S", help="The cruise speed if left out.")] = 0.0,
    namespace: Namespace = "",
) -> None:
    """Move from the present pose, replacing any mission, and wait until it is there. Ctrl-C cancels it."""
    from auv_bringup.tools.sending import see_through
    from auv_runtime.client import connect

    if not any((forward, left, up, turn)):
        raise InputError("give --forward, --left, --up or --turn")
    with connect(namespace) as client:
        task = client.move_by(forward, left, up, math.radians(turn), speed)
        see_through(task, "move", wait=True, note=lambda _: None)
        print("Arrived.")


@app.command()
def jog(
    speed: Annotated[float, Option(metavar="M_PER_S", min=0.01, max=5)] = 0.2,
    turn_rate: Annotated[float, Option(metavar="DEG_PER_S", min=1, max=360)] = 20.0,
    namespace: Namespace = "",
) -> None:
    """Drive the vehicle from the keyboard. It pauses any mission, and moves only while a key is held."""
    from auv_bringup.tools import jogging
    from auv_runtime.client import connect

    with connect(namespace) as client, jogging.keyboard(client) as keys:
        note(jogging.KEYS)
        jogging.jog(client, keys, speed, math.radians(turn_rate))
