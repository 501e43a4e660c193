"""The other nodes, as the supervisor hears them: which are missing, and which have a double."""

from collections import defaultdict
from typing import TypeVar

from auv_core.estimation.timing import RESUME_WINDOW
from auv_core.faults import Fault, FaultReport
from auv_core.safety.supervision.instances import InstanceChoice
from auv_core.safety.supervision.parameters import SupervisorParameters

SUPERVISOR = "supervisor"
DRIVER = "thruster_driver"
MISSION_SERVER = "mission"
ODOMETRY_SOURCE = "source of odometry"

_CONTROLLER_SILENCE = 3.0  # s; three of its diagnostics, which it sends even while it is deactivated
_MISSION_SILENCE = 6.0  # s; longer, as taking in a huge mission keeps it busy for some seconds
_OPTIONAL = ("recorder", "simulator", "viewer", "thrust_cutoff")  # a stack is whole without them

DRIVER_NOT_RUNNING = FaultReport(Fault.DRIVER_NOT_RUNNING, "the thruster driver is not running")

_Key = TypeVar("_Key")


def controller_node(role: str) -> str:
    return f"{role}_controller"


class Peers:
    """Its time passes only through `advance`, so that the caller can leave out the time for which it was held up."""

    def __init__(self, parameters: SupervisorParameters) -> None:
        controllers = dict.fromkeys(map(controller_node, parameters.controllers), _CONTROLLER_SILENCE)
        self._expected = [MISSION_SERVER, *controllers, *([DRIVER] if parameters.require_driver else [])]
        optional = dict.fromkeys(_OPTIONAL, _CONTROLLER_SILENCE)
        self._timeouts = controllers | optional | {MISSION_SERVER: _MISSION_SILENCE, DRIVER: RESUME_WINDOW}
        self._silences: dict[str, float] = {}  # s, for those that are present
        self._choices: defaultdict[str, InstanceChoice] = defaultdict(InstanceChoice)
        self._doubles: dict[str, float] = {}  # when each was last heard
        self._now = 0.0
        self._driving_rivals: dict[int, float] = {}  # other supervisors, by instance; when each was last heard

    @property
    def present(self) -> list[str]:
        return sorted(self._silences)

    @property
    def missing(self) -> list[str]:
        """Those that have fallen silent, and those that were never heard."""
        return [name for name in self._expected if name not in self._silences]

    @property
    def duplicate(self) -> FaultReport | None:
        if not self._doubles:
            return None
        names = " and a second ".join(sorted(self._doubles))
        return FaultReport(Fault.DUPLICATE_STACK, f"a second {names} can be heard under the same name")

    @property
    def rival_is_driving(self) -> bool:
        return bool(self._driving_rivals)

    def hear(self, node: str) -> None:
        if node in self._timeouts:
            self._silences[node] = 0.0

    def accepts(self, node: str, instance: int) -> bool:
        """Whether that start of the node is the one to heed. Another takes its place only once it is silent."""
        choice = self._choices[node]
        if not choice.accepts(instance, self._now):
            return False
        if choice.has_double:
            self.hear_double(node)
        self.hear(node)
        return True

    def hear_double(self, name: str) -> None:
        self._doubles[name] = self._now

    def hear_rival(self, instance: int, is_driving: bool) -> None:
        self.hear_double(SUPERVISOR)
        if is_driving:
            self._driving_rivals[instance] = self._now
        else:
            self._driving_rivals.pop(instance, None)

    def advance(self, seconds: float) -> list[str]:
        """Returns the nodes that went missing in that time."""
        self._now += seconds
        self._doubles = self._still_heard(self._doubles)
        self._driving_rivals = self._still_heard(self._driving_rivals)
        silences = {name: silence + seconds for name, silence in self._silences.items()}
        self._silences = {name: silence for name, silence in silences.items() if silence <= self._timeouts[name]}
        return [name for name in self.missing if name in silences]

    def _still_heard(self, heard_at: dict[_Key, float]) -> dict[_Key, float]:
        return {key: at for key, at in heard_at.items() if self._now - at <= RESUME_WINDOW}
