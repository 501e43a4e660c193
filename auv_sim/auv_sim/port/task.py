"""The batched port task that policies learn on."""

from collections.abc import Sequence

import numpy as np

from auv_core.arrays import Array, Mask, Observations
from auv_core.state import YAW_RATE
from auv_core.surface import observations
from auv_core.surface.vessel import Vessel
from auv_sim import rng
from auv_sim.closed_loop import steps_per_decision, whole_period
from auv_sim.port.protocol import PortProtocol
from auv_sim.port.world import CLEARANCE, DISTANCE, DRAG, MASS, SURGE, TURN_RATE, PortWorld
from auv_sim.tasks.episodes import Ending
from auv_sim.tasks.waypoint_task import Outcome

# The unit of reward is a metre of progress towards the goal. The costs were tuned, and each trades time for safety.
PRIZE = 500.0  # for arriving at rest, and the cost of a collision; more than the progress of most trips
_TIME_COST = 1.0  # for each second
_SAFE_CLEARANCE = 15.0  # m; half the gap between fixed things, so the middle of a passage is cheapest
_PROXIMITY_COST = 12.0  # for each second with no clearance at all
_YAW_RATE_UNIT = 0.2  # rad/s; turning at this rate costs as much again as the time does
_MAX_COSTED_YAW_RATE = 2.0  # in that unit; the limit keeps a very lively vessel's spinning from outweighing the rest
_ARRIVAL_SPEED_COST = 20.0  # for each (m/s)^2, so that a vessel arrives slowly enough to stop
_LEAST_PRIZE = 0.2 * PRIZE  # so that arriving at any speed is better than not arriving

_TRAINING_SEEDS = 2**64  # added to a training seed; no evaluation has such a seed, so its ports are never trained on


def reward(world: PortWorld, distance_before: Array, seconds: float) -> Array:
    """The progress in the last `seconds`, less the costs of time, proximity and turning, plus that of any ending."""
    progress = distance_before - world.progress[:, DISTANCE]
    proximity = np.maximum(1.0 - world.progress[:, CLEARANCE] / _SAFE_CLEARANCE, 0.0)
    turning = np.minimum(np.abs(world.state[:, YAW_RATE]) / _YAW_RATE_UNIT, _MAX_COSTED_YAW_RATE)
    total = progress - seconds * (_TIME_COST + _PROXIMITY_COST * proximity**2 + turning**2)

    prize = np.maximum(PRIZE - _ARRIVAL_SPEED_COST * world.state[:, SURGE] ** 2, _LEAST_PRIZE)
    total += np.where(world.ending == Ending.SUCCESS, prize, 0.0)
    total -= np.where(world.ending == Ending.COLLISION, PRIZE, 0.0)
    return total


class PortTask:
    """An action is the thrust and the rudder as fractions of their limits, and is held for one period.

    A vessel's odometry is exact and never lost, so there is nothing to filter: the world runs a whole period at once.
    """

    terminal = (Ending.SUCCESS, Ending.COLLISION)

    def __init__(
        self,
        vessel: Vessel,
        protocol: PortProtocol,
        count: int,
        seed: int = 0,
        *,
        features: Sequence[str] = observations.FEATURES,
        period: float | None = None,
    ) -> None:
        self._observations = observations.VesselObservations(vessel, count, features, vessel.range)
        self.action_size = vessel.actuator_count
        self.world = PortWorld(vessel, protocol, count)
        self.period = whole_period(period or vessel.policy_period, self.world.dt)
        self._ticks = steps_per_decision(self.period, self.world.dt)
        self.reset(seed)

    def reset(self, seed: int) -> None:
        """Begin the first episodes of `seed`."""
        self._keys = rng.KeySource(seed + _TRAINING_SEEDS)
        self.restart(self.world.all_rows)

    def restart(self, rows: Mask) -> None:
        """Begin new episodes in those rows."""
        self.world.reset(rows, self._keys.take(rows))
        self._observations.reset(rows)

    def observe(self) -> Observations:
        """What the policy sees."""
        return self._observations(self.world.state, self.world.goal, self.world.ranges)

    def privileged_observations(self) -> Observations:
        """How each vessel differs from its file, as the logarithms of three ratios, for a critic."""
        vessel, hull = self.world.vessel, self.world.hull
        mass_ratio = hull[:, MASS] / vessel.mass
        turn_rate_ratio = hull[:, TURN_RATE] / vessel.turn_rate
        drag_over_thrust = hull[:, DRAG] * vessel.speed_scale**2 / vessel.max_thrust
        return np.log([mass_ratio, turn_rate_ratio, 1.0 + drag_over_thrust], dtype=np.float32).T

    def step(self, action: Array) -> Outcome:
        world = self.world
        distance_before = world.progress[:, DISTANCE].copy()
        command = world.vessel.from_fraction(np.clip(action, -1.0, 1.0, dtype=float))
        world.step(command, self._ticks)
        self._observations.update_response(world.state, command, self.period)
        return Outcome(reward(world, distance_before, self.period), world.ending.astype(float))
