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

# The weights of surge, sway, heave, roll, pitch and yaw. When thrust runs short, the heading is kept first. Roll and
# pitch count for less, because buoyancy rights the vehicle too.
_PRIORITIES = np.array([1.0, 1.0, 1.0, 0.5, 0.5, 3.0])
# When disabled thrusters have cost the vehicle an axis, the position is kept and the heading is given up.
_DEGRADED_PRIORITIES = np.array([1.0, 1.0, 1.0, 0.3, 0.3, 0.1])
_ALONG_TRACK_PRIORITY = 0.2  # in place of 1 when thrust runs short, so that speed is the first thing to go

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
        full_rank = np.linalg.matrix_rank(vehicle.allocation.T / lever_arms, _RANK_TOLERANCE)
        rank = np.linalg.matrix_rank(self.matrix.T / lever_arms, _RANK_TOLERANCE)
        priorities = _PRIORITIES if rank == full_rank else _DEGRADED_PRIORITIES
        weights = np.where(np.isin(range(6), list(axes)), priorities / lever_arms, 0.0)
        self._squared_weights = weights**2

        weighted_transpose = self.matrix.T * self._squared_weights  # B^T W^2
        self._hessian = weighted_transpose @ self.matrix + _REGULARIZATION * np.eye(vehicle.thrusters)
        self._pseudoinverse = np.linalg.solve(self._hessian, weighted_transpose).T  # transposed, to multiply rows

    @property
    def uncontrolled_axes(self) -> list[int]:
        """The axes that are not controlled: as many as the rank is short of six, choosing the least reachable."""
        # B times its pseudoinverse is a projection. Its diagonal is the fraction of a demand on each axis that is
        # delivered, and its trace is the rank.
        delivered = np.diag(self._pseudoinverse @ self.matrix.T)
        missing_rank = round(6 - delivered.sum())
        return sorted(np.argsort(delivered)[:missing_rank].tolist())

    def allocate(self, wrench: Array, track: Array | None = None) -> Array:
        """The thrust (N) for each row of `wrench` (N and N m).

        `track` is each vehicle's direction of travel in the body frame: a unit vector, or shorter as it comes to rest.
        """
        thrust = wrench @ self._pseudoinverse
        saturated = ((thrust > self._upper) | (thrust < self._lower)).any(1)
        if saturated.any():
            hessian, linear_term = self._objective(wrench[saturated], None if track is None else track[saturated])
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
        # For the direction t, the forces' block of W^2 becomes I - (1 - priority^2) t t^T.
        effect_along_track = track @ self.matrix[:3]
        demand_along_track = (track * wrench[:, :3]).sum(1, keepdims=True)
        discount = (1 - _ALONG_TRACK_PRIORITY**2) * effect_along_track
        hessian = hessian - discount[:, :, None] * effect_along_track[:, None, :]
        return hessian, linear_term - discount * demand_along_track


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
