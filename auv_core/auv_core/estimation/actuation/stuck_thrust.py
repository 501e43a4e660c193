"""Estimates the thrust of a thruster that is off but still runs.

Its force cannot be told from the current's, but its torque can. So the part of the angular disturbance d that lies
along its own angular acceleration s is taken to be its thrust f, by damped least squares:

    f = s . d / (s . s + epsilon^2)

The filter then has f among its inputs. So it turns with the hull, as a disturbance does not, and is not taken for a
current. T is the vehicle's time scale.
"""

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.vehicle.dynamics import ROTATION
from auv_core.vehicle.underwater import Vehicle

_LEAST_LEVER_ARM = 0.05  # of the hull's length; a shorter one would turn any torque into a large force
# Of a thruster's full thrust. Less than the first is the water's torque, as it is when the thruster is simply dead.
_STUCK_FROM, _STUCK_TO = 0.2, 0.4
# The cosine between the torque and the thruster's own. Under the first it is another's, such as a tether's.
_ALIKE_FROM, _ALIKE_TO = 0.88, 0.96
_CERTAIN_AFTER = 1.5  # T of that likeness, after which a Munk moment besides does not put it in doubt
_TINY = 1e-9  # N m; keeps a torque of zero from dividing by zero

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

    @property
    def is_certain(self) -> Mask:
        """The thrusters that have lately been seen to run."""
        return self._steady_for > _CERTAIN_AFTER

    def update(self, disturbance: Array, gains: Array, dt: float) -> Array:
        """Returns the part of the angular `disturbance` that `thrust` has now taken up."""
        # A vehicle that keeps its track with an axis gone meets Munk moments as large as a thruster's torque.
        off = self.off & (self._vehicle.spare_thrusters | self.drifting[:, None])
        torque = disturbance @ self._inertia / gains
        implied = self.thrust + torque @ self._torques.T / self._squared_arms
        share = np.interp(np.abs(self._vehicle.fraction(implied)), (_STUCK_FROM, _STUCK_TO), (0.0, 1.0))
        likeness = np.where(self.is_certain, 1.0, self._likeness(torque, implied))
        share *= likeness
        target = self._vehicle.limit(share * implied)
        is_steady = (share > 0.0) & (np.abs(target - self.thrust) < _CHANGE * self._vehicle.max_thrust)
        self._steady_for = np.where(off & is_steady, self._steady_for + likeness * dt / self._vehicle.time_scale, 0.0)
        time_constant = _TIME_CONSTANT + _SLOWING * np.maximum(self._steady_for - _SETTLING, 0.0)
        rate = np.minimum(1.0, dt / (time_constant * self._vehicle.time_scale))
        change = np.where(off, rate * (target - self.thrust), -self.thrust)
        self.thrust += change
        return np.asarray(gains * (change @ self._torques) @ self._inverse_inertia)

    def _likeness(self, torque: Array, implied: Array) -> Array:
        """From 0 to 1, as each thruster's `implied` thrust would give all of the torque, with what it gives already."""
        whole = np.linalg.norm(torque + self.thrust @ self._torques, axis=1, keepdims=True)
        cosine = np.abs(implied) * np.sqrt(self._squared_arms) / (whole + _TINY)
        return np.asarray(np.interp(cosine, (_ALIKE_FROM, _ALIKE_TO), (0.0, 1.0)))
