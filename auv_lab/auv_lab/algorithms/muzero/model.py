"""MuZero's three learned functions: representation, dynamics and prediction."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

_BINS = 31


def _layers(*widths: int) -> nn.Sequential:
    pairs = [(nn.Linear(a, b), nn.ReLU(inplace=True)) for a, b in pairwise(widths)]
    return nn.Sequential(*[module for pair in pairs for module in pair][:-1])


class Model(nn.Module):
    """Rewards and values are distributions over bins, which lie closest together near zero."""

    support: Tensor

    def __init__(self, observations: int, moves: int, latent: int, outer: Sequence[int], inner: Sequence[int]) -> None:
        super().__init__()
        self.moves, self.width = moves, latent
        self.representation = _layers(observations, *outer, latent)
        self.dynamics = _layers(latent + moves, *inner, latent + 1 + _BINS)
        self.prediction = _layers(latent, *inner, moves + _BINS)
        even = torch.linspace(-3.2, 3.2, _BINS)
        self.register_buffer("support", even.sign() * even.abs().expm1())
        with torch.no_grad():
            for network in (self.dynamics, self.prediction):
                network[-1].get_parameter("weight")[-_BINS:] = 0.0

    def represent(self, observation: Tensor) -> Tensor:
        return self._normalised(self.representation(observation))

    def imagine(self, latent: Tensor, move: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For a one-hot `move`: the next latent state, and the logits of the episode going on and of the reward."""
        change, on, reward = self.dynamics(torch.cat([latent, 4.0 * move], dim=-1)).split([self.width, 1, _BINS], -1)
        return self._normalised(latent + change), on[:, 0].float() + 3.0, reward

    def predict(self, latent: Tensor) -> tuple[Tensor, ...]:
        """The logits of the moves and of the value."""
        return tuple(self.prediction(latent).float().split([self.moves, _BINS], dim=-1))

    def forward(self, features: Tensor, latent: Tensor, move: Tensor) -> tuple[Tensor, ...]:
        """A `Prediction` for each row of `features` and then for each imagined move. Either may have no rows."""
        seen, (imagined, on, reward) = self.represent(features), self.imagine(latent, move)
        latent, nothing = torch.cat([seen, imagined]), torch.zeros_like(seen[:, 0])
        reward, on = torch.cat([nothing, self.mean(reward)]), torch.cat([nothing, on.sigmoid()])
        prior, value = self.predict(latent)
        return latent, reward, on, prior.softmax(-1), self.mean(value)

    def mean(self, logits: Tensor) -> Tensor:
        return (logits.float().softmax(-1) * self.support).sum(-1)

    def surprise(self, logits: Tensor, target: Tensor) -> Tensor:
        """Cross-entropy against the two neighbouring bins, weighted so that their mean is `target`."""
        target = target.clamp(self.support[0], self.support[-1])[..., None].contiguous()
        above = torch.bucketize(target, self.support).clamp(1, _BINS - 1)
        share = (target - self.support[above - 1]) / (self.support[above] - self.support[above - 1])
        log_p = logits.float().log_softmax(-1)
        return -torch.lerp(log_p.gather(-1, above - 1), log_p.gather(-1, above), share)[..., 0]

    def _normalised(self, latent: Tensor) -> Tensor:
        return nn.functional.layer_norm(latent.float(), [self.width])
