"""MuZero's replay buffer: the latest steps of a batch of vehicles, read back as sequences."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from auv_core.arrays import Array, Observations
from auv_lab.algorithms.learner import Problem, Transition
from auv_lab.algorithms.muzero.search import Indices


class Decision(NamedTuple):
    """The move that each vehicle made, and the result of the search that it was drawn from."""

    move: Indices
    visits: Array
    value: Array


class SequenceBatch(NamedTuple):
    """Each is steps x batch, for a first step and the unrolled steps after it."""

    observation: Tensor
    move: Tensor
    reward: Tensor
    value: Tensor  # The n-step return, bootstrapped from the search's value.
    visits: Tensor
    terminated: Tensor
    same_episode: Tensor  # 1 for the steps in the first step's episode, and 0 for those in a later one.


class SequenceReplayBuffer:
    """A ring of steps, each with an entry for every vehicle."""

    def __init__(
        self, capacity: int, problem: Problem, vehicles: int, move_count: int, unroll: int, n_step: int
    ) -> None:
        self.steps_per_sample = unroll + n_step + 1
        self._problem = problem
        self._vehicles = vehicles
        self._unroll = unroll
        self._n_step = n_step
        self._length = max(capacity // vehicles, 2 * self.steps_per_sample)
        self._steps_added = 0
        self._observations = np.zeros((self._length, vehicles, problem.observation_size), np.float32)
        self._visits = np.zeros((self._length, vehicles, move_count), np.float32)
        # The move, reward, search value, done and terminated lie side by side, so that one gather reads them all.
        self._scalars = np.zeros((self._length, vehicles, 5), np.float32)

    def add(self, transition: Transition, decision: Decision) -> None:
        slot = self._steps_added % self._length
        self._steps_added += 1
        self._observations[slot] = transition.state[:, : self._problem.observation_size]
        self._visits[slot] = decision.visits
        self._scalars[slot] = np.column_stack(
            [decision.move, transition.reward, decision.value, transition.done, transition.terminated]
        )

    def sample(self, size: int) -> SequenceBatch:
        oldest_step = max(0, self._steps_added - self._length)
        first_step = torch.randint(oldest_step, self._steps_added - self.steps_per_sample + 1, (size,)).numpy()
        vehicle = torch.randint(self._vehicles, (size,)).numpy()
        slots = (first_step + np.arange(self.steps_per_sample)[:, None]) % self._length
        move, reward, search_value, done, terminated = np.moveaxis(self._scalars[slots, vehicle], -1, 0)
        earlier_endings = np.cumsum(done, axis=0) - done

        # The steps past the unrolled ones serve only the returns.
        unrolled = slice(self._unroll + 1)
        return SequenceBatch(
            observation=self._tensor(self._observations[slots[unrolled], vehicle]),
            move=self._tensor(move[unrolled]),
            reward=self._tensor(reward[unrolled]),
            value=self._tensor(self._n_step_returns(reward, search_value, done, terminated)),
            visits=self._tensor(self._visits[slots[unrolled], vehicle]),
            terminated=self._tensor(terminated[unrolled]),
            same_episode=self._tensor(earlier_endings[unrolled] == 0),
        )

    def _n_step_returns(self, reward: Array, search_value: Array, done: Array, terminated: Array) -> Array:
        """Each pass puts one more real reward in front of the search's value, and is one step shorter."""
        truncated = done - terminated
        returns = search_value
        for _ in range(self._n_step):
            steps = slice(len(returns) - 1)
            bootstrapped = reward[steps] + self._problem.discount * (1 - done[steps]) * returns[1:]
            # What would have followed a truncation is not known, so there the search's value stands.
            returns = np.where(truncated[steps], search_value[steps], bootstrapped)
        return returns

    def _tensor(self, array: Array | Observations) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self._problem.device)
