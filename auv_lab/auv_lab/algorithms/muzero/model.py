"""MuZero's three learned functions: representation, dynamics and prediction."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

# Rewards and values are categorical distributions. The bins are evenly spaced in sign(x) log(1 + |x|), so they lie
# closest together near zero.
_BINS = 31
_LOG_SUPPORT_LIMIT = 3.2  # The outermost bins are at +-23.5, beyond the scaled returns of a port episode.
_MOVE_INPUT_GAIN = 4.0  # Gives the one-hot move more weight beside the many latent inputs. It was tuned.
_CONTINUE_LOGIT_BIAS = 3.0  # An untrained model gives an episode a 95% chance of continuing, as nearly all steps do.


def _mlp(*widths: int) -> nn.Sequential:
    """Linear layers with ReLUs between them."""
    modules: list[nn.Module] = []
    for fan_in, fan_out in pairwise(widths):
        if modules:
            modules.append(nn.ReLU(inplace=True))
        modules.append(nn.Linear(fan_in, fan_out))
    return nn.Sequential(*modules)


class Model(nn.Module):
    support: Tensor  # The value of each bin.

    def __init__(
        self,
        observation_size: int,
        move_count: int,
        latent_size: int,
        representation_hidden: Sequence[int],
        hidden: Sequence[int],
    ) -> None:
        super().__init__()
        self.move_count = move_count
        self.latent_size = latent_size
        self.representation = _mlp(observation_size, *representation_hidden, latent_size)
        self.dynamics = _mlp(latent_size + move_count, *hidden, latent_size + 1 + _BINS)
        self.prediction = _mlp(latent_size, *hidden, move_count + _BINS)
        log_support = torch.linspace(-_LOG_SUPPORT_LIMIT, _LOG_SUPPORT_LIMIT, _BINS)
        self.register_buffer("support", log_support.sign() * log_support.abs().expm1())
        # An untrained model predicts the same reward and value everywhere, so the first searches chase no noise.
        with torch.no_grad():
            for network in (self.dynamics, self.prediction):
                network[-1].get_parameter("weight")[-_BINS:] = 0.0

    def represent(self, observation: Tensor) -> Tensor:
        return self._normalise(self.representation(observation))

    def step(self, latent: Tensor, move: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For a one-hot `move`: the next latent state, the logit of the episode continuing, and the reward's logits."""
        output = self.dynamics(torch.cat([latent, _MOVE_INPUT_GAIN * move], dim=-1))
        change, continue_logit, reward_logits = output.split([self.latent_size, 1, _BINS], dim=-1)
        return self._normalise(latent + change), continue_logit[:, 0].float() + _CONTINUE_LOGIT_BIAS, reward_logits

    def predict(self, latent: Tensor) -> tuple[Tensor, ...]:
        """The logits of the policy and of the value."""
        return tuple(self.prediction(latent).float().split([self.move_count, _BINS], dim=-1))

    def forward(self, features: Tensor, latent: Tensor, move: Tensor) -> tuple[Tensor, ...]:
        """The fields of a `Prediction`, for each row of `features` and then for each `latent` after its `move`.

        Either group may have no rows. One ONNX graph thus serves as both initial and recurrent inference.
        """
        root = self.represent(features)
        next_latent, continue_logit, reward_logits = self.step(latent, move)
        latent = torch.cat([root, next_latent])
        root_padding = torch.zeros_like(root[:, 0])  # No move leads to a root.
        reward = torch.cat([root_padding, self.expectation(reward_logits)])
        continue_probability = torch.cat([root_padding, continue_logit.sigmoid()])
        policy_logits, value_logits = self.predict(latent)
        return latent, reward, continue_probability, policy_logits.softmax(-1), self.expectation(value_logits)

    def expectation(self, logits: Tensor) -> Tensor:
        return (logits.float().softmax(-1) * self.support).sum(-1)

    def two_hot_loss(self, logits: Tensor, target: Tensor) -> Tensor:
        """Cross-entropy against the two bins on either side of `target`, weighted so that their mean is `target`."""
        target = target.clamp(self.support[0], self.support[-1])[..., None].contiguous()
        upper = torch.bucketize(target, self.support).clamp(1, _BINS - 1)
        lower = upper - 1
        upper_weight = (target - self.support[lower]) / (self.support[upper] - self.support[lower])
        log_prob = logits.float().log_softmax(-1)
        return -torch.lerp(log_prob.gather(-1, lower), log_prob.gather(-1, upper), upper_weight)[..., 0]

    def _normalise(self, latent: Tensor) -> Tensor:
        return nn.functional.layer_norm(latent.float(), [self.latent_size])
