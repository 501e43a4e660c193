"""The signs of a thruster whose steady push is not the one that it is told to give."""

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.vehicle.underwater import Vehicle

_LEAST_THRUST = 0.4  # of its limit; a weaker push cannot be told from the water's
_LEAST_PUSH_IF_NEEDED = 0.7  # the same, to suspect a thruster that is not spare, whose test costs more
_ALIGNMENT = 0.9  # the cosine between a wrench and the thruster's own
_AGREEMENT = 0.1  # the least of the torque's push that the force must show; the current takes up the rest
# A thruster that gives nothing leaves a torque wanting. These are looser, as they only make a test more urgent.
_WANTING_ALIGNMENT = 0.8
_LEAST_WORK = 0.2  # of its limit
_LEAST_WANTING = 0.6  # of the torque that it is told to give
_TINY = 1e-12  # keeps a thruster with no lever arm from dividing by zero


class SteadySigns:
    """Each result is by vehicle and thruster. `signatures` has each thruster's acceleration for one newton."""

    def __init__(self, vehicle: Vehicle, signatures: Array) -> None:
        self._vehicle = vehicle
        self._halves = signatures.reshape(-1, 2, 3)  # the linear and the angular
        self._least_push = np.where(vehicle.spare_thrusters, _LEAST_THRUST, _LEAST_PUSH_IF_NEEDED) * vehicle.max_thrust

    def looks_stuck(self, disturbance: Array) -> Mask:
        """Before a test: whether a push beyond its command would give both halves of the disturbance."""
        halves = disturbance.reshape(-1, 1, 2, 3)
        along = (halves * self._halves).sum(-1)
        by_force, by_torque = np.moveaxis(along / ((self._halves**2).sum(-1) + _TINY), -1, 0)  # N, as each has it
        aligned = by_torque * along[..., 1] > _ALIGNMENT**2 * (halves[..., 1, :] ** 2).sum(-1)
        strong = np.abs(by_torque) > self._least_push
        return np.asarray(aligned & strong & (by_force * by_torque > _AGREEMENT * by_torque**2))

    def looks_idle(self, disturbance: Array, work: Array) -> Mask:
        """Whether the disturbance undoes the torque of its `work`, the lasting command as a fraction of its limit."""
        angular, own = disturbance[:, None, 3:], self._halves[:, 1]
        along = (angular * own).sum(-1)
        by_torque = along / ((own**2).sum(-1) + _TINY)
        aligned = by_torque * along > _WANTING_ALIGNMENT**2 * (angular**2).sum(-1)
        thrust = self._vehicle.from_fraction(work)
        return np.asarray(aligned & (np.abs(work) > _LEAST_WORK) & (-by_torque * thrust > _LEAST_WANTING * thrust**2))
