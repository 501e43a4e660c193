"""The batched waypoint task that policies learn on: the on-board filter and features over a `World`."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from auv_core.arrays import Array, Mask, Observations
from auv_core.estimation.estimators import EstimatorKind, make_estimator
from auv_core.guidance.reference import REFERENCE_SIZE
from auv_core.observations.builder import DEFAULT_FEATURES, Features
from auv_core.vehicle.underwater import Vehicle
from auv_sim import rng
from auv_sim.physics.world import World
from auv_sim.protocol import Protocol
from auv_sim.rewards import Reward, Step
from auv_sim.tasks import episodes
from auv_sim.tasks.episodes import Ending


class Outcome(NamedTuple):
    reward: Array
    ending: Array  # an `Ending` for each vehicle; those that ended wait for `restart`


class WaypointTask:
    """A protocol's episodes. An action is each thruster's share of its limit, held for a period."""

    terminal: tuple[Ending, ...] = ()  # the endings after which nothing more is to be had

    def __init__(
        self,
        vehicle: Vehicle,
        protocol: Protocol,
        count: int,
        seed: int = 0,
        *,
        speed: float = math.inf,
        features: Sequence[str] = DEFAULT_FEATURES,
        rewards: Mapping[str, float] | None = None,
        senses: EstimatorKind = "filtered",
        period: float | None = None,
    ) -> None:
        self.vehicle, self.speed, self.actions = vehicle, speed, vehicle.thrusters
        self.world = World(vehicle, protocol.fitted(vehicle), count, vehicle.odometry_period)
        self.reference = np.zeros((count, REFERENCE_SIZE))
        self.scores = np.zeros((count, episodes.SCORE_SIZE))
        self._ticks = max(1, round((period or vehicle.policy_period) / self.world.dt))
        self.period = round(self._ticks * self.world.dt, 9)
        self._filter = make_estimator(senses, vehicle, count)
        self._filter_every = 1 if senses == "filtered" else self._ticks
        self._all_features = Features(vehicle, count)
        self._features = Features(vehicle, count, features)
        self._reward = Reward(rewards)
        self._action = np.zeros((count, vehicle.thrusters))
        self._thrust = np.zeros((count, vehicle.thrusters))
        self._steps = np.full(count, self._filter_every * self.world.dt)
        self.reset(seed)

    def reset(self, seed: int) -> None:
        self._keys = rng.KeySource(seed)
        self._begin(self.world.everyone)
        self._score()

    def observe(self) -> Observations:
        return self._features(self._filter.estimate, self.reference, self._thrust)

    def whole_state(self) -> Observations:
        """The usual features of the true state, for the critic of a policy that sees little."""
        state = np.pad(self.world.state, ((0, 0), (0, 6)))
        return self._all_features(state, self.reference, self._thrust)

    def truth(self) -> Observations:
        """What the simulator knows and the policy does not, scaled to about one, for a critic."""
        length, speed, _ = self.vehicle.scales
        world, errors = self.world, self.scores[:, episodes.CROSS_TRACK_VECTOR : episodes.CURRENT]
        errors = errors / np.repeat([0.08 * length, 0.08 * speed], 3)
        parts = (
            errors / (1.0 + np.abs(errors) / 3.0),
            self.scores[:, episodes.CURRENT : episodes.UP_VECTOR + 2] * [*[4.0 / speed] * 3, 4.0, 4.0],
            np.tanh(4.0 * self.scores[:, episodes.HEADING_ERROR, None]),
            (world.variation - [1.0, 1.0, 1.0, 0.0]) * [3.0, 2.0, 2.0, 30.0],
            2.0 * (world.actuators.health - 1.0),
            5.0 * world.actuators.delay[:, None],
        )
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def step(self, action: Array) -> Outcome:
        action = np.clip(action, -1.0, 1.0, dtype=float)
        self._fly(action)
        reward = self._reward(Step(self.vehicle, self.world.state, self.scores, action, self._action))
        self._action = action
        return Outcome(reward, self._endings())

    def restart(self, rows: Mask) -> None:
        """Begin new episodes in those rows."""
        self._begin(rows)
        self._score()

    def _fly(self, shares: Array) -> None:
        world, answer = self.world, self.vehicle.from_fraction(shares)
        for tick in range(1, self._ticks + 1):
            self._thrust = world.sensors.answered(answer, self._thrust)
            measured = world.step(self._thrust)
            if tick % self._filter_every == 0:
                self._filter.update(measured, self._thrust, self._steps)
        self._score()

    def _endings(self) -> Array:
        world = self.world
        return episodes.endings(world.protocol, world.state, self.scores, world.time)

    def _score(self) -> None:
        episodes.score(self.scores, self.world.state, self.reference, self.world.current, self.vehicle.scales)

    def _begin(self, rows: Mask) -> None:
        keys = self._keys.take(rows)
        self._launch(rows, keys)
        self.reference[rows] = episodes.draw_references(self.world.protocol, keys, self.world.state[rows], self.speed)

    def _launch(self, rows: Mask, keys: rng.Keys, position: Array | None = None) -> None:
        self.world.reset(rows, keys, position)
        self._action[rows] = self._thrust[rows] = 0.0
        self._filter.restart(rows, self.world.sensors.measured)
