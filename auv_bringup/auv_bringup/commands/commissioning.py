"""The command that checks a running vehicle's wiring."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from auv_bringup.commands.options import Json, Namespace, note, show
from auv_core.errors import InputError

app = typer.Typer()


@app.command()
def commission(
    share: Annotated[float, Option(min=0.02, max=0.25, help="Of each thruster's limit.")] = 0.2,
    write: Annotated[bool, Option("--write", help="Put the channels and inverts found into the vehicle file.")] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="With --write: into a new copy of it.")] = None,
    namespace: Namespace = "",
    as_json: Json = False,
) -> None:
    """Pulse each thruster of a disarmed vehicle in the water, and find its channel and sign."""
    from auv_bringup.tools import commissioning
    from auv_bringup.tools.commissioning.findings import true_wiring
    from auv_bringup.tools.commissioning.vehicle_file import choose_target, write_wiring
    from auv_runtime.client import connect

    if out and not write:
        raise InputError("--out goes with --write")
    with connect(namespace) as client:
        vehicle = client.read_parameters("supervisor")["vehicle"]
        target = choose_target(vehicle, out) if write else None
        findings = commissioning.commission(client, share)
    text = "\n".join(f"thruster {finding.thruster}: {finding.verdict}" for finding in findings)
    show([finding.verdict for finding in findings], text, as_json)
    if all(finding.passed for finding in findings):
        return

    note("It will not arm until a commissioning passes, unless you overrule that: auv arm --overrule-commissioning")
    wiring = true_wiring(findings)
    if wiring == tuple(finding.connection for finding in findings):
        note("No change of the vehicle file would put this right.")
    elif target:
        write_wiring(vehicle, wiring, target)
        note(f"Wrote the wiring to {target}. Restart the stack with that file, and commission again.")
    else:
        note("Make those changes to the vehicle file, or let --write make them. Then restart, and commission again.")
    raise typer.Exit(1)
