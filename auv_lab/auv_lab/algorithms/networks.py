"""SAC's networks."""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

LOG_SQRT_2PI = 0.5 * math.log(2 * math.pi)  # The constant term of a Gaussian's negative log-density.

_ONE_PLUS_EPSILON = 1.000001  # Keeps the logarithm finite where tanh has rounded to 1.
_HEAD_INIT_SCALE = 0.1  # A small last layer starts the mean action near zero, away from where tanh saturates.
# The log of the standard deviation stays within -4.5 to 0.5, so the policy becomes neither deterministic nor bang-bang.
_LOG_STD_CENTRE = -2.0
_LOG_STD_HALF_RANGE = 2.5
_ACTION_INPUT_GAIN = 2.0  # Gives the few action inputs more weight beside the many state inputs. It was tuned.


def log_tanh_derivative(action: Tensor) -> Tensor:
    """log(1 - tanh(u)^2) for action = tanh(u), which is what squashing takes from a log-probability."""
    return (_ONE_PLUS_EPSILON - action.square()).log()


class Actor(nn.Module):
    """A Gaussian policy squashed by tanh. Calling it gives the deterministic action."""

    def __init__(self, observation_size: int, action_size: int, hidden: Sequence[int]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*shape) for shape in pairwise([observation_size, *hidden]))
        self.head = nn.Linear(hidden[-1], 2 * action_size)
        with torch.no_grad():
            self.head.weight *= _HEAD_INIT_SCALE

    def forward(self, observation: Tensor) -> Tensor:
        mean, _ = self._mean_and_raw_log_std(observation)
        return mean.tanh()

    def sample(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        """A reparameterised action and its log-probability."""
        mean, raw_log_std = self._mean_and_raw_log_std(observation)
        log_std = _LOG_STD_HALF_RANGE * raw_log_std.tanh() + _LOG_STD_CENTRE
        noise = torch.randn_like(mean)
        action = torch.addcmul(mean, log_std.exp(), noise).tanh()
        negative_log_prob = 0.5 * noise.square() + log_std + log_tanh_derivative(action)
        return action, -negative_log_prob.sum(-1) - LOG_SQRT_2PI * mean.shape[-1]

    def _mean_and_raw_log_std(self, x: Tensor) -> tuple[Tensor, ...]:
        for layer in self.layers:
            x = layer(x).relu_()
        return tuple(self.head(x).float().chunk(2, dim=-1))


class TwinCritics(nn.Module):
    """Two Q networks, stacked so that each layer of both is one batched matrix product."""

    def __init__(self, input_size: int, hidden: Sequence[int]) -> None:
        super().__init__()
        # The forward pass reads these plain lists, which are quicker to index than a ParameterList.
        self.weights: list[nn.Parameter] = []
        self.biases: list[nn.Parameter] = []
        for fan_in, fan_out in pairwise([input_size, *hidden, 1]):
            uniform = 2 * torch.rand(2, fan_in, fan_out) - 1
            self.weights.append(nn.Parameter(uniform / math.sqrt(fan_in)))
            self.biases.append(nn.Parameter(torch.zeros(2, 1, fan_out)))
        self._registered = nn.ParameterList([*self.weights, *self.biases])

    def forward(self, state: Tensor, action: Tensor) -> Tensor:
        """Both Q values, as 2 x batch."""
        x = torch.cat([state, _ACTION_INPUT_GAIN * action], dim=-1).expand(2, -1, -1)
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            x = torch.baddbmm(bias, x, weight).relu_()
        # The last layer stays in float32, because the values of two actions may differ only in their third digit.
        with torch.autocast(x.device.type, enabled=False):
            return torch.baddbmm(self.biases[-1], self.weights[-1].mT, x.float().mT)[:, 0]
