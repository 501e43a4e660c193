"""The command that checks a running vehicle's wiring."""

from typing import Annotated

import typer
from typer import Option

from auv_bringup.commands.options import Json, Namespace, show

app = typer.Typer()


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
    show(verdicts, "\n".join(f"thruster {index}: {verdict}" for index, verdict in enumerate(verdicts)), as_json)
    if any(verdict != commissioning.OK for verdict in verdicts):
        raise typer.Exit(1)
