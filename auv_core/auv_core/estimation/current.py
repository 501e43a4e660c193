"""Estimates the current from the load on the hull, with an extended Kalman filter.

    x = (c, ln k, b)        the current in the world frame, the real drag over the model's, and the extra buoyancy
    l = k R(q) D(v_r) v_r - b up        with v_r = v - R(q)^T c

The load l is what the thrust, less the inertia, is working against. At one steady speed, a low drag and a following
current give the same load. They are told apart when the vehicle changes its speed or its direction, and until then the
drag is taken to be near the model's. V and T are the vehicle's speed and time scales.
"""

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.vehicle.underwater import Vehicle

_CURRENT, _LOG_DRAG, _BUOYANCY, _STATE_SIZE = slice(0, 3), 3, 4, 5

# The standard deviation of each state at the start, and the square root of its process noise density.
_CURRENT_SPREAD = 0.25  # V
_CURRENT_DRIFT = 0.02  # V/T^0.5; a quicker current could explain any load, and the drag would not be learnt
_CURRENT_JUMP = 0.3  # V/T^0.5, besides, while the load is a surprise
_STEADY_JUMP = 0.5  # of that variance, at a steady velocity, where there is no drag to be learnt
_SURPRISE = 2.0  # the normalised squared innovation from which it is one
_SHOCK = 8.0  # the same, from which the load has changed for some other cause than the drag
_VERTICAL_CURRENT = 0.5  # of those two; currents are mostly level
_LOG_DRAG_SPREAD = 0.5
_LOG_DRAG_DRIFT = 0.01  # 1/T^0.5
_BUOYANCY_SPREAD = 0.015  # of the weight
_BUOYANCY_DRIFT = 0.001  # of the weight, /T^0.5

# The square root of the load's noise density, as a fraction of the surge mass times V/T^0.5. Less biases k low.
_LOAD_NOISE = 0.08
_INERTIA_ERROR = 0.2  # T^0.5; times the inertial force, which is only as well known as the mass is

_MANOEUVRE = 0.15  # V from the recent mean velocity; well above the noise
_VELOCITY_MEMORY = 5.0  # T

# A tether or a snag is taken for a current. The model then sees a Munk moment that is not there, which grows as the
# square of the speed through the water. These bounds keep it within what the thrusters can meet.
_MIN_DRAG, _MAX_DRAG = 0.25, 4.0
_MAX_WATER_SPEED = 1.1  # V
_MAX_VERTICAL_CURRENT = 0.35  # V
_MAX_CHANGE = 0.3  # V in one update, as the drag is far from linear
_LEAST_SPEED = 0.1  # V; the drag's slope is taken at no less, or a vehicle at rest would see no current


