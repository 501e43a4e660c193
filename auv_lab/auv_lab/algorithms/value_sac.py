"""The first form of soft actor-critic, with a value network, as Sola et al. 2022 coded it.

One Q, a V and a target V, a fixed temperature and unscaled rewards. The policy follows the
likelihood-ratio gradient with V as its baseline, and samples its actions in use too.
"""

import copy
import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from auv_core.arrays import Observations
from auv_lab.algorithms.learner import Learner, Problem, Transition, polyak_update
from auv_lab.algorithms.optimizer import Adam
from auv_lab.algorithms.replay import Replay
from auv_lab.recipe import Recipe

_INITIAL = 3e-3  # the bound of every first weight
_SHRINK = 1e-3  # the weight of the squared mean and log-deviation in the policy's loss


class _Network(nn.Module):
    """Batch-normalised layers of leaky ReLUs. Only the actor meets single rows, so only it keeps statistics."""

    def __init__(self, inputs: int, hidden: Sequence[int], outputs: int, statistics: bool = False) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise([inputs, *hidden]))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width, track_running_stats=statistics) for width in hidden)
        self.head = nn.Linear(hidden[-1], outputs)
        for parameter in (*self.layers.parameters(), *self.head.parameters()):
            nn.init.uniform_(parameter, -_INITIAL, _INITIAL)

    def forward(self, x: Tensor) -> Tensor:
        for layer, norm in zip(self.layers, self.norms, strict=True):
            x = nn.functional.leaky_relu(norm(layer(x)), inplace=True)
        with torch.autocast(x.device.type, enabled=False):  # values reach thousands, and differ by ones
            return self.head(x.float())


def _gaussian(actor: _Network, observation: Tensor) -> tuple[Tensor, Tensor]:
    mean, log_std = actor(observation).chunk(2, dim=-1)
    return mean, log_std.clamp(-20.0, 2.0)


class _Sampled(nn.Module):
    """The actor on an observation that is followed by Gaussian noise."""

    def __init__(self, actor: _Network, observations: int) -> None:
        super().__init__()
        self.actor, self.observations = actor, observations

    def forward(self, x: Tensor) -> Tensor:
        mean, log_std = _gaussian(self.actor, x[:, : self.observations])
        return (mean + log_std.exp() * x[:, self.observations :]).tanh()


class ValueSac(Learner):
    samples = True

    def __init__(self, recipe: Recipe, problem: Problem) -> None:
        super().__init__(recipe, problem)
        with torch.device(problem.device):
            self.actor = _Network(problem.observations, recipe.actor, 2 * problem.actions, statistics=True)
            self.q = _Network(problem.states + problem.actions, recipe.critic, 1)
            self.v = _Network(problem.states, recipe.critic, 1)
        self.target_v = copy.deepcopy(self.v).requires_grad_(False)
        self.optimizer = Adam([*self.actor.parameters(), *self.q.parameters(), *self.v.parameters()])
        self._replay = Replay(recipe.replay, problem, recipe.n_step)

    @torch.no_grad()
    def explore(self, state: Observations) -> Observations:
        self.actor.norms.eval()
        mean, log_std = _gaussian(
            self.actor, torch.from_numpy(state[:, : self.problem.observations]).to(self.problem.device)
        )
        self.actor.norms.train()
        return torch.normal(mean, log_std.exp()).tanh().cpu().numpy()

    def remember(self, experience: Transition) -> None:
        self._replay.add(experience)

    def update(self) -> None:
        recipe, batch = self.recipe, self._replay.sample(self.recipe.batch)
        self.updates += 1
        with self._precision:
            q = self.q(torch.cat([batch.state, batch.action], dim=1))[:, 0]
            v = self.v(batch.state)[:, 0]
            mean, log_std = _gaussian(self.actor, batch.state[:, : self.problem.observations])
            with torch.no_grad():
                drawn = torch.normal(mean, log_std.exp())
                action = drawn.tanh()
                q_target = batch.reward + batch.discount * self.target_v(batch.next_state)[:, 0]
                q_of_action = self.q(torch.cat([batch.state, action], dim=1))[:, 0]

        squashing = (1.000001 - action.square()).log() + 0.5 * math.log(2 * math.pi)
        log_prob = -(0.5 * ((drawn - mean) / log_std.exp()).square() + log_std + squashing).sum(-1)
        v_target = q_of_action - recipe.temperature * log_prob.detach()
        actor_loss = (log_prob * (v.detach() - v_target)).mean() + _SHRINK * (mean.square() + log_std.square()).mean()
        # The three losses share no parameter, so one step on their sum is a step on each.
        loss = mse_loss(q, q_target) + mse_loss(v, v_target) + actor_loss
        self.optimizer.descend(loss, self.lr_scale * recipe.learning_rate)
        polyak_update(self.target_v, self.v, recipe.tau)

    def policy(self) -> nn.Module:
        return _Sampled(self.actor, self.problem.observations)
