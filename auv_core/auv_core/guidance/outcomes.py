"""What the mission executor is told, and what it tells of a mission."""

from enum import Enum, IntEnum, auto
from typing import NamedTuple, Protocol

from auv_core.errors import InputError
from auv_core.faults import Fault


class MissionOutcome(IntEnum):
    """The error codes of the FollowWaypoints action."""

    NONE = 0  # completed
    INVALID = 1
    OUT_OF_BOUNDS = 2
    NOT_ARMED = 3
    CANCELED = 4
    REPLACED = 5
    DISARMED = 6
    ODOMETRY_LOST = 7
    ABORTED = 8
    LEFT_BOUNDS = 9
    GAVE_UP = 10


class GapCause(Enum):
    """Why the mission server has gone without a pose."""

    ODOMETRY_LOST = auto()
    BUSY = auto()  # with a goal that it was sent; the vehicle has stayed under control, and its mission goes on
    FROZEN = auto()


class MissionResult(NamedTuple):
    outcome: MissionOutcome
    reason: str
    reached: int = 0
    fault: Fault = Fault.NONE  # that ended it

    @property
    def succeeded(self) -> bool:
        return self.outcome is MissionOutcome.NONE


class MissionProgress(NamedTuple):
    reached: int
    total: int
    distance: float  # m to the next waypoint
    remaining: float  # m along the rest of the route
    paused: bool


class MissionRefused(InputError):
    def __init__(self, outcome: MissionOutcome, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


class MissionListener(Protocol):
    def on_waypoint_reached(self, reached: int, total: int) -> None: ...

    def on_mission_end(self, result: MissionResult) -> None: ...

    def on_problem(self, text: str) -> None:
        """Something that the operator should be told of."""
