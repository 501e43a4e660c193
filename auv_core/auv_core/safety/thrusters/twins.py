"""Keeps a test from losing an axis, when it is of the wrong one of two thrusters that give the same torque.

Such twins look alike when one fails. If the law does without the one that works, it drives the other to its limit to no
effect, and the vehicle tips over. So the tested one then takes up a part of its twin's command. If it is itself dead or
stuck, that does no harm.
"""

import math

import numpy as np
from numpy.typing import NDArray

from auv_core.arrays import Array, Mask
from auv_core.vehicle.underwater import Vehicle

_ALIKE = 0.6  # the cosine between two thrusters' effects, from which one can be mistaken for the other
_SPENT_FROM, _SPENT_TO = 0.8, 1.0  # of the twin's limit
_LOSING_FROM, _LOSING_TO = math.radians(15), math.radians(30)  # of tilt
_HELP = 0.6  # of the twin's torque; more would tip the vehicle over if the tested one is reversed


class Twins:
    """`signatures` has each thruster's acceleration for one newton, in V/s and rad/(T s)."""

    def __init__(self, vehicle: Vehicle, signatures: Array) -> None:
        directions = signatures / np.linalg.norm(signatures, axis=1, keepdims=True)
        self.are_alike: Mask = np.abs(directions @ directions.T) > _ALIKE
        self.can_tilt: Mask = np.linalg.norm(signatures[:, 3:5], axis=1) > np.abs(signatures[:, 5])
        self._vehicle = vehicle
        helpers = vehicle.spare_thrusters & self.can_tilt
        self._can_help = helpers[:, None] & self.are_alike & ~np.eye(vehicle.thrusters, dtype=bool)
        # Row j has the thrust with which thruster j gives the torque of one newton from each of the others.
        turning = signatures[:, 3:]
        self._same_torque = np.linalg.pinv(turning[:, :, None])[:, 0] @ turning.T

    def help_from(self, tested: NDArray[np.intp], thrust: Array, tilts: Array) -> Array:
        """The thrust (N) that each vehicle's `tested` thruster is to give, when the law commands `thrust`."""
        effort = np.abs(self._vehicle.fraction(thrust)) * self._can_help[tested]
        twins = effort.argmax(1)
        spent = np.interp(effort.max(1), (_SPENT_FROM, _SPENT_TO), (0.0, 1.0))
        losing = np.interp(tilts, (_LOSING_FROM, _LOSING_TO), (0.0, 1.0))
        same_torque = self._same_torque[tested, twins] * thrust[np.arange(len(thrust)), twins]
        return np.asarray(_HELP * spent * losing * same_torque)
