"""The batched waypoint task that policies learn on: the on-board control loop and features over a `World`."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from auv_core.arrays import Array, Mask, Observations
from auv_core.control.loop import ControlLoop
from auv_core.estimation.estimators import EstimatorKind
from auv_core.guidance.reference import REFERENCE_SIZE
from auv_core.observations.builder import DEFAULT_FEATURES, Features
from auv_core.state import ESTIMATE_SIZE, STATE_SIZE
from auv_core.vehicle.underwater import Vehicle
from auv_sim import rng
from auv_sim.closed_loop import ClosedLoop, whole_period
from auv_sim.physics.world import World
from auv_sim.protocol import Protocol
from auv_sim.rewards import Reward, Step
from auv_sim.tasks import episodes
from auv_sim.tasks.episodes import Ending
from auv_sim.tasks.privileged import privileged_observations


class Outcome(NamedTuple):
    reward: Array
    ending: Array  # an `Ending` for each vehicle; those that ended wait for `restart`


class _AgentLaw:
    """Stands in the control loop for the agent that is learning, and answers with the thrust that the agent chose."""

    def __init__(self, period: float, estimator_kind: EstimatorKind) -> None:
        self.period = period
        self.estimator_kind = estimator_kind
        self.filtered = estimator_kind == "filtered"
        self.thrust = np.zeros(0)

    def reset(self) -> None:
        """It has no memory."""

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        return self.thrust


class WaypointTask:
    """A protocol's episodes. An action is each thrust as a fraction of its limit, and is held for one period."""

    terminal: tuple[Ending, ...] = ()  # the endings after which no more reward follows; the others are truncations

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
        self.vehicle = vehicle
        self.speed = speed
        self.action_size = vehicle.thrusters
        self.world = World(vehicle, protocol.fitted(vehicle), count, vehicle.odometry_period)
        self.period = whole_period(period or vehicle.policy_period, self.world.dt)
        self.reference = np.zeros((count, REFERENCE_SIZE))
        self.scores = np.zeros((count, episodes.SCORE_SIZE))

        self._agent = _AgentLaw(self.period, senses)
        self._loop = ControlLoop(vehicle, self._agent, count, protected=False)
        self._closed_loop = ClosedLoop(self._loop, self.world.step, self.world.dt)
        self._features = Features(vehicle, count, features)
        self._default_features = Features(vehicle, count)
        self._reward = Reward(rewards)
        self._last_action = np.zeros((count, vehicle.thrusters))
        self.reset(seed)

    def reset(self, seed: int) -> None:
        """Begin the first episodes of `seed`."""
        self._keys = rng.KeySource(seed)
        self.restart(self.world.all_rows)

    def restart(self, rows: Mask) -> None:
        """Begin new episodes in those rows."""
        self._begin_episodes(rows)
        self._score()

    def observe(self) -> Observations:
        """What the policy sees."""
        return self._features(self._loop.law_input, self.reference, self._closed_loop.thrust)

    def true_features(self) -> Observations:
        """The default features of the true state, for the critic of a policy that sees little."""
        estimate = np.zeros((len(self.reference), ESTIMATE_SIZE))
        estimate[:, :STATE_SIZE] = self.world.state
        return self._default_features(estimate, self.reference, self._closed_loop.thrust)

    def privileged_observations(self) -> Observations:
        """What the simulator knows and the policy does not, for a critic."""
        return privileged_observations(self.vehicle, self.world, self.scores)

    def step(self, action: Array) -> Outcome:
        action = np.clip(action, -1.0, 1.0, dtype=float)
        self._run_period(action)
        reward = self._reward(Step(self.vehicle, self.world.state, self.scores, action, self._last_action))
        self._last_action = action
        return Outcome(reward, self._endings())

    def _run_period(self, thrust_fraction: Array) -> None:
        self._agent.thrust = self.vehicle.from_fraction(thrust_fraction)
        self._closed_loop.step_to_next_decision(self.reference)
        self._score()

    def _score(self) -> None:
        episodes.score(self.scores, self.world.state, self.reference, self.world.current, self.vehicle.scales)

    def _endings(self) -> Array:
        world = self.world
        return episodes.endings(world.protocol, world.state, self.scores, world.time)

    def _begin_episodes(self, rows: Mask) -> None:
        keys = self._keys.take(rows)
        self._reset_vehicles(rows, keys)
        self.reference[rows] = episodes.draw_references(self.world.protocol, keys, self.world.state[rows], self.speed)

    def _reset_vehicles(self, rows: Mask, keys: rng.Keys, position: Array | None = None) -> None:
        self.world.reset(rows, keys, position)
        self._closed_loop.restart(rows, self.world.sensors.measured)
        self._last_action[rows] = 0.0
