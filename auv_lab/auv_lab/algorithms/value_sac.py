"""The first form of soft actor-critic, with a value network, as Sola et al. 2022 coded it.

It has one Q network, a V network and a target V network, a fixed temperature and unscaled rewards. The policy follows
the likelihood-ratio gradient with V as its baseline. The exported policy samples its actions too.
"""

import copy
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from auv_core.arrays import Observations
from auv_lab.algorithms.learner import Learner, Losses, Problem, Transition, polyak_update
from auv_lab.algorithms.networks import LOG_SQRT_2PI, log_tanh_derivative
from auv_lab.algorithms.optimizer import Adam
from auv_lab.algorithms.replay import ReplayBuffer
from auv_lab.recipe import Recipe

# These follow the paper's code, so that a rerun is comparable with it.
_INITIAL_WEIGHT_BOUND = 3e-3
_REGULARISATION_WEIGHT = 1e-3  # Of the squared mean and log standard deviation, in the actor loss.
_MIN_LOG_STD = -20.0
_MAX_LOG_STD = 2.0


class BatchNormNetwork(nn.Module):
    """Batch-normalised layers of leaky ReLUs. It needs `running_stats` only if it will be run on single rows."""

    def __init__(self, input_size: int, hidden: Sequence[int], output_size: int, running_stats: bool = False) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*shape) for shape in pairwise([input_size, *hidden]))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width, track_running_stats=running_stats) for width in hidden)
        self.head = nn.Linear(hidden[-1], output_size)
        for parameter in (*self.layers.parameters(), *self.head.parameters()):
            nn.init.uniform_(parameter, -_INITIAL_WEIGHT_BOUND, _INITIAL_WEIGHT_BOUND)

    def forward(self, x: Tensor) -> Tensor:
        for layer, norm in zip(self.layers, self.norms, strict=True):
            x = nn.functional.leaky_relu(norm(layer(x)), inplace=True)
        # The last layer stays in float32, because values reach thousands and differences of one matter.
        with torch.autocast(x.device.type, enabled=False):
            return self.head(x.float())


def _mean_and_log_std(actor: BatchNormNetwork, observation: Tensor) -> tuple[Tensor, Tensor]:
    mean, log_std = actor(observation).chunk(2, dim=-1)
    return mean, log_std.clamp(_MIN_LOG_STD, _MAX_LOG_STD)


class _StochasticPolicy(nn.Module):
    """The actor as it is exported. Its input is the observation followed by standard Gaussian noise."""

    def __init__(self, actor: BatchNormNetwork, observation_size: int) -> None:
        super().__init__()
        self.actor = actor
        self.observation_size = observation_size

    def forward(self, x: Tensor) -> Tensor:
        mean, log_std = _mean_and_log_std(self.actor, x[:, : self.observation_size])
        noise = x[:, self.observation_size :]
        return (mean + log_std.exp() * noise).tanh()


class ValueSac(Learner):
    policy_takes_noise = True

    def __init__(self, recipe: Recipe, problem: Problem) -> None:
        super().__init__(recipe, problem)
        with torch.device(problem.device):
            self.actor = BatchNormNetwork(
                problem.observation_size, recipe.actor, 2 * problem.action_size, running_stats=True
            )
            self.q_network = BatchNormNetwork(problem.state_size + problem.action_size, recipe.critic, 1)
            self.value_network = BatchNormNetwork(problem.state_size, recipe.critic, 1)
        self.target_value_network = copy.deepcopy(self.value_network).requires_grad_(False)
        self.optimizer = Adam(
            [*self.actor.parameters(), *self.q_network.parameters(), *self.value_network.parameters()]
        )
        self._replay = ReplayBuffer(recipe.replay, problem, recipe.n_step)

    @torch.no_grad()
    def sample_action(self, state: Observations) -> Observations:
        self.actor.norms.eval()
        mean, log_std = _mean_and_log_std(self.actor, self._observation(state))
        self.actor.norms.train()
        return torch.normal(mean, log_std.exp()).tanh().cpu().numpy()

    def store(self, transition: Transition) -> None:
        self._replay.add(transition)

    def update(self) -> Losses:
        recipe = self.recipe
        batch = self._replay.sample(recipe.batch)
        self.updates += 1
        with self._autocast:
            q = self._q(batch.state, batch.action)
            value = self.value_network(batch.state)[:, 0]
            mean, log_std = _mean_and_log_std(self.actor, self._observation(batch.state))
            with torch.no_grad():
                unsquashed_action = torch.normal(mean, log_std.exp())
                action = unsquashed_action.tanh()
                q_target = batch.reward + batch.discount * self.target_value_network(batch.next_state)[:, 0]
                policy_q = self._q(batch.state, action)

        noise = (unsquashed_action - mean) / log_std.exp()
        constant_terms = log_tanh_derivative(action) + LOG_SQRT_2PI
        log_prob = -(0.5 * noise.square() + log_std + constant_terms).sum(-1)
        value_target = policy_q - recipe.temperature * log_prob.detach()

        policy_gradient_loss = (log_prob * (value.detach() - value_target)).mean()
        actor_loss = policy_gradient_loss + _REGULARISATION_WEIGHT * (mean.square() + log_std.square()).mean()
        critic_loss = mse_loss(q, q_target)
        value_loss = mse_loss(value, value_target)
        # The three losses share no parameter, so one step on their sum is a step on each.
        self.optimizer.step(critic_loss + value_loss + actor_loss, self.learning_rate)
        polyak_update(self.target_value_network, self.value_network, recipe.tau)
        return {
            "critic_loss": critic_loss.detach(),
            "value_loss": value_loss.detach(),
            "actor_loss": actor_loss.detach(),
            "entropy": -log_prob.detach().mean(),
        }

    def policy(self) -> nn.Module:
        return _StochasticPolicy(self.actor, self.problem.observation_size)

    def _q(self, state: Tensor, action: Tensor) -> Tensor:
        return self.q_network(torch.cat([state, action], dim=1))[:, 0]
