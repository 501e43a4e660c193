"""Keeps a test from capsizing the vehicle, when the law is doing without the wrong thruster.

The law then drives the failed one to its limit to no effect, and the vehicle tips over. So once that is happening, the
tested thruster takes back its share of the law's wrench. If it is itself dead or stuck, that does no harm.
"""

import math

import numpy as np
from numpy.typing import NDArray

from auv_core.arrays import Array, Mask
from auv_core.vehicle.underwater import Vehicle

_SPENT_FROM, _SPENT_TO = 0.8, 1.0  # of its limit, for the thruster that works hardest
_LOSING_FROM, _LOSING_TO = math.radians(15), math.radians(30)  # of tilt
# The law wants more than a thruster at its limit gives. Much more than this would tip the vehicle if the tested one is
# reversed.
_SHARE_FACTOR = 1.4


class Backup:
    def __init__(self, vehicle: Vehicle, can_tilt: Mask) -> None:
        """Only the thrusters that `can_tilt` the vehicle count, and of those only a spare one has a share."""
        self._vehicle = vehicle
        self._can_tilt = can_tilt
        # B^+ B turns a thrust into the least one that gives the same wrench, with every thruster in use.
        shares = np.linalg.pinv(vehicle.allocation) @ vehicle.allocation
        self._shares = shares * (can_tilt & vehicle.spare_thrusters)[:, None]

    def load(self, tested: NDArray[np.intp], thrust: Array, tilts: Array) -> Array:
        """The thrust (N) that each vehicle's `tested` thruster is to give, when the law commands `thrust`."""
        effort = (np.abs(self._vehicle.fraction(thrust)) * self._can_tilt).max(1)
        spent = np.interp(effort, (_SPENT_FROM, _SPENT_TO), (0.0, 1.0))
        losing = np.interp(tilts, (_LOSING_FROM, _LOSING_TO), (0.0, 1.0))
        return np.asarray(_SHARE_FACTOR * spent * losing * (self._shares[tested] * thrust).sum(1))
