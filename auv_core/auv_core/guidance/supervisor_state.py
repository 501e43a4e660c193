"""What guidance needs to know of the supervisor."""

from typing import NamedTuple

from auv_core.faults import Fault, Response


class SupervisorState(NamedTuple):
    armed: bool = False
    arming: int = 0  # new for each arming; a reference made under another is not followed
    response: Response | None = None  # HOLD or SURFACE, in place of the mission
    navigation_lost: bool = False
    surface_z: float = 0.0
    depth_lost: bool = False
    cause: Fault = Fault.NONE  # of the response, or of disarming
    lacks_thrusters: bool = False  # one has failed, or is disabled

    @property
    def position_lost(self) -> bool:
        return self.navigation_lost or self.depth_lost

    @property
    def allows_way_up(self) -> bool:
        """Whether a mission's own way up may go on."""
        return self.armed and self.response is None and not self.depth_lost

    @property
    def allows_mission(self) -> bool:
        return self.armed and self.response is None and not self.position_lost
