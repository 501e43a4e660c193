"""The parameters of the mission executor."""

from typing import Literal

import numpy as np

from auv_core.errors import InputError
from auv_core.guidance.geofence import Geofence, area_of
from auv_core.guidance.route import MAX_RADIUS, MAX_SPEED, RouteSettings
from auv_core.guidance.supervisor_state import SupervisorState
from auv_core.settings import Settings, setting
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import AXES, Vehicle

_LEVEL_AXES = [AXES.index(axis) for axis in ("surge", "sway", "yaw")]
_RANK_TOLERANCE = 0.02  # N or N m for each N of thrust; a direction that is weaker than this is of no use


class MissionParameters(Settings):
    cruise_speed: float = setting(0.0, "Where a waypoint gives none; 0 for the vehicle's.", "m/s", ge=0, le=MAX_SPEED)
    max_speed: float = setting(MAX_SPEED, "Caps every waypoint's speed.", "m/s", gt=0, le=MAX_SPEED)
    waypoint_radius: float = setting(0.0, "Where a waypoint gives none; 0 for the vehicle's.", "m", ge=0, le=MAX_RADIUS)
    heading: Literal["track", "free"] = setting("track", "Where a waypoint gives none. Free saves a policy energy.")
    min_depth: float = setting(0.0, "Shallower goals but the surface are refused; 0 for floating depth.", "m", ge=0)
    max_depth: float = setting(0.0, "Deeper goals are refused; 0 for the vehicle's rating.", "m", ge=0)
    fence: list[float] = setting([], "A polygon to stay in, as x, y of each corner; empty for none.", "m")
    next_goal_fence: str = setting(
        "", "A mission file's own fence, as WKT. The next goal takes it, and empties this.", "m"
    )
    max_first_leg: float = setting(1000.0, "A first waypoint further away is taken for a mistake.", "m", gt=0)
    datum: list[float] = setting([], "Latitude and longitude of the odometry's origin, for geographic missions.", "deg")

    def check(self, vehicle: VehicleBase) -> None:
        """Refuse values that contradict each other or the vehicle."""
        if len(self.datum) not in (0, 2):
            raise InputError("datum: should be a latitude and a longitude")
        self.geofence(vehicle, surface_z=0.0)
        area_of(self.next_goal_fence)

    def geofence(self, vehicle: VehicleBase, surface_z: float) -> Geofence:
        return Geofence(vehicle, surface_z, self.min_depth, self.max_depth, self.fence)

    def route_settings(self, vehicle: VehicleBase, supervisor: SupervisorState) -> RouteSettings:
        return RouteSettings(
            cruise_speed=self.cruise_speed or vehicle.cruise_speed,
            max_speed=self.max_speed,
            radius=self.waypoint_radius or vehicle.waypoint_radius,
            surface_z=supervisor.surface_z if isinstance(vehicle, Vehicle) else None,
            free_heading=self.heading == "free",
            waits_for_heading=_can_turn_on_the_spot(vehicle, supervisor.lacks_thrusters),
        )


def _can_turn_on_the_spot(vehicle: VehicleBase, lacks_thrusters: bool) -> bool:
    if not isinstance(vehicle, Vehicle) or (lacks_thrusters and not vehicle.spare_thrusters.all()):
        return False
    return bool(np.linalg.matrix_rank(vehicle.allocation[_LEVEL_AXES], _RANK_TOLERANCE) == len(_LEVEL_AXES))
