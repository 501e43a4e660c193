"""What guidance needs to know of the supervisor."""

from typing import NamedTuple

from auv_core.faults import Response


class SupervisorState(NamedTuple):
    armed: bool = False
    arming: int = 0  # new for each arming; a reference made under another is not followed
    response: Response | None = None  # HOLD or SURFACE, in place of the mission
    navigation_lost: bool = False
    surface_z: float = 0.0

    @property
    def allows_mission(self) -> bool:
        return self.armed and self.response is None and not self.navigation_lost
