"""The PID laws as lifecycle nodes."""

import math
from typing import Any

import numpy as np

from auv_core.controller import Controller
from auv_core.safety.flight.limits import PATIENT
from auv_core.surface.stop import Stop
from auv_core.surface.vessel import require_vessel
from auv_core.vehicle.underwater import AXES, require_underwater
from auv_pid_baseline.paper_pid import PaperPid
from auv_pid_baseline.pid import Gains, Pid
from auv_runtime.controller_node import ControllerNode, ControllerSettings


class PidSettings(Gains, ControllerSettings):
    pass


class PidController(ControllerNode[PidSettings]):
    fallback = "sac"
    terms = ("proportional", "integral", "derivative", "feed_forward")
    monitor_limits = PATIENT
    supports_depth_only = True
    tuning_parameters = ControllerNode.tuning_parameters | frozenset(Gains.model_fields)

    def __init__(self, **options: Any) -> None:
        super().__init__("pid", PidSettings, **options)

    def make_law(self, settings: PidSettings) -> Controller:
        self._pid = Pid(require_underwater(self.vehicle), gains=settings)
        return self._pid

    def retune(self) -> None:
        self._pid.tune(self.settings, self.status.disabled_thrusters, self.status.thrust_limit)

    def describe(self) -> str:
        return "line-of-sight PID"

    def extra_diagnostics(self) -> dict[str, Any]:
        allocator = self._pid.allocator()
        shortfall = allocator.shortfall(self._pid.wrench, self.loop.thrust)[0]
        lacking = ", ".join(AXES[axis] for axis in allocator.uncontrolled_axes)
        return {"shortfall": np.round(shortfall, 1).tolist(), "uncontrolled_axes": lacking}


class PaperPidController(ControllerNode[ControllerSettings]):
    fallback = "pid"
    monitor_limits = PATIENT._replace(reversals=math.inf)  # it chatters by design

    def __init__(self, **options: Any) -> None:
        super().__init__("paper_pid", ControllerSettings, **options)

    def make_law(self, settings: ControllerSettings) -> Controller:
        return PaperPid(require_underwater(self.vehicle))

    def describe(self) -> str:
        return "the PID of Sola et al. 2022"


class StopController(ControllerNode[ControllerSettings]):
    """A vessel's fallback."""

    supports_depth_only = True

    def __init__(self, **options: Any) -> None:
        super().__init__("stop", ControllerSettings, **options)

    def make_law(self, settings: ControllerSettings) -> Controller:
        return Stop(require_vessel(self.vehicle))

    def describe(self) -> str:
        return "brings the vessel to rest"
