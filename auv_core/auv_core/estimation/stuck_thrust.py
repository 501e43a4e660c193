"""Estimates the thrust of a thruster that is off but still runs.

Its force cannot be told from the current's, but its torque can. So the part of the angular disturbance d that lies
along its own angular acceleration s is taken to be its thrust f, by damped least squares:

    f = s . d / (s . s + epsilon^2)

The filter then has f among its inputs. So it turns with the hull, as a disturbance does not, and is not taken for a
current. T is the vehicle's time scale.
"""

import numpy as np

from auv_core.arrays import Array
from auv_core.vehicle.dynamics import ROTATION
from auv_core.vehicle.underwater import Vehicle

_LEAST_LEVER_ARM = 0.05  # of the hull's length; a shorter one would turn any torque into a large force
# Of a thruster's full thrust. Less than the first is the water's torque, as it is when the thruster is simply dead.
_STUCK_FROM, _STUCK_TO = 0.2, 0.4

# The estimate is quick at first, and then ever slower. A stuck thruster is steady, whereas an estimate that followed
# each Munk moment would push the vehicle about, and so feed that moment.
_TIME_CONSTANT = 0.3  # T, at first
_SETTLING = 4.0  # T, after which the time constant grows
_SLOWING = 2.0  # T for each further T
_CHANGE = 0.5  # of full thrust; a larger error is a thruster that has stuck or come free, and makes it quick again


class StuckThrust:
    def __init__(self, vehicle: Vehicle, count: int) -> None:
        self.thrust = np.zeros((count, vehicle.thrusters))  # N
        self.off = np.zeros(self.thrust.shape, dtype=bool)  # their commands are not counted
        self.drifting = np.zeros(count, dtype=bool)  # the vehicle goes where the water takes it
        self._steady_for = np.zeros(self.thrust.shape)  # T
        self._vehicle = vehicle
        self._inertia = vehicle.total_mass[ROTATION:, ROTATION:]
        self._inverse_inertia = np.linalg.inv(self._inertia)
        self._torques = vehicle.allocation[ROTATION:].T
        self._squared_arms = (self._torques**2).sum(1) + (_LEAST_LEVER_ARM * vehicle.length_scale) ** 2

    def update(self, disturbance: Array, gains: Array, dt: float) -> Array:
        """Returns the part of the angular `disturbance` that `thrust` has now taken up."""
        # A vehicle that keeps its track with an axis gone meets Munk moments as large as a thruster's torque.
        off = self.off & (self._vehicle.spare_thrusters | self.drifting[:, None])
        torque = disturbance @ self._inertia / gains
        implied = self.thrust + torque @ self._torques.T / self._squared_arms
        share = np.interp(np.abs(self._vehicle.fraction(implied)), (_STUCK_FROM, _STUCK_TO), (0.0, 1.0))
        target = self._vehicle.limit(share * implied)
        is_steady = (share > 0.0) & (np.abs(target - self.thrust) < _CHANGE * self._vehicle.max_thrust)
        self._steady_for = np.where(off & is_steady, self._steady_for + dt / self._vehicle.time_scale, 0.0)
        time_constant = _TIME_CONSTANT + _SLOWING * np.maximum(self._steady_for - _SETTLING, 0.0)
        rate = np.minimum(1.0, dt / (time_constant * self._vehicle.time_scale))
        change = np.where(off, rate * (target - self.thrust), -self.thrust)
        self.thrust += change
        return np.asarray(gains * (change @ self._torques) @ self._inverse_inertia)
