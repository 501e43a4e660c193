"""Soft actor-critic (Haarnoja et al. 2018), with n-step returns and critics that see the true state."""

import copy
import math

import torch
from torch import Tensor, nn

from auv_lab.networks import Actor, Critics
from auv_lab.optimizer import Adam
from auv_lab.recipe import Recipe
from auv_lab.replay import Batch


class Sac(nn.Module):
    """A state is the policy's observation, followed by what only the critics may know."""

    def __init__(self, recipe: Recipe, observations: int, states: int, actions: int, device: str) -> None:
        super().__init__()
        self.recipe, self.observations, self.updates = recipe, observations, 0
        with torch.device(device):
            self.actor = Actor(observations, actions, recipe.actor)
            self.critics = Critics(states + actions, recipe.critic)
            self.log_alpha = nn.Parameter(torch.tensor([math.log(0.05)]))
        self.targets = copy.deepcopy(self.critics).requires_grad_(False)
        # The running average of the actor is what gets exported: it is steadier than the last one.
        self.average = copy.deepcopy(self.actor).requires_grad_(False)
        self.critic_optimizer = Adam(self.critics.parameters())
        self.actor_optimizer = Adam([*self.actor.parameters(), self.log_alpha])
        self._precision = torch.autocast(device, torch.bfloat16, enabled=recipe.precision == "bfloat16")

    @torch.no_grad()
    def explore(self, state: Tensor) -> Tensor:
        with self._precision:
            return self.actor.sample(state[:, : self.observations])[0]

    def update(self, batch: Batch) -> None:
        recipe = self.recipe
        self.updates += 1
        youth = 1 / (1 + self.updates / recipe.decay_updates)
        rate = youth * recipe.learning_rate
        entropy = batch.action.shape[1] * (youth * recipe.entropy + (1 - youth) * recipe.final_entropy)
        alpha = self.log_alpha.detach().exp()

        with torch.no_grad(), self._precision:
            action, log_prob = self.actor.sample(batch.next_state[:, : self.observations])
            value = self.targets(batch.next_state, action).amin(0) - alpha * log_prob
            target = batch.reward + batch.discount * value
        with self._precision:
            critic_loss = nn.functional.smooth_l1_loss(self.critics(batch.state, batch.action), target.expand(2, -1))
        self.critic_optimizer.descend(critic_loss, rate)

        if self.updates % recipe.actor_every == 0:
            with self._precision:
                action, log_prob = self.actor.sample(batch.state[:, : self.observations])
                actor_loss = (alpha * log_prob - self.critics(batch.state, action).mean(0)).mean()
            alpha_loss = -self.log_alpha[0] * (log_prob.detach().mean() + entropy)
            self.actor_optimizer.descend(actor_loss + alpha_loss, rate)
            _follow(self.targets, self.critics, min(1.0, recipe.tau * recipe.actor_every))
            _follow(self.average, self.actor, min(1.0, 25 * recipe.actor_every / self.updates))


@torch.no_grad()
def _follow(slow: nn.Module, fast: nn.Module, share: float) -> None:
    torch._foreach_lerp_(list(slow.parameters()), list(fast.parameters()), share)
