"""A replay buffer of n-step transitions, gathered from a batch of vehicles."""

from collections import deque
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from auv_core.arrays import Mask, Observations
from auv_lab.algorithms.learner import Problem, Transition


class Batch(NamedTuple):
    state: Tensor
    action: Tensor
    reward: Tensor  # the discounted sum over the steps
    discount: Tensor  # of the value of `next_state`
    next_state: Tensor


class Replay:
    def __init__(self, capacity: int, problem: Problem, steps: int) -> None:
        _, states, actions, gamma, device = problem
        self.rows = torch.empty(capacity, 2 * states + actions + 2, device=device)
        self.added = 0
        self._widths = [states, actions, 1, 1, states]
        self._reward_at = states + actions
        self._steps, self._gamma = steps, gamma
        self._growing: deque[tuple[Observations, Mask]] = deque()

    def __len__(self) -> int:
        return min(self.added, len(self.rows))

    def add(self, experience: Transition) -> None:
        state, action, reward, after, ended, terminal = experience
        count, at = len(state), self._reward_at
        empty = np.broadcast_to(np.array([0, 1], np.float32), (count, 2))
        self._growing.append((np.concatenate([state, action, empty, after], axis=1), np.ones(count, bool)))
        for rows, going in self._growing:
            rows[:, at] += going * rows[:, at + 1] * reward
            rows[:, at + 1] *= np.where(going, self._gamma * ~terminal, 1.0)
            np.copyto(rows[:, at + 2 :], after, where=going[:, None])
            going &= ~ended
        if len(self._growing) == self._steps:
            where = (self.added + torch.arange(count, device=self.rows.device)) % len(self.rows)
            self.rows[where] = torch.from_numpy(self._growing.popleft()[0]).to(self.rows.device)
            self.added += count

    def sample(self, size: int) -> Batch:
        rows = self.rows.index_select(0, torch.randint(len(self), (size,), device=self.rows.device))
        state, action, reward, discount, after = rows.split(self._widths, dim=1)
        return Batch(state, action, reward[:, 0], discount[:, 0], after)
