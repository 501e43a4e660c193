"""Options and output that several commands share."""

import json
from enum import Enum
from typing import Annotated, Any

import typer
from typer import Option

from auv_core.controller_table import SELECTABLE_NAMES

DEFAULT_VEHICLE = "rexrov2"
_SIGNIFICANT_FIGURES = 4  # of results that are printed for people


class Sim(str, Enum):
    builtin = "builtin"
    gazebo = "gazebo"


class Heading(str, Enum):
    track = "track"
    free = "free"


VehicleName = Annotated[str, Option("--vehicle", help="rexrov2, bluerov2-heavy, port-vessel or a file.")]
ControllerName = Annotated[
    str, Option("--controller", help=f"{', '.join(SELECTABLE_NAMES)}, a shipped variant of sac or an .onnx file.")
]
HeadingOption = Annotated[
    Heading, Option("--heading", help="Where none is given: face along the track, or as suits the controller.")
]
Plant = Annotated[str, Option(help="Simulate this vehicle instead, without telling the controllers.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="The same seed gives the same random numbers.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value.")]
Ray = Annotated[
    str, Option(metavar="[ADDRESS]", help="Spread the work over the Ray cluster at HOST:PORT, or over a local one.")
]
Namespace = Annotated[str, Option(help="The vehicle's ROS namespace.", envvar="AUV_NAMESPACE")]
Network = Annotated[bool, Option("--network", help="Let a simulation be seen beyond this machine.")]
DatumOption = Annotated[
    tuple[float, float] | None, Option("--datum", metavar="LAT LON", help="The origin of a geographic mission.")
]


def ros_arguments(context: typer.Context) -> list[str]:
    """Everything from `--ros-args` on."""
    return list(context.obj or [])


def show(data: Any, text: str, as_json: bool) -> None:
    """Print a command's result."""
    print(json.dumps(data, allow_nan=False) if as_json else text)


def show_tree(result: dict[str, Any], as_json: bool) -> None:
    """Print nested results: as JSON in full, or for people as YAML with the numbers rounded."""
    import yaml

    rounded = json.loads(
        json.dumps(result), parse_float=lambda number: float(f"{float(number):.{_SIGNIFICANT_FIGURES}g}")
    )
    text = yaml.safe_dump(rounded, sort_keys=False, default_flow_style=None, width=110)
    show(result, text.rstrip(), as_json)


def note(text: str) -> None:
    """Print a remark to stderr, so that stdout holds only the result."""
    typer.echo(text, err=True)
