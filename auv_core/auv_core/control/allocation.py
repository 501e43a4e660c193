"""Thrust allocation: the thrust within limits that comes nearest to a wanted wrench."""

from collections.abc import Collection

import numpy as np

from auv_core.arrays import Array
from auv_core.vehicle.underwater import Vehicle

# When thrust runs short, heading is kept first and progress along the track is given up first.
# Roll and pitch have buoyancy to fall back on.
_PRIORITY = np.array([1.0, 1.0, 1.0, 0.5, 0.5, 3.0])
# With an axis lost along with a thruster, position comes first and the heading goes.
_CRIPPLED = np.array([1.0, 1.0, 1.0, 0.3, 0.3, 0.1])
_ALONG_TRACK = 0.2
_ECONOMY = 1e-6  # picks the least thrust among equal answers


class Allocator:
    """Bounded weighted least squares, for any number of thrusters and any rank."""

    def __init__(
        self, vehicle: Vehicle, disabled: Collection[int] = (), limit: float = 1.0, rows: Collection[int] = range(6)
    ) -> None:
        """`limit` is the share of each thruster's range that may be used; axes not in `rows` are free."""
        working = np.array([index not in disabled for index in range(vehicle.thrusters)])
        self.matrix = vehicle.allocation * working
        self._high = vehicle.max_thrust * working * limit
        self._low = -vehicle.max_reverse * working * limit
        arms = np.repeat([1.0, 0.25 * vehicle.length_scale], 3)
        whole, left = (np.linalg.matrix_rank(each.T / arms, 0.02) for each in (vehicle.allocation, self.matrix))
        priority = _PRIORITY if left == whole else _CRIPPLED
        self._weights = (priority * np.isin(range(6), list(rows)) / arms) ** 2
        self._gram = self.matrix.T * self._weights @ self.matrix + _ECONOMY * np.eye(vehicle.thrusters)
        self._inverse = np.linalg.solve(self._gram, self.matrix.T * self._weights).T

    @property
    def lacking(self) -> list[int]:
        """The axes that are given up: as many as the rank is short of six, the least reachable first."""
        reach = np.diag(self._inverse @ self.matrix.T)
        return sorted(np.argsort(reach)[: round(6 - reach.sum())].tolist())

    def allocate(self, wrench: Array, track: Array | None = None) -> Array:
        """Thrust for each row of `wrench`; `track` is the direction of travel in the body frame."""
        thrust = wrench @ self._inverse
        over = ((thrust > self._high) | (thrust < self._low)).any(1)
        if over.any():
            gram = np.broadcast_to(self._gram, (int(over.sum()), *self._gram.shape))
            pull = wrench[over] * self._weights @ self.matrix
            if track is not None:
                along = track[over] @ self.matrix[:3]
                eased = (1 - _ALONG_TRACK**2) * along
                gram = gram - eased[:, :, None] * along[:, None, :]
                pull -= eased * (track[over] * wrench[over, :3]).sum(1, keepdims=True)
            thrust[over] = _solve_in_box(gram, pull, self._low, self._high, thrust[over])
        return thrust

    def shortfall(self, wrench: Array, thrust: Array) -> Array:
        """The part of `wrench` that `thrust` does not deliver."""
        return wrench - thrust @ self.matrix.T


def _solve_in_box(gram: Array, pull: Array, low: Array, high: Array, guess: Array) -> Array:
    """Minimise x' gram x / 2 - pull' x within the limits, for each row, by the active-set method."""
    result = np.clip(guess, low, high)
    x, rows = result.copy(), np.arange(len(guess))
    fixed = (x <= low) | (x >= high)
    identity = np.eye(len(low))
    for _ in range(4 * len(low)):
        system = np.where(fixed[:, :, None], identity, gram)
        best = np.linalg.solve(system, np.where(fixed, x, pull)[:, :, None])[:, :, 0]
        step = np.where(fixed, 0.0, best - x)
        room = np.where(step > 0, high - x, x - low)
        ratio = np.where(np.abs(step) > room, room / np.maximum(np.abs(step), 1e-300), 1.0)
        share = ratio.min(1, keepdims=True)
        result[rows] = x = np.clip(x + share * step, low, high)
        blocked = share < 1.0
        # At the best point of this face, free the thruster that most wants to come off its limit.
        slope = (gram @ x[:, :, None])[:, :, 0] - pull
        wish = np.where(fixed & (high > low), np.where(x > 0, slope, -slope), 0.0)
        freed = ~blocked & (wish > 1e-9 * high.max()) & (wish == wish.max(1, keepdims=True))
        fixed = (fixed | (blocked & (ratio == share))) & ~freed
        going = blocked[:, 0] | freed.any(1)
        if not going.any():
            break
        x, rows, fixed, gram, pull = x[going], rows[going], fixed[going], gram[going], pull[going]
    return result
