"""The batched port task that policies learn on."""

from collections.abc import Sequence

import numpy as np

from auv_core.arrays import Array, Mask, Observations
from auv_core.state import RATE, VELOCITY
from auv_core.surface import observations
from auv_core.surface.vessel import Vessel
from auv_sim import rng
from auv_sim.port.protocol import PortProtocol
from auv_sim.port.world import DISTANCE, DRAG, MASS, ROOM, TURN_RATE, PortWorld
from auv_sim.tasks.episodes import Ending
from auv_sim.tasks.waypoint_task import Outcome

PRIZE = 500.0  # for arriving at rest, and the price of a collision
_MARGIN = 15.0  # m; less room than this has a cost


def reward(world: PortWorld, distance_before: Array, seconds: float) -> Array:
    """A metre of progress earns 1 and a second costs 1. Tight places, swinging and arriving fast cost more."""
    tightness = np.maximum(1.0 - world.voyage[:, ROOM] / _MARGIN, 0.0)
    swing = np.minimum(np.abs(world.state[:, RATE + 2]) / 0.2, 2.0)
    running = distance_before - world.voyage[:, DISTANCE] - seconds * (1.0 + 12.0 * tightness**2 + swing**2)
    arrival = np.maximum(PRIZE - 20.0 * world.state[:, VELOCITY] ** 2, 0.2 * PRIZE)
    return running + (world.ending == Ending.SUCCESS) * arrival - (world.ending == Ending.COLLISION) * PRIZE


class PortTask:
    """An action is the thrust and the rudder as shares of their limits, held for a period."""

    terminal = (Ending.SUCCESS, Ending.COLLISION)
    actions = 2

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
        self._lookout = observations.VesselObservations(vessel, count, features, vessel.range)
        self.world = PortWorld(vessel, protocol, count)
        self._ticks = max(1, round((period or vessel.policy_period) / self.world.dt))
        self.period = round(self._ticks * self.world.dt, 9)
        self.reset(seed)

    def reset(self, seed: int) -> None:
        self._keys = rng.KeySource(seed + 2**64)  # no evaluation has such a seed, so its ports are never seen here
        self.restart(self.world.everyone)

    def restart(self, rows: Mask) -> None:
        self.world.reset(rows, self._keys.take(rows))
        self._lookout.forget(rows)

    def observe(self) -> Observations:
        return self._lookout(self.world.state, self.world.goal, self.world.ranges)

    def truth(self) -> Observations:
        """How this vessel differs from its file."""
        vessel, hull = self.world.vessel, self.world.hull
        drag = hull[:, DRAG] * vessel.speed_scale**2 / vessel.max_thrust
        ratios = [hull[:, MASS] / vessel.mass, hull[:, TURN_RATE] / vessel.turn_rate, 1.0 + drag]
        return np.log(ratios, dtype=np.float32).T

    def step(self, action: Array) -> Outcome:
        world, before = self.world, self.world.voyage[:, DISTANCE].copy()
        command = world.vessel.from_fraction(np.clip(action, -1.0, 1.0, dtype=float))
        world.step(command, self._ticks)
        self._lookout.feel(world.state, command, self.period)
        return Outcome(reward(world, before, self.period), world.ending.astype(float))
