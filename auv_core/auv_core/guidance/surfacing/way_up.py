"""The way up: rise wherever the current takes the vehicle, find the surface by stalling, and then float.

It needs no horizontal position, and no depth if that is lost. V and T are the vehicle's speed and time scales.
"""

import math

from auv_core.frames import Vec
from auv_core.guidance.line_of_sight import BRAKING
from auv_core.guidance.reference import Leg
from auv_core.guidance.surfacing.lift import Lift
from auv_core.guidance.surfacing.stall import APPROACH_SPEED, NEAR_SURFACE, MeanHeight, StallDetector
from auv_core.vehicle.underwater import Vehicle

_AIM_ABOVE = 5.0  # V T; so far ahead that guidance never brakes for the end of the leg
_MOVED = 3.0  # clearances; a floating vehicle that is this much higher or lower than it was left is not at the surface
_BOBBING_TIME = 1.0  # s over which the height is averaged, so that the surface is not placed by one bob

# A float's speed bounds its lift. So it starts low, and is raised each time that the vehicle sinks all the same.
_FIRST_FLOATING_SPEED = 0.125  # of the cruise speed
_FLOATING_SPEED_FACTOR = 3.0  # the second time then reaches the cruise speed

# A stall that the reading puts deeper than this may be a snag, ice or a down-current, so it tries again. Each wait is
# twice the last, which costs little energy if the reading is at fault.
_PLAUSIBLE_ERROR = 0.5  # m below where it should float
_FIRST_RETRY, _LONGEST_RETRY = 5.0, 60.0  # s
_CHECK_PERIOD = 120.0  # s between tries after a stall at the surface, in case the reading has drifted since

# With no depth it rises for a time that is sure to be enough, as the speed is then a guess too.
_BLIND_FACTOR = 2.0  # on the time that the last good depth needs
_BLIND_MARGIN = 15.0  # s; for the drift of the reading before it was declared lost


class WayUp:
    """One ascent. `lift` is kept up to date by the caller. It rises on the `heading` (rad) that it starts with."""

    def __init__(self, vehicle: Vehicle, lift: Lift, heading: float) -> None:
        self._vehicle = vehicle
        self._lift = lift
        self._heading = heading
        self._floating_speed = _FIRST_FLOATING_SPEED * vehicle.cruise_speed
        self._moved = _MOVED * lift.clearance  # m
        self._stall = StallDetector(vehicle)
        self._height = MeanHeight(_BOBBING_TIME, largest_bob=self._moved)
        self._stalled_z = -math.inf  # where it last stalled
        self._resting_z: float | None = None  # while it floats
        self._floated_for = 0.0  # s
        self._retry_after = math.inf  # s of floating
        self._blind_for = 0.0  # s

    def leg(self, position: Vec, yaw: float, surface_z: float, dt: float) -> Leg:
        x, y, z = position
        to_go = surface_z - self._vehicle.floating_depth - z
        self._blind_for = 0.0
        if self._resting_z is not None:
            self._floated_for += dt
            self._heading = yaw  # afloat, it turns as the water likes
            has_sunk = z <= self._resting_z - self._moved
            if has_sunk:
                self._floating_speed = min(_FLOATING_SPEED_FACTOR * self._floating_speed, self._vehicle.cruise_speed)
            if has_sunk or z >= self._stalled_z + self._moved or self._floated_for > self._retry_after:
                self._resting_z = None
                self._stall.reset()
        speed = self._speed(to_go)
        mean_z = self._height.update(z, dt)
        if self._resting_z is None and self._stall.update(z, speed, dt):
            self._begin_floating(mean_z, to_go)
        if self._resting_z is None:
            return Leg(position, self._above(position), speed, heading=self._heading, depth_only=True)
        hold = Leg.hold((x, y, self._resting_z), math.nan, self._floating_speed)
        return hold._replace(depth_only=True, lift_only=True)

    def blind_leg(self, position: Vec, last_good_depth: float, dt: float) -> Leg:
        """The leg while the depth is lost."""
        speed = self._vehicle.cruise_speed
        self._blind_for += dt
        self._stall.reset()
        was_up = self._resting_z is not None and self._retry_after > _LONGEST_RETRY
        if was_up or self._blind_for > _BLIND_FACTOR * max(0.0, last_good_depth) / speed + _BLIND_MARGIN:
            return Leg(position, position, depth_only=True, lift_only=True, no_depth=True)
        return Leg(position, self._above(position), speed, heading=self._heading, depth_only=True, no_depth=True)

    def _above(self, position: Vec) -> Vec:
        x, y, z = position
        return (x, y, z + _AIM_ABOVE * self._vehicle.speed_scale * self._vehicle.time_scale)

    def _speed(self, to_go: float) -> float:
        """The cruise speed, braked so as to be slow wherever the surface may be."""
        vehicle = self._vehicle
        deceleration = BRAKING * vehicle.speed_scale / vehicle.time_scale
        braking_speed = math.sqrt(APPROACH_SPEED**2 + 2 * deceleration * max(0.0, to_go - NEAR_SURFACE))
        return min(vehicle.cruise_speed, braking_speed)

    def _begin_floating(self, z: float, to_go: float) -> None:
        if to_go < _PLAUSIBLE_ERROR:
            self._retry_after = _CHECK_PERIOD
        elif abs(z - self._stalled_z) < self._moved and self._retry_after <= _LONGEST_RETRY:
            self._retry_after = min(2 * self._retry_after, _LONGEST_RETRY)
        else:
            self._retry_after = _FIRST_RETRY
        self._stalled_z = z
        self._resting_z = self._lift.resting_z(z)
        self._floated_for = 0.0
