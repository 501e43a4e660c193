"""Follows one vehicle through a dive, for the way up and the ceiling."""

from auv_core import frames
from auv_core.arrays import Array
from auv_core.guidance.reference import Leg
from auv_core.guidance.supervisor_state import SupervisorState
from auv_core.guidance.surfacing.ceiling import Ceiling
from auv_core.guidance.surfacing.lift import Lift
from auv_core.guidance.surfacing.stall import is_near_surface
from auv_core.guidance.surfacing.way_up import WayUp
from auv_core.state import ATTITUDE, POSITION
from auv_core.vehicle.underwater import Vehicle

_MAX_STEP = 0.5  # s; thrust is off during a longer gap in odometry, so that is not time spent trying to rise


class SurfaceGuidance:
    """For each odometry call `observe`, and then `way_up` or `under_ceiling`."""

    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle = vehicle
        self._lift = Lift(vehicle)
        self._ceiling = Ceiling(vehicle, self._lift)
        self._way_up: WayUp | None = None
        self._supervisor = SupervisorState()
        self._position = frames.ZERO
        self._yaw = 0.0
        self._stamp: float | None = None
        self._dt = 0.0
        self._last_good_depth = vehicle.max_depth  # the worst case, for a controller that never saw a good one

    def observe(self, stamp: float, estimate: list[float], applied: Array | None, supervisor: SupervisorState) -> None:
        self._dt = 0.0 if self._stamp is None else min(max(stamp - self._stamp, 0.0), _MAX_STEP)
        self._stamp = stamp
        self._position = frames.vec_at(estimate, POSITION)
        attitude = frames.quat_at(estimate, ATTITUDE)
        self._yaw = frames.yaw_of(attitude)
        if applied is not None:
            self._lift.update(attitude, applied, self._dt)
        if supervisor.armed and not supervisor.depth_lost:
            self._last_good_depth = supervisor.surface_z - self._position[2]
        if supervisor.arming != self._supervisor.arming or not supervisor.armed:
            self._way_up = None
            self._ceiling.reset()
        self._supervisor = supervisor

    @property
    def may_be_surfaced(self) -> bool:
        """On the way up the reading is not trusted to say."""
        is_near = is_near_surface(self._vehicle, self._position[2], self._supervisor.surface_z)
        return is_near or self._way_up is not None

    def way_up(self) -> Leg:
        if self._way_up is None:
            self._way_up = WayUp(self._vehicle, self._lift, self._yaw)
            self._ceiling.reset()
        if self._supervisor.depth_lost:
            return self._way_up.blind_leg(self._position, self._last_good_depth, self._dt)
        return self._way_up.leg(self._position, self._yaw, self._supervisor.surface_z, self._dt)

    def under_ceiling(self, leg: Leg) -> Leg:
        self._way_up = None
        return self._ceiling.apply(leg, self._position, self._supervisor.surface_z, self._dt)
