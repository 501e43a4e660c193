"""The conditions that port episodes are drawn from."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from auv_core.io import files
from auv_sim.protocol import Span, within

SHIPPED = Path(__file__).parent / "protocols"

# Every port has room for this many of each, so that a batch of ports is one array.
MAX_QUAYS = 8
MAX_OBSTACLES = 12
MAX_SHIPS = 8


class PortProtocol(files.StrictModel):
    """A pair is a range: uniform, or uniform in the logarithm for the mass and the turn rate."""

    duration: float = Field(200.0, gt=0, le=7200)  # of an episode, s
    goal_radius: float = Field(10.0, gt=0, le=100)  # m
    side: Annotated[Span, within(250, 2000)] = (300, 450)  # of the basin, m
    quays: Annotated[Span, within(0, MAX_QUAYS)] = (3, 6)  # as many of each as find room
    obstacles: Annotated[Span, within(0, MAX_OBSTACLES)] = (4, 8)
    ships: Annotated[Span, within(0, MAX_SHIPS)] = (2, 4)
    ship_speed: Annotated[Span, within(0, 10)] = (1, 2.5)  # at the fastest part of its loop, m/s

    mass: Annotated[Span, within(1, 1e9)] | None = None  # kg; the vessel's if left out
    turn_rate: Annotated[Span, within(0.01, 1e5)] | None = None  # mrad/s^2 at full rudder; likewise
    drag: Annotated[Span, within(0, 1e7)] = (0, 0)  # N at 1 m/s, rising with the square of the speed

    def changed(self, **changes: Any) -> "PortProtocol":
        """A copy with those keys changed, checked as a file is."""
        return files.validate(PortProtocol, self.model_dump() | changes)


def load_port_protocol(name: str | Path) -> PortProtocol:
    """A shipped protocol by name, or a protocol file."""
    return files.load_named(PortProtocol, name, SHIPPED)
