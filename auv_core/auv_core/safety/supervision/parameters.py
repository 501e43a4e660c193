"""The parameters of the supervisor's logic."""

from typing import Literal

from auv_core.errors import InputError
from auv_core.faults import RESPONSES, Fault, Response
from auv_core.safety.navigation.covariance_monitor import CovarianceLimits
from auv_core.settings import setting
from auv_core.vehicle.base import VehicleBase

ChosenResponse = Literal["hold", "surface", "disarm"]  # the values of `Response` that an operator may choose


class SupervisorParameters(CovarianceLimits):
    controllers: list[str] = setting(
        ["pid", "sac"], "The controllers to supervise; NAME is the node NAME_controller.", live=False, min_length=1
    )
    controller: str = setting("pid", "The controller to fly. Setting it again selects it again after a takeover.")
    odometry_timeout: float = setting(0.4, "Silence or added lag of odometry that zeroes thrust.", "s", ge=0.05, le=2)
    controller_timeout: float = setting(0.2, "How long a controller may take to answer.", "s", ge=0.02, le=2)
    thrust_limit: float = setting(1.0, "The fraction of each thruster's limit that may be used.", gt=0, le=1)
    disabled_thrusters: list[int] = setting([], "Thrusters that are kept at zero, counting from 0.")
    surface_z: float = setting(0.0, "The surface's z in the odometry frame.", "m", ge=-12000, le=12000)
    navigation_timeout: float = setting(
        10.0, "Time without navigation, attitude or odometry that leads to on_navigation_timeout.", "s", gt=0
    )
    dive_timeout: float = setting(0.0, "Time from arming to on_dive_timeout; 0 for none.", "s", ge=0)
    heartbeat_timeout: float = setting(5.0, "Silence of a heartbeat, once heard, that counts as its loss.", "s", gt=0)
    on_abort: ChosenResponse = setting(RESPONSES[Fault.ABORT].value, "The response to true on the abort topic.")
    on_dive_timeout: ChosenResponse = setting(RESPONSES[Fault.DIVE_TIMEOUT].value, "The response to the dive timeout.")
    on_heartbeat_loss: ChosenResponse = setting(
        RESPONSES[Fault.HEARTBEAT_LOST].value, "The response to a lost heartbeat."
    )
    on_navigation_timeout: ChosenResponse = setting(
        RESPONSES[Fault.NAVIGATION_TIMEOUT].value, "The response to the navigation timeout."
    )
    on_controller_loss: ChosenResponse = setting(
        RESPONSES[Fault.NO_CONTROLLER_TIMEOUT].value,
        "The response to 2 s with no healthy controller, or to a restart of the only one.",
    )
    require_driver: bool = setting(True, "Refuse to arm until the thruster driver is heard.", live=False)

    def response_to(self, fault: Fault) -> Response:
        """The operator's choice where there is one, and otherwise the table's."""
        chosen = {
            Fault.ABORT: self.on_abort,
            Fault.DIVE_TIMEOUT: self.on_dive_timeout,
            Fault.HEARTBEAT_LOST: self.on_heartbeat_loss,
            Fault.NAVIGATION_TIMEOUT: self.on_navigation_timeout,
            Fault.NO_CONTROLLER_TIMEOUT: self.on_controller_loss,
            Fault.RESTART_WITHOUT_FALLBACK: self.on_controller_loss,
        }
        return Response(chosen[fault]) if fault in chosen else RESPONSES[fault]

    def check(self, vehicle: VehicleBase) -> None:
        """Refuse values that contradict each other or the vehicle."""
        count = vehicle.actuator_count
        if self.controller not in self.controllers:
            raise InputError(f"controller: '{self.controller}' is not one of {', '.join(self.controllers)}")
        if any(not 0 <= index < count for index in self.disabled_thrusters):
            raise InputError(f"disabled_thrusters: {vehicle.name} has thrusters 0 to {count - 1}")
        if len(set(self.disabled_thrusters)) == count:
            raise InputError("disabled_thrusters: that is all of them; disarm instead")
