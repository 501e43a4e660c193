"""Lets go of a depth that cannot be reached, as when the reading is too deep and the leg lies above the water.

Near the surface, a vehicle that pushes up hard and does not rise is taken to be holding its hull in the air, and its
legs are lowered. If that does not ease the push, the cause was ballast or a down-current, and they are put back.
"""

import math

from auv_core.frames import Vec
from auv_core.guidance.reference import Leg
from auv_core.guidance.surfacing.lift import Lift
from auv_core.guidance.surfacing.stall import APPROACH_SPEED, StallDetector, is_near_surface, stall_time
from auv_core.vehicle.underwater import AXES, Vehicle

# A hard push is the lesser of these, beyond what the vehicle needs under water.
_HARD_PUSH_OF_WEIGHT = 0.05  # more than a ballasting error
_HARD_PUSH_OF_THRUST = 0.12  # of the vertical thrust, for a vehicle that has little

_EASED = 0.5  # of the push, under which it must fall once the legs are lowered
_MOST_NEEDED = 0.5  # of the weight; ballast and currents ask for less, so a harder push is always let go of


class Ceiling:
    """`lift` is kept up to date by the caller."""

    def __init__(self, vehicle: Vehicle, lift: Lift) -> None:
        self._vehicle = vehicle
        self._lift = lift
        self._stall = StallDetector(vehicle)
        vertical_thrust = float(vehicle.authority[AXES.index("heave")])
        self._hard_push = min(_HARD_PUSH_OF_WEIGHT * vehicle.weight, _HARD_PUSH_OF_THRUST * vertical_thrust)
        self.reset()

    def reset(self) -> None:
        self._z = math.inf
        self._needed = 0.0  # N of excess lift that turned out not to be the surface's doing
        self._push_on_trial = 0.0  # N, when the ceiling was lowered; 0 once that has been judged
        self._z_before_trial = math.inf
        self._trial_left = 0.0  # s
        self._stall.reset()

    def apply(self, leg: Leg, position: Vec, surface_z: float, dt: float) -> Leg:
        z = position[2]
        if self._push_on_trial:
            self._judge_trial(dt)
        elif is_near_surface(self._vehicle, z, surface_z):
            self._look_for_surface(z, dt)
        else:
            self.reset()
        return leg if math.isinf(self._z) else lowered(leg, self._z)

    def _look_for_surface(self, z: float, dt: float) -> None:
        push = self._lift.excess - self._needed
        if push < self._hard_push:
            self._stall.reset()
            if self._lift.excess < self._hard_push:
                self._needed = 0.0
        elif self._stall.update(z, APPROACH_SPEED, dt):
            self._stall.reset()
            self._push_on_trial = push
            self._trial_left = stall_time(self._vehicle)
            self._z_before_trial = self._z
            self._z = min(self._z, self._lift.resting_z(z))

    def _judge_trial(self, dt: float) -> None:
        self._trial_left -= dt
        if self._trial_left > 0:
            return
        has_eased = self._lift.excess - self._needed < _EASED * self._push_on_trial
        if not has_eased and self._lift.excess < _MOST_NEEDED * self._vehicle.weight:
            self._z = self._z_before_trial
            self._needed = self._lift.excess
        self._push_on_trial = 0.0


def lowered(leg: Leg, highest_z: float) -> Leg:
    """The leg with neither end above `highest_z`."""
    (x0, y0, z0), (x1, y1, z1) = leg.start, leg.end
    east, north, up = leg.velocity
    velocity = (east, north, min(up, 0.0) if z1 > highest_z else up)
    return leg._replace(start=(x0, y0, min(z0, highest_z)), end=(x1, y1, min(z1, highest_z)), velocity=velocity)
