"""Thrust allocation: the thrust u, within its limits, that comes nearest to a desired wrench tau.

    minimise    |W (B u - tau)|^2 + epsilon |u|^2
    subject to  u_min <= u <= u_max

B is the vehicle's allocation matrix, and W weights the six axes by priority. This is the quadratic programme

    minimise    u^T H u / 2 - c^T u,    with H = B^T W^2 B + epsilon I and c = B^T W^2 tau.

Usually its unconstrained minimum H^-1 c is within the limits. Otherwise an active-set method solves it, with the
weight of the force along the track lowered, so that the vehicle slows down before it leaves its track.
"""

from collections.abc import Collection

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.vehicle.underwater import Vehicle

# The weights of surge, sway, heave, roll, pitch and yaw. When thrust runs short, tilt ranks above depth, and depth
# above the track. Yaw weighs the most because it competes with surge for the same thrusters, and a hull that slews
# loses its track too.
_PRIORITIES = np.array([1.0, 1.0, 1.15, 1.2, 1.2, 7.0])
_ALONG_TRACK_PRIORITY = 0.45  # in place of 1 when thrust runs short, so that speed is the first thing to go

# The weights that decide what is given up when the thrusters cannot give every wrench at any thrust. A vehicle that is
# level gives up its heading, and then some tilt, which buoyancy resists. One that is tilting gives up force instead.
_WHEN_LEVEL = np.array([1.0, 1.0, 1.0, 0.3, 0.3, 0.1])
_WHEN_TILTING = np.array([1.0, 1.0, 1.0, 4.0, 4.0, 0.1])

# Factors on the priorities while a thruster that is stuck would tip the vehicle over. To hold it takes nearly all that
# the others have, so the depth is given up. The horizontal thrusters must not lend torque: the speed that they would
# build up gives a Munk moment of the other sign, and several times the size.
_WHEN_HOLDING = np.array([4.0, 4.0, 0.2, 1.0, 1.0, 1.0])

_HEAVE, _PITCH = 2, 4
_LEVER_ARM = 0.25  # of the hull's length; a torque is divided by it, to be comparable with a force
_RANK_TOLERANCE = 0.02  # N of wrench for each N of thrust; a direction that is weaker than this is not controllable
_REGULARIZATION = 1e-6  # epsilon; it picks the least thrust among equal answers, and keeps H invertible at any rank

_ITERATIONS_PER_THRUSTER = 4  # bounds the solver's time; every iterate is within the limits, so it may stop at any
_MULTIPLIER_TOLERANCE = 1e-9  # of the largest thrust; a multiplier nearer to zero than this is rounding error
_TINY = 1e-300  # N; keeps a step of zero from dividing by zero


class Allocator:
    """Bounded weighted least squares, for any number of thrusters and any rank. Wrenches are in the body frame."""

    def __init__(
        self, vehicle: Vehicle, disabled: Collection[int] = (), limit: float = 1.0, axes: Collection[int] = range(6)
    ) -> None:
        """`limit` is the fraction of each thruster's range that may be used. An axis not in `axes` has no weight."""
        enabled = np.array([index not in disabled for index in range(vehicle.thrusters)])
        self.matrix = vehicle.allocation * enabled  # B
        self._upper = vehicle.max_thrust * enabled * limit
        self._lower = -vehicle.max_reverse * enabled * limit

        lever_arms = np.repeat([1.0, _LEVER_ARM * vehicle.length_scale], 3)
        scales = np.isin(range(6), list(axes)) / lever_arms
        self._squared_weights = (_PRIORITIES * scales) ** 2
        self._hessian, self._pseudoinverse = _least_squares(self.matrix, _PRIORITIES * scales)

        # Each projects a row of wrench onto those that the thrusters can give, if need be at any thrust.
        self._projection = _projection(self.matrix, lever_arms, _WHEN_LEVEL * scales)
        self._projection_when_tilting = _projection(self.matrix, lever_arms, _WHEN_TILTING * scales)
        self._is_underactuated = bool(self.uncontrolled_axes)
        self.authority = np.abs(self.matrix) @ (self._upper - self._lower) / 2  # as the vehicle's, for those in use
        self.controlled_authority = self.authority.copy()  # with 0 for an axis that is not controlled
        self.controlled_authority[self.uncontrolled_axes] = 0.0

    @property
    def uncontrolled_axes(self) -> list[int]:
        """The axes that are not controlled: as many as the rank is short of six, choosing the least reachable."""
        # A projection's diagonal is the fraction of a demand on each axis that is delivered, and its trace is the rank.
        delivered = np.diag(self._projection)
        missing_rank = round(6 - delivered.sum())
        return sorted(np.argsort(delivered)[:missing_rank].tolist())

    @property
    def pitch_with_heave(self) -> float:
        """The pitch torque (N m, bow down) that a level vehicle must accept with each newton of upward force."""
        return float(self._projection[_HEAVE, _PITCH])

    def allocate(
        self, wrench: Array, track: Array | None = None, tilting: Array | float = 0.0, holding: Array | None = None
    ) -> Array:
        """The thrust (N) for each row of `wrench` (N and N m).

        `track` is each vehicle's direction of travel in the body frame: a unit vector, or shorter as it comes to rest.
        `tilting` is a column that goes from 0 for a vehicle that is level to 1 for one that must be righted first.
        `holding` is a column that goes from 0 to 1 for a vehicle that a stuck thruster drives up or down, and tips.
        """
        if self._is_underactuated:
            when_level = wrench @ self._projection
            wrench = when_level + tilting * (wrench @ self._projection_when_tilting - when_level)
        thrust = wrench @ self._pseudoinverse
        saturated = ((thrust > self._upper) | (thrust < self._lower)).any(1)
        if saturated.any():
            hessian, linear_term = self._objective(wrench[saturated], None if track is None else track[saturated])
            if holding is not None and holding.any():
                extra_weights = holding[saturated] * (_WHEN_HOLDING**2 - 1) * self._squared_weights
                hessian = hessian + (self.matrix.T * extra_weights[:, None]) @ self.matrix
                linear_term = linear_term + (extra_weights * wrench[saturated]) @ self.matrix
            thrust[saturated] = _solve_bounded(hessian, linear_term, self._lower, self._upper, thrust[saturated])
        return thrust

    def shortfall(self, wrench: Array, thrust: Array) -> Array:
        """The part of `wrench` that `thrust` does not deliver."""
        return wrench - thrust @ self.matrix.T

    def _objective(self, wrench: Array, track: Array | None) -> tuple[Array, Array]:
        """H and c for each row."""
        hessian = np.broadcast_to(self._hessian, (len(wrench), *self._hessian.shape))
        linear_term = wrench * self._squared_weights @ self.matrix
        if track is None:
            return hessian, linear_term
        # For the direction t, the forces' block of W^2 becomes W^2 - (1 - priority^2) W^2 t t^T W^2 / (t^T W^2 t).
        weighted_track = track * self._squared_weights[:3]
        track_weight = np.maximum((weighted_track * track).sum(1, keepdims=True), 1.0)
        effect_along_track = weighted_track @ self.matrix[:3]
        demand_along_track = (weighted_track * wrench[:, :3]).sum(1, keepdims=True)
        discount = (1 - _ALONG_TRACK_PRIORITY**2) / track_weight * effect_along_track
        hessian = hessian - discount[:, :, None] * effect_along_track[:, None, :]
        return hessian, linear_term - discount * demand_along_track