class CurrentEstimator:
    def __init__(self, vehicle: Vehicle, count: int) -> None:
        self.at_surface = np.zeros(count, dtype=bool)  # the hull may be partly out of the water
        self._vehicle = vehicle
        self._x = np.zeros((count, _STATE_SIZE))
        self._P = np.zeros((count, _STATE_SIZE, _STATE_SIZE))
        shape = vehicle.speed_scale * np.array([1.0, 1.0, _VERTICAL_CURRENT])
        spreads = [*(_CURRENT_SPREAD * shape), _LOG_DRAG_SPREAD, _BUOYANCY_SPREAD * vehicle.weight]
        drifts = [*(_CURRENT_DRIFT * shape), _LOG_DRAG_DRIFT, _BUOYANCY_DRIFT * vehicle.weight]
        self._initial_variance = np.square(spreads)
        self._Q = np.square(drifts) / vehicle.time_scale
        self._Q_in_jump = np.square([*(_CURRENT_JUMP * shape), 0.0, 0.0]) / vehicle.time_scale
        self._mean_velocity = np.zeros((count, 3))
        self._surprise = np.zeros(count)  # the last innovation, squared and in units of its variance
        self.restart(np.ones(count, dtype=bool))

    @property
    def current(self) -> Array:
        return self._x[:, _CURRENT]

    @property
    def drag_factor(self) -> Array:
        return np.exp(self._x[:, _LOG_DRAG])

    def restart(self, rows: Mask) -> None:
        self._x[rows] = 0.0
        self._P[rows] = np.diag(self._initial_variance)

    def update(self, load: Array, inertial_force: Array, rotation: Array, velocity: Array, dt: float) -> None:
        """The forces (N) and the velocity over the ground (m/s) are in the world frame, and are means over `dt`."""
        vehicle, x, P = self._vehicle, self._x, self._P
        speed_scale, time_scale = vehicle.speed_scale, vehicle.time_scale
        self._mean_velocity += min(1.0, dt / (_VELOCITY_MEMORY * time_scale)) * (velocity - self._mean_velocity)
        steady = np.linalg.norm(velocity - self._mean_velocity, axis=1) < _MANOEUVRE * speed_scale
        # A state that cannot be observed becomes no more uncertain than it was at the start.
        jumping = np.maximum(np.clip(self._surprise / _SURPRISE - 1, 0.0, 1.0), steady * _STEADY_JUMP)
        drift = self._Q + jumping[:, None] * self._Q_in_jump
        variances = np.einsum("nii->ni", P)
        variances += np.clip(self._initial_variance - variances, 0.0, drift * dt)

        v_r = ((velocity - self.current)[:, None] @ rotation)[:, 0]
        linear, quadratic = vehicle.linear_damping[:3], vehicle.quadratic_damping[:3]
        k = self.drag_factor[:, None]
        drag = (rotation @ (k * (linear + quadratic * np.abs(v_r)) * v_r)[..., None])[..., 0]
        slope = k * (linear + 2 * quadratic * np.maximum(np.abs(v_r), _LEAST_SPEED * speed_scale))
        H = np.zeros((len(x), 3, _STATE_SIZE))
        H[:, :, _CURRENT] = -(rotation * slope[:, None]) @ rotation.swapaxes(1, 2)
        H[:, :, _LOG_DRAG] = drag
        H[:, 2, _BUOYANCY] = -1.0
        innovation = load - drag
        innovation[:, 2] += x[:, _BUOYANCY]
        # Buoyancy lost to the air would be taken for a down-current, and its Munk moment would capsize the vehicle.
        H[self.at_surface, 2] = 0.0
        innovation[self.at_surface, 2] = 0.0

        load_noise = (_LOAD_NOISE * vehicle.total_mass[0, 0] * speed_scale) ** 2 / time_scale
        inertia_noise = _INERTIA_ERROR**2 * time_scale * (inertial_force**2).sum(1)
        HP = H @ P
        S = HP @ H.swapaxes(1, 2) + ((load_noise + inertia_noise) / dt)[:, None, None] * np.eye(3)
        solved = np.linalg.solve(S, np.concatenate([HP, innovation[..., None]], axis=2))
        gain = solved[..., :-1]  # K, transposed
        self._surprise = (innovation * solved[..., -1]).sum(1)
        change = (innovation[:, None] @ gain)[:, 0]
        # At a steady velocity, noise would walk k and the current off together. So k is then left as it is, and only
        # its uncertainty is considered, as in a Schmidt filter.
        drag_is_kept = steady | (self._surprise > _SHOCK)
        change[drag_is_kept, _LOG_DRAG] = 0.0
        drag_variance = P[drag_is_kept, _LOG_DRAG, _LOG_DRAG]
        largest = _MAX_CHANGE * speed_scale
        x += change * (largest / np.maximum(np.linalg.norm(change[:, _CURRENT], axis=1), largest))[:, None]
        P -= HP.swapaxes(1, 2) @ gain
        P[drag_is_kept, _LOG_DRAG, _LOG_DRAG] = drag_variance
        P[:] = (P + P.swapaxes(1, 2)) / 2

        through_water = velocity - self.current
        fastest = _MAX_WATER_SPEED * speed_scale
        excess = 1 - fastest / np.maximum(np.linalg.norm(through_water, axis=1, keepdims=True), fastest)
        x[:, _CURRENT] += excess * through_water
        x[:, 2] = np.clip(x[:, 2], -_MAX_VERTICAL_CURRENT * speed_scale, _MAX_VERTICAL_CURRENT * speed_scale)
        x[self.at_surface, 2] = 0.0  # no water flows through the surface
        x[:, _LOG_DRAG] = np.clip(x[:, _LOG_DRAG], np.log(_MIN_DRAG), np.log(_MAX_DRAG))
