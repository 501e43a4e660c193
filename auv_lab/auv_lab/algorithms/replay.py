"""A replay buffer of n-step transitions, collected from a batch of vehicles."""

from collections import deque
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from auv_core.arrays import Mask, Observations
from auv_lab.algorithms.learner import Problem, Transition


class Batch(NamedTuple):
    """The target for Q(state, action) is reward + discount * V(next_state)."""

    state: Tensor
    action: Tensor
    reward: Tensor  # The discounted sum over n steps, or fewer if the episode ended.
    discount: Tensor  # gamma to the power of those steps, or 0 if the episode terminated.
    next_state: Tensor


class ReplayBuffer:
    """A ring of rows. A row holds the fields of `Batch` side by side, so that sampling is one gather."""

    def __init__(self, capacity: int, problem: Problem, n_step: int) -> None:
        self._widths = [problem.state_size, problem.action_size, 1, 1, problem.state_size]
        self._reward_column = problem.state_size + problem.action_size
        self._discount_column = self._reward_column + 1
        self._next_state_columns = slice(self._discount_column + 1, None)
        self.rows = torch.empty(capacity, sum(self._widths), device=problem.device)
        self._rows_added = 0
        self._n_step = n_step
        self._gamma = problem.discount
        # For each of the latest steps: the rows that began there, and which of their episodes are still running.
        self._pending: deque[tuple[Observations, Mask]] = deque()

    def __len__(self) -> int:
        return min(self._rows_added, len(self.rows))

    def add(self, transition: Transition) -> None:
        self._begin_rows(transition)
        for rows, running in self._pending:
            rows[:, self._reward_column] += running * rows[:, self._discount_column] * transition.reward
            rows[:, self._discount_column] *= np.where(running, self._gamma * ~transition.terminated, 1.0)
            np.copyto(rows[:, self._next_state_columns], transition.next_state, where=running[:, None])
            running &= ~transition.done
        if len(self._pending) == self._n_step:
            complete_rows, _ = self._pending.popleft()
            self._write(complete_rows)

    def sample(self, size: int) -> Batch:
        rows = self.rows.index_select(0, torch.randint(len(self), (size,), device=self.rows.device))
        state, action, reward, discount, next_state = rows.split(self._widths, dim=1)
        return Batch(state, action, reward[:, 0], discount[:, 0], next_state)

    def _begin_rows(self, transition: Transition) -> None:
        count = len(transition.state)
        reward = np.zeros((count, 1), np.float32)
        discount = np.ones((count, 1), np.float32)
        rows = np.concatenate([transition.state, transition.action, reward, discount, transition.next_state], axis=1)
        self._pending.append((rows, np.ones(count, bool)))

    def _write(self, rows: Observations) -> None:
        indices = (self._rows_added + torch.arange(len(rows), device=self.rows.device)) % len(self.rows)
        self.rows[indices] = torch.from_numpy(rows).to(self.rows.device)
        self._rows_added += len(rows)
