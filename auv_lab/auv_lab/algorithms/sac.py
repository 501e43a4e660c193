"""Soft actor-critic (SAC; Haarnoja et al. 2018) with a learned temperature.

It differs from the paper in these ways: returns are n-step, the critics see privileged state and have a Huber loss,
the actor is updated less often than the critics and follows their mean, and the target entropy falls during training.
"""

import copy
import math

import torch
from torch import Tensor, nn
from torch.nn.functional import smooth_l1_loss

from auv_core.arrays import Observations
from auv_lab.algorithms.learner import AVERAGING_RATE, Learner, Losses, Problem, Transition, polyak_update
from auv_lab.algorithms.networks import Actor, TwinCritics
from auv_lab.algorithms.optimizer import Adam
from auv_lab.algorithms.replay import Batch, ReplayBuffer
from auv_lab.recipe import Recipe

_INITIAL_TEMPERATURE = 0.05  # It is learned from there. A higher start explores more at first, and learns later.
# Rewards are scaled so that a reward of 1 at every step has this value, whatever the discount. The critics' outputs
# then stay of the order of 1.
_VALUE_SCALE = 5


class Sac(Learner):
    def __init__(self, recipe: Recipe, problem: Problem) -> None:
        super().__init__(recipe, problem)
        with torch.device(problem.device):
            self.actor = Actor(problem.observation_size, problem.action_size, recipe.actor)
            self.critics = TwinCritics(problem.state_size + problem.action_size, recipe.critic)
            self.log_temperature = nn.Parameter(torch.tensor([math.log(_INITIAL_TEMPERATURE)]))
        self.target_critics = copy.deepcopy(self.critics).requires_grad_(False)
        self.average_actor = copy.deepcopy(self.actor).requires_grad_(False)
        self.critic_optimizer = Adam(self.critics.parameters())
        self.actor_optimizer = Adam([*self.actor.parameters(), self.log_temperature])
        self._replay = ReplayBuffer(recipe.replay, problem, recipe.n_step)

    @property
    def target_entropy(self) -> float:
        """In nats, for the whole action. It moves from the recipe's first value to its final one with `lr_scale`."""
        per_actuator = self.lr_scale * self.recipe.entropy + (1 - self.lr_scale) * self.recipe.final_entropy
        return self.problem.action_size * per_actuator

    @torch.no_grad()
    def sample_action(self, state: Observations) -> Observations:
        with self._autocast:
            action, _ = self.actor.sample(self._observation(state))
        return action.cpu().numpy()

    def store(self, transition: Transition) -> None:
        reward_scale = _VALUE_SCALE * (1 - self.problem.discount)
        self._replay.add(transition._replace(reward=reward_scale * transition.reward))

    def update(self) -> Losses:
        recipe = self.recipe
        batch = self._replay.sample(recipe.batch)
        self.updates += 1
        temperature = self.log_temperature.detach().exp()

        losses = self._update_critics(batch, temperature)
        if self.updates % recipe.actor_every == 0:
            losses |= self._update_actor_and_temperature(batch, temperature)
            # Both rates are for one update, so they are multiplied by the updates since the last time.
            polyak_update(self.target_critics, self.critics, recipe.tau * recipe.actor_every)
            polyak_update(self.average_actor, self.actor, AVERAGING_RATE * recipe.actor_every / self.updates)
        return losses

    def _update_critics(self, batch: Batch, temperature: Tensor) -> Losses:
        """Regress both Q(s, a) on r + discount (min Q_target(s', a') - temperature log pi(a' | s'))."""
        with torch.no_grad(), self._autocast:
            next_action, next_log_prob = self.actor.sample(self._observation(batch.next_state))
            next_q = self.target_critics(batch.next_state, next_action).amin(0)
            next_value = next_q - temperature * next_log_prob
            q_target = batch.reward + batch.discount * next_value
        with self._autocast:
            q = self.critics(batch.state, batch.action)
            critic_loss = smooth_l1_loss(q, q_target.expand_as(q))
        self.critic_optimizer.step(critic_loss, self.learning_rate)
        return {"critic_loss": critic_loss.detach()}

    def _update_actor_and_temperature(self, batch: Batch, temperature: Tensor) -> Losses:
        """The actor maximises Q plus the weighted entropy. The temperature rises while the entropy is under target."""
        with self._autocast:
            action, log_prob = self.actor.sample(self._observation(batch.state))
            actor_loss = (temperature * log_prob - self.critics(batch.state, action).mean(0)).mean()
        entropy = -log_prob.detach().mean()
        temperature_loss = self.log_temperature[0] * (entropy - self.target_entropy)
        # The two losses share no parameter, so one step on their sum is a step on each.
        self.actor_optimizer.step(actor_loss + temperature_loss, self.learning_rate)
        return {"actor_loss": actor_loss.detach(), "temperature": temperature, "entropy": entropy}

    def policy(self) -> nn.Module:
        """The running average of the actor, which is steadier than its latest weights."""
        return self.average_actor
