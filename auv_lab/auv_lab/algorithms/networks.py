"""SAC's networks."""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn


class Actor(nn.Module):
    """A squashed Gaussian policy. Calling it gives the deterministic action, in [-1, 1]."""

    def __init__(self, observations: int, actions: int, hidden: Sequence[int]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise([observations, *hidden]))
        self.head = nn.Linear(hidden[-1], 2 * actions)
        with torch.no_grad():
            self.head.weight *= 0.1

    def _distribution(self, x: Tensor) -> tuple[Tensor, ...]:
        for layer in self.layers:
            x = layer(x).relu_()
        return tuple(self.head(x).float().chunk(2, dim=-1))

    def forward(self, observation: Tensor) -> Tensor:
        return self._distribution(observation)[0].tanh()

    def sample(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        """An action and its log-probability."""
        mean, raw = self._distribution(observation)
        log_std = 2.5 * raw.tanh() - 2.0
        noise = torch.randn_like(mean)
        action = torch.addcmul(mean, log_std.exp(), noise).tanh()
        terms = 0.5 * noise.square() + log_std + (1.000001 - action.square()).log()
        return action, -terms.sum(-1) - 0.5 * math.log(2 * math.pi) * mean.shape[-1]


class Critics(nn.Module):
    """Twin Q networks, stacked so that each layer of both is one batched product."""

    def __init__(self, inputs: int, hidden: Sequence[int]) -> None:
        super().__init__()
        shapes = list(pairwise([inputs, *hidden, 1]))
        self.weights = [nn.Parameter((2 * torch.rand(2, a, b) - 1) / math.sqrt(a)) for a, b in shapes]
        self.biases = [nn.Parameter(torch.zeros(2, 1, b)) for _, b in shapes]
        self.registered = nn.ParameterList([*self.weights, *self.biases])

    def forward(self, state: Tensor, action: Tensor) -> Tensor:
        """Both values, as 2 x batch."""
        x = torch.cat([state, 2.0 * action], dim=-1).expand(2, -1, -1)
        for weight, bias in zip(self.weights[:-1], self.biases, strict=False):
            x = torch.baddbmm(bias, x, weight).relu_()
        # The last layer stays in float32: values differ between actions in their third digit.
        with torch.autocast(x.device.type, enabled=False):
            return torch.baddbmm(self.biases[-1], self.weights[-1].mT, x.float().mT)[:, 0]
