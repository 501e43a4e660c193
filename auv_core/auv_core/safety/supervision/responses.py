"""The state that faults act on: armed or not, the response in force, and which controller flies."""

from collections.abc import Callable

from auv_core.faults import Fault, FaultReport, Response
from auv_core.safety.supervision.arbiter import Arbiter
from auv_core.safety.supervision.parameters import SupervisorParameters
from auv_core.safety.supervision.thrust import Pulse

_SEVERITY = (None, Response.HOLD, Response.SURFACE)

Log = Callable[[FaultReport], object]


class Responder:
    """Gives each fault its response. `log` gets each as it happens."""

    def __init__(self, parameters: SupervisorParameters, actuator_count: int, log: Log) -> None:
        self.parameters = parameters
        self.arbiter = Arbiter(parameters.controllers, parameters.controller, actuator_count)
        self.armed = False
        self.emergency_stop = False
        self.response: Response | None = None  # HOLD or SURFACE, which replaces the mission until the next arming
        self.response_code = Fault.NONE  # what led to that, or to disarming
        self.ongoing: dict[Fault, FaultReport] = {}  # the faults that are known to last; each outage is one event
        self.fallbacks = 0
        self.fault_count = 0
        self.last_fault = FaultReport(Fault.NONE, "")
        self._pulse: Pulse | None = None
        self._lender = ""  # the controller that gets the mission back after a leg that it cannot fly
        self._log = log

    @property
    def driving(self) -> bool:
        return self.armed or self._pulse is not None

    @property
    def surfacing(self) -> bool:
        return self.response is Response.SURFACE

    @property
    def mission_controller(self) -> str:
        return self._lender or self.arbiter.active

    def disarm(self) -> None:
        if self.armed:
            self.response_code = Fault.NONE
        self.armed = False
        self.response = None
        self._pulse = None
        self._lender = ""
        self.ongoing.pop(Fault.NO_CONTROLLER, None)
        self.ongoing.pop(Fault.SURFACING_FAILED, None)

    def raise_fault(self, fault: FaultReport) -> bool:
        """Give `fault` the response that the table, or a parameter, names for it. Returns whether it was news."""
        response = self.parameters.response_to(fault.code)
        count = self.fault_count
        if response is Response.HAND_OVER:
            self._hand_over(fault)
        elif response in (Response.HOLD, Response.SURFACE):
            self._end_mission(fault, response)
        elif response is Response.LATCH_STOP or (response is Response.DISARM and self.driving):
            self.emergency_stop |= response is Response.LATCH_STOP
            self._disarm_for(fault)
        elif response is not Response.DISARM:
            self._record(fault.code, fault.text)
        return self.fault_count > count

    def report(self, fault: FaultReport) -> None:
        """Raise a fault that has just happened. It is an event even if its response is already in force."""
        if not self.raise_fault(fault):
            self._record(fault.code, fault.text)

    def track(self, code: Fault, fault: FaultReport | None) -> None:
        """Keep `ongoing` up to date with a fault that lasts, and report it when it begins. None ends it."""
        if fault is None:
            self.ongoing.pop(code, None)
            return
        has_begun = code not in self.ongoing
        self.ongoing[code] = fault
        if has_begun:
            self.report(fault)

    def is_ongoing(self, response: Response) -> bool:
        return any(self.parameters.response_to(code) is response for code in self.ongoing)

    def _record(self, code: Fault, text: str) -> None:
        self.last_fault = FaultReport(code, text)
        self.fault_count += 1
        self._log(self.last_fault)

    def _disarm_for(self, fault: FaultReport) -> None:
        self.disarm()
        self.response_code = fault.code
        self._record(fault.code, f"disarmed: {fault}")

    def _end_mission(self, fault: FaultReport, response: Response) -> None:
        if self.armed and _SEVERITY.index(response) > _SEVERITY.index(self.response):
            self.response = response
            self.response_code = fault.code
            self._record(fault.code, f"{fault}: {response.value}")
            if self.surfacing and (pilot := self.arbiter.best_for_surfacing()):
                self.arbiter.select(pilot, blend=False)

    def on_mission_leg(self, is_way_up: bool, asks_for_heading: bool) -> None:
        """The controller that can surface flies a leg that the chosen one cannot. That is no fallback."""
        arbiter = self.arbiter
        if not self.armed or self.surfacing:
            return
        if is_way_up or (asks_for_heading and arbiter.candidates[self.mission_controller].position_only):
            pilot = arbiter.best_for_surfacing()
            if pilot and pilot != arbiter.active and arbiter.healthy and arbiter.candidates[pilot].is_fit:
                self._lender = arbiter.active
                arbiter.select(pilot, blend=True)
        elif self._lender and arbiter.candidates[self._lender].is_fit:
            arbiter.select(self._lender, blend=True)
            self._lender = ""

    # The escalation: the other controller, then the way up.

    def check_controller(self) -> None:
        """Respond to what the flying controller reports."""
        if not self.armed:
            return
        active = self.arbiter.candidates[self.arbiter.active]
        if fault := active.named_fault():
            self._hand_over(fault)
        elif self.surfacing:
            self.arbiter.select(self.arbiter.best_for_surfacing() or active.name, blend=False)
        elif (fault := active.named_behaviour_fault()) and not self.is_ongoing(Response.ZERO_THRUST):
            active.has_flown_badly = True
            self.raise_fault(fault)
        if self.arbiter.healthy:
            self.track(Fault.NO_CONTROLLER, None)

    def _hand_over(self, fault: FaultReport) -> None:
        arbiter = self.arbiter
        if heir := arbiter.best_for_surfacing() if self.surfacing else arbiter.fit_fallback():
            arbiter.select(heir, blend=False)
            self.fallbacks += 1
            self._record(fault.code, f"{fault}; {heir} took over")
        elif arbiter.healthy or arbiter.has_healthy_fallback():
            self._end_mission(FaultReport(fault.code, f"{fault}; no other controller is fit"), Response.SURFACE)
        else:
            self.track(Fault.NO_CONTROLLER, FaultReport(Fault.NO_CONTROLLER, f"no healthy controller: {fault}"))
