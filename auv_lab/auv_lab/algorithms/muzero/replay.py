"""MuZero's memory: the latest steps of a batch of vehicles, read back as sequences."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from auv_core.arrays import Array
from auv_lab.algorithms.learner import Problem, Transition


class Sequences(NamedTuple):
    """Steps x batch."""

    observation: Tensor
    move: Tensor
    reward: Tensor
    value: Tensor  # some real rewards, and then the value that the search found
    visits: Tensor
    terminal: Tensor
    alive: Tensor  # 0 for the steps that belong to a later episode


class SequenceReplay:
    def __init__(self, capacity: int, problem: Problem, vehicles: int, moves: int, unroll: int, steps: int) -> None:
        self.span = unroll + steps + 1
        self._length = max(capacity // vehicles, 2 * self.span)
        self._problem, self._unroll, self._steps, self._added = problem, unroll, steps, 0
        self._observations = np.zeros((self._length, vehicles, problem.observations), np.float32)
        self._visits = np.zeros((self._length, vehicles, moves), np.float32)
        self._facts = np.zeros((self._length, vehicles, 5), np.float32)

    def add(self, experience: Transition, move: Array, visits: Array, value: Array) -> None:
        at, self._added = self._added % self._length, self._added + 1
        self._observations[at], self._visits[at] = experience.state[:, : self._problem.observations], visits
        self._facts[at] = np.column_stack([move, experience.reward, value, experience.ended, experience.terminal])

    def sample(self, size: int) -> Sequences:
        kept, span, gamma = self._unroll + 1, self.span, self._problem.discount
        first = torch.randint(max(0, self._added - self._length), self._added - span + 1, (size,)).numpy()
        when, who = (
            (first + np.arange(span)[:, None]) % self._length,
            torch.randint(self._facts.shape[1], (size,)).numpy(),
        )
        move, reward, value, ended, terminal = np.moveaxis(self._facts[when, who], -1, 0)
        cut = ended - terminal  # what would have followed is not known, so there the search's value stands
        target = value
        for _ in range(self._steps):
            end = len(target) - 1
            target = np.where(cut[:end], value[:end], reward[:end] + gamma * (1 - ended[:end]) * target[1:])
        alive = np.cumsum(ended, axis=0) == ended
        observations, visits = self._observations[when[:kept], who], self._visits[when[:kept], who]
        parts = observations, move, reward, target, visits, terminal, alive
        return Sequences(
            *(torch.as_tensor(each[:kept], dtype=torch.float32, device=self._problem.device) for each in parts)
        )
