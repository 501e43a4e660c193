"""What the trainer asks of an algorithm.

An observation is what the policy sees. A state is the observation followed by privileged values from the simulator,
which only critics see. An action has one entry in [-1, 1] for each actuator.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from auv_core.arrays import Array, Mask, Observations
from auv_lab.recipe import Recipe

# The losses of one update and any other figures to log, by name. They are detached tensors rather than floats, because
# reading a tensor waits for its device.
Losses = dict[str, Tensor]

# The exported network is a running average that looks back over about 1/25 of the updates so far. A longer average is
# steadier, but lags further behind the network in training.
AVERAGING_RATE = 25


class Problem(NamedTuple):
    observation_size: int
    state_size: int
    action_size: int
    discount: float
    device: str


class Transition(NamedTuple):
    """One step of every vehicle."""

    state: Observations
    action: Observations
    reward: Array
    next_state: Observations
    done: Mask  # The episode was terminated or truncated.
    terminated: Mask  # No more reward can follow, so the value of `next_state` is zero.


class Learner(ABC):
    """A checkpoint keeps the tensors that `auv_lab.training.checkpoint` lists for each algorithm."""

    name: ClassVar[str] = "SAC"
    policy_takes_noise: ClassVar[bool] = False  # Whether Gaussian noise follows the observation in the policy's input.

    def __init__(self, recipe: Recipe, problem: Problem) -> None:
        self.recipe = recipe
        self.problem = problem
        self.updates = 0
        self._autocast = torch.autocast(problem.device, torch.bfloat16, enabled=recipe.precision == "bfloat16")

    @property
    def lr_scale(self) -> float:
        """The learning rate as a fraction of its initial value. It falls from 1 towards 0."""
        return 1 / (1 + self.updates / self.recipe.decay_updates)

    @property
    def learning_rate(self) -> float:
        return self.lr_scale * self.recipe.learning_rate

    @property
    def steps_per_sample(self) -> int:
        """How many consecutive steps of one vehicle make one sample of the replay buffer."""
        return self.recipe.n_step

    @abstractmethod
    def sample_action(self, state: Observations) -> Observations:
        """An exploring action for each vehicle."""

    @abstractmethod
    def store(self, transition: Transition) -> None:
        """Add the outcome of the latest `sample_action` to the replay buffer."""

    @abstractmethod
    def update(self) -> Losses:
        """Take one gradient step on a batch from the replay buffer."""

    @abstractmethod
    def policy(self) -> nn.Module:
        """The network to export."""

    def _observation(self, state: Observations | Tensor) -> Tensor:
        """The part of each state that the policy sees, on the learner's device."""
        return torch.as_tensor(state[:, : self.problem.observation_size], device=self.problem.device)


@torch.no_grad()
def polyak_update(target: nn.Module, source: nn.Module, tau: float) -> None:
    """target <- (1 - tau) target + tau source, with tau capped at 1."""
    torch._foreach_lerp_(list(target.parameters()), list(source.parameters()), min(1.0, tau))
