"""The batched waypoint task that policies learn on: the on-board filter and features over a `World`."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from auv_core import guidance
from auv_core.features import DEFAULT_FEATURES, Features, Observations
from auv_core.kernel import Array, Mask
from auv_core.senses import Senses, estimator
from auv_core.vehicle import Vehicle
from auv_sim import draws, episodes
from auv_sim.episodes import Ending
from auv_sim.protocol import Protocol
from auv_sim.rewards import Reward, Step
from auv_sim.world import World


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
        senses: Senses = "filtered",
        period: float | None = None,
    ) -> None:
        self.vehicle, self.speed, self.actions = vehicle, speed, vehicle.thrusters
        self.world = World(vehicle, protocol.fitted(vehicle), count, vehicle.odometry_period)
        self.reference = np.zeros((count, guidance.REFERENCE_SIZE))
        self.scores = np.zeros((count, episodes.SCORE_SIZE))
        self._ticks = max(1, round((period or vehicle.policy_period) / self.world.dt))
        self.period = round(self._ticks * self.world.dt, 9)
        self._filter = estimator(senses, vehicle, count)
        self._filter_every = 1 if senses == "filtered" else self._ticks
        self._all_features = Features(vehicle, count)
        self._features = Features(vehicle, count, features)
        self._reward = Reward(rewards)
        self._action = np.zeros((count, vehicle.thrusters))
        self._thrust = np.zeros((count, vehicle.thrusters))
        self._steps = np.full(count, self._filter_every * self.world.dt)
        self.reset(seed)

    def reset(self, seed: int) -> None:
        self._keys = draws.KeySource(seed)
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
        world, errors = self.world, self.scores[:, episodes.MISS_VECTOR : episodes.CURRENT]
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

    def _launch(self, rows: Mask, keys: draws.Keys, position: Array | None = None) -> None:
        self.world.reset(rows, keys, position)
        self._action[rows] = self._thrust[rows] = 0.0
        self._filter.restart(rows, self.world.sensors.measured)


class MissionTask(WaypointTask):
    """Everything that a mission asks for: legs at any speed, corners, stops, headings and holds.

    An episode is one leg. The next begins where and as the last ended, until the protocol's
    duration is up or the vehicle is lost.
    """

    def reset(self, seed: int) -> None:
        self._leg_ends = np.zeros(len(self.reference))
        self._spent = np.ones(len(self.reference), dtype=bool)
        super().reset(seed)

    def _score(self) -> None:
        # A policy is judged by where navigation says it is, as it cannot know better.
        believed = self.world.state.copy()
        believed[:, :3] += self.world.sensors.position_error
        reference = self.reference.copy()
        reference[:, guidance.HEADING] -= self.world.sensors.heading_bias
        episodes.score(self.scores, believed, reference, self.world.current, self.vehicle.scales)

    def _endings(self) -> Array:
        time, length = self.world.time, self.vehicle.length_scale
        lost = (self.scores[:, episodes.MISS] > 3 * length) | (self.scores[:, episodes.TILT] > 1.5)
        self._spent = lost | (time >= self.world.protocol.duration)
        is_leg = self.reference[:, guidance.START] != self.reference[:, guidance.END]
        arrived = is_leg & (self.scores[:, episodes.DISTANCE] < 0.12 * length)
        return np.where(arrived, Ending.SUCCESS, (lost | (time >= self._leg_ends)) * Ending.TIMEOUT)

    def _begin(self, rows: Mask) -> None:
        length, top, time = self.vehicle.scales
        if (fresh := rows & self._spent).any():
            self._launch(fresh, self._keys.take(fresh), np.array([0.0, 0.0, -200.0 * length]))
        u = draws.uniforms(self._keys.take(rows), draws.LEG, 14).T
        hold, flat_out = u[0] < 0.25, u[1] < 0.3
        azimuth, rise = 2 * math.pi * u[2], (2 * u[3] - 1) * np.where(u[4] < 0.3, 0.2, 1.0)
        level = np.sqrt(1 - rise * rise)
        direction = np.column_stack([level * np.cos(azimuth), level * np.sin(azimuth), rise])
        speed = top * np.where(flat_out & ~hold, guidance.FLAT_OUT, 0.08 + 0.67 * u[5])
        extent = np.where(hold, 0.0, 0.3 * length + 12 * time * np.minimum(speed, top) * u[6])
        state = self.world.state[rows]
        start = state[:, :3] + self.world.sensors.position_error[rows]
        start += (u[7:10].T - 0.5) * (length * u[10] ** 3)[:, None]
        turned = episodes.headings(state) + math.pi * (2 * u[11] - 1) ** 3
        heading = np.where(hold | (u[12] < 0.15), turned, np.where(u[12] < 0.3, azimuth, math.nan))
        end_speed = np.where(hold, 0.0, speed * np.clip(3 * u[13] - 0.9, 0.0, 1.0))
        end = start + extent[:, None] * direction
        self.reference[rows] = np.column_stack([start, end, speed, end_speed, heading, np.zeros_like(speed)])
        self._leg_ends[rows] = self.world.time[rows] + 11 * time
