"""What the trainer asks of an algorithm."""

from typing import NamedTuple

import torch
from torch import nn

from auv_core.arrays import Array, Mask, Observations
from auv_lab.recipe import Recipe


class Problem(NamedTuple):
    observations: int  # the first values of a state; the rest are for critics alone
    states: int
    actions: int
    discount: float
    device: str


class Transition(NamedTuple):
    """One step of every vehicle."""

    state: Observations
    action: Observations
    reward: Array
    after: Observations
    ended: Mask
    terminal: Mask  # nothing more is to be had; any other ending only cut the episode short


class Learner(nn.Module):
    """Its `state_dict` is all that a checkpoint keeps."""

    name = "SAC"
    samples = False  # whether its `policy` takes noise after the observation

    def __init__(self, recipe: Recipe, problem: Problem) -> None:
        super().__init__()
        self.recipe, self.problem, self.updates = recipe, problem, 0
        self._precision = torch.autocast(problem.device, torch.bfloat16, enabled=recipe.precision == "bfloat16")

    @property
    def lr_scale(self) -> float:
        """From 1 towards 0 as the updates go by: the learning rate's share of its first value."""
        return 1 / (1 + self.updates / self.recipe.decay_updates)

    @property
    def span(self) -> int:
        """The steps of one vehicle that a sample covers."""
        return self.recipe.n_step

    def explore(self, state: Observations) -> Observations:
        raise NotImplementedError

    def remember(self, experience: Transition) -> None:
        raise NotImplementedError

    def update(self) -> None:
        raise NotImplementedError

    def policy(self) -> nn.Module:
        """What is exported: from observations to actions in [-1, 1]."""
        raise NotImplementedError


@torch.no_grad()
def polyak_update(slow: nn.Module, fast: nn.Module, share: float) -> None:
    torch._foreach_lerp_(list(slow.parameters()), list(fast.parameters()), min(1.0, share))
