"""Soft actor-critic (Haarnoja et al. 2018), with n-step returns and critics that see the true state."""

import copy
import math

import torch
from torch import nn

from auv_core.arrays import Observations
from auv_lab.algorithms.learner import Learner, Problem, Transition, polyak_update
from auv_lab.algorithms.networks import Actor, Critics
from auv_lab.algorithms.optimizer import Adam
from auv_lab.algorithms.replay import Replay
from auv_lab.recipe import Recipe


class Sac(Learner):
    def __init__(self, recipe: Recipe, problem: Problem) -> None:
        super().__init__(recipe, problem)
        with torch.device(problem.device):
            self.actor = Actor(problem.observations, problem.actions, recipe.actor)
            self.critics = Critics(problem.states + problem.actions, recipe.critic)
            self.log_alpha = nn.Parameter(torch.tensor([math.log(0.05)]))
        self.targets = copy.deepcopy(self.critics).requires_grad_(False)
        # The running average of the actor is what gets exported: it is steadier than the last one.
        self.average = copy.deepcopy(self.actor).requires_grad_(False)
        self.critic_optimizer = Adam(self.critics.parameters())
        self.actor_optimizer = Adam([*self.actor.parameters(), self.log_alpha])
        self._replay = Replay(recipe.replay, problem, recipe.n_step)

    @torch.no_grad()
    def explore(self, state: Observations) -> Observations:
        with self._precision:
            seen = torch.from_numpy(state[:, : self.problem.observations]).to(self.problem.device)
            return self.actor.sample(seen)[0].cpu().numpy()

    def remember(self, experience: Transition) -> None:
        scale = 5 * (1 - self.problem.discount)  # keeps values near one at any horizon
        self._replay.add(experience._replace(reward=scale * experience.reward))

    def update(self) -> None:
        recipe, seen, batch = self.recipe, self.problem.observations, self._replay.sample(self.recipe.batch)
        self.updates += 1
        rate = self.lr_scale * recipe.learning_rate
        entropy = self.problem.actions * (self.lr_scale * recipe.entropy + (1 - self.lr_scale) * recipe.final_entropy)
        alpha = self.log_alpha.detach().exp()

        with torch.no_grad(), self._precision:
            action, log_prob = self.actor.sample(batch.next_state[:, :seen])
            value = self.targets(batch.next_state, action).amin(0) - alpha * log_prob
            target = batch.reward + batch.discount * value
        with self._precision:
            critic_loss = nn.functional.smooth_l1_loss(self.critics(batch.state, batch.action), target.expand(2, -1))
        self.critic_optimizer.descend(critic_loss, rate)

        if self.updates % recipe.actor_every == 0:
            with self._precision:
                action, log_prob = self.actor.sample(batch.state[:, :seen])
                actor_loss = (alpha * log_prob - self.critics(batch.state, action).mean(0)).mean()
            alpha_loss = -self.log_alpha[0] * (log_prob.detach().mean() + entropy)
            self.actor_optimizer.descend(actor_loss + alpha_loss, rate)
            polyak_update(self.targets, self.critics, recipe.tau * recipe.actor_every)
            polyak_update(self.average, self.actor, 25 * recipe.actor_every / self.updates)

    def policy(self) -> nn.Module:
        return self.average