def _least_squares(matrix: Array, weights: Array) -> tuple[Array, Array]:
    """H, and the weighted pseudoinverse H^-1 B^T W^2, which is transposed so as to multiply rows."""
    weighted_transpose = matrix.T * weights**2
    hessian = weighted_transpose @ matrix + _REGULARIZATION * np.eye(matrix.shape[1])
    return hessian, np.asarray(np.linalg.solve(hessian, weighted_transpose).T, dtype=float)


def _projection(matrix: Array, lever_arms: Array, weights: Array) -> Array:
    """A direction in which the thrusters are too weak to be of use counts as out of their reach."""
    directions, strengths, _ = np.linalg.svd(matrix / lever_arms[:, None], full_matrices=False)
    reachable = directions[:, strengths > _RANK_TOLERANCE] * lever_arms[:, None]
    return (reachable @ np.linalg.pinv(weights[:, None] * reachable) * weights).T


def _solve_bounded(hessian: Array, linear_term: Array, lower: Array, upper: Array, guess: Array) -> Array:
    """Minimise u^T H u / 2 - c^T u within the bounds, for each row, by the primal active-set method.

    The working set is the thrusters that are held at a bound. A row leaves the batch when it is optimal.
    """
    solution = np.clip(guess, lower, upper)
    unsolved = np.arange(len(guess))
    u = solution.copy()
    working_set = (u <= lower) | (u >= upper)
    for _ in range(_ITERATIONS_PER_THRUSTER * len(lower)):
        direction = _search_direction(hessian, linear_term, u, working_set)
        step_length, blocking = _ratio_test(u, direction, lower, upper)
        u = np.clip(u + step_length * direction, lower, upper)
        solution[unsolved] = u

        # After a blocked step, the blocking bound joins the working set. After a full step, u is the minimum for this
        # working set: it is optimal unless a bound has a negative multiplier, and then that bound leaves the set.
        full_step = ~blocking.any(1, keepdims=True)
        leaving = full_step & _most_negative_multiplier(hessian, linear_term, u, working_set, lower, upper)
        working_set = (working_set | blocking) & ~leaving

        changed = (blocking | leaving).any(1)
        if not changed.any():
            break
        unsolved = unsolved[changed]
        u, working_set = u[changed], working_set[changed]
        hessian, linear_term = hessian[changed], linear_term[changed]
    return solution


def _search_direction(hessian: Array, linear_term: Array, u: Array, working_set: Mask) -> Array:
    """From u to the minimum of the equality-constrained subproblem, in which the working set stays where it is."""
    matrix = np.where(working_set[:, :, None], np.eye(u.shape[1]), hessian)
    right_side = np.where(working_set, u, linear_term)
    minimum = np.linalg.solve(matrix, right_side[:, :, None])[:, :, 0]
    return np.where(working_set, 0.0, minimum - u)


def _ratio_test(u: Array, direction: Array, lower: Array, upper: Array) -> tuple[Array, Mask]:
    """The longest step along `direction`, up to 1, that stays within the bounds, and the thrusters that block it."""
    distance = np.abs(direction)
    room = np.where(direction > 0, upper - u, u - lower)
    ratios = np.where(distance > room, room / np.maximum(distance, _TINY), 1.0)
    step_length = ratios.min(1, keepdims=True)
    return step_length, (ratios == step_length) & (step_length < 1.0)


def _most_negative_multiplier(
    hessian: Array, linear_term: Array, u: Array, working_set: Mask, lower: Array, upper: Array
) -> Mask:
    """The bound in the working set whose Lagrange multiplier is the most negative, if any is negative."""
    gradient = (hessian @ u[:, :, None])[:, :, 0] - linear_term
    at_upper_bound = u > 0
    multipliers = np.where(at_upper_bound, -gradient, gradient)
    multipliers = np.where(working_set & (upper > lower), multipliers, 0.0)  # a disabled thruster never leaves
    negative = multipliers < -_MULTIPLIER_TOLERANCE * upper.max()
    return negative & (multipliers == multipliers.min(1, keepdims=True))
