"""MuZero (Schrittwieser et al. 2020), with the latent consistency loss of EfficientZero (Ye et al. 2021).

The model also predicts the end of an episode, so that the search counts no rewards beyond it.
The moves are every combination of full reverse, zero and full forward on each actuator.
"""

import copy
from itertools import product

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from auv_core.arrays import Observations
from auv_lab.algorithms.learner import AVERAGING_RATE, Learner, Losses, Problem, Transition, polyak_update
from auv_lab.algorithms.muzero.model import Model
from auv_lab.algorithms.muzero.planner import Planner
from auv_lab.algorithms.muzero.replay import Decision, SequenceBatch, SequenceReplayBuffer
from auv_lab.algorithms.muzero.search import Prediction
from auv_lab.algorithms.optimizer import Adam
from auv_lab.recipe import Recipe
from auv_sac_controller.metadata import SearchSettings

# Dirichlet noise in the root's priors makes the search try moves that the policy has written off.
_ROOT_NOISE_FRACTION = 0.25
_ROOT_NOISE_ALPHA = 0.5  # A smaller concentration puts the noise on fewer moves.


class MuZero(Learner):
    name = "MuZero"

    def __init__(self, recipe: Recipe, problem: Problem) -> None:
        super().__init__(recipe, problem)
        moves = [list(move) for move in product((-1.0, 0.0, 1.0), repeat=problem.action_size)]
        with torch.device(problem.device):
            self.model = Model(problem.observation_size, len(moves), recipe.latent, recipe.actor, recipe.critic)
            self._one_hot = torch.eye(len(moves))
        self.average_model = copy.deepcopy(self.model).requires_grad_(False)
        self.optimizer = Adam(self.model.parameters())
        self.search_settings = SearchSettings(
            moves=moves, latent=recipe.latent, simulations=recipe.simulations, discount=problem.discount
        )
        self.planner = Planner(self.search_settings, self._run_model)
        self._replay = SequenceReplayBuffer(
            recipe.replay, problem, recipe.vehicles, len(moves), recipe.unroll, recipe.n_step
        )
        self._rng = np.random.default_rng(torch.initial_seed())
        self._latest_decision: Decision

    @property
    def steps_per_sample(self) -> int:
        return self._replay.steps_per_sample

    def sample_action(self, state: Observations) -> Observations:
        observation = state[:, : self.problem.observation_size]
        noise = self._rng.dirichlet(np.full(self.model.move_count, _ROOT_NOISE_ALPHA), len(state))
        with torch.no_grad(), self._autocast:
            visits, value = self.planner.plan(observation, noise, _ROOT_NOISE_FRACTION)
        # The Gumbel-max trick draws moves in proportion to their visits. The draw does not grow greedier as training
        # goes on, because that teaches the policy to pass too close to ships.
        with np.errstate(divide="ignore"):
            move = (np.log(visits) + self._rng.gumbel(size=visits.shape)).argmax(1)
        self._latest_decision = Decision(move, visits, value)
        return self.planner.moves[move]

    def store(self, transition: Transition) -> None:
        self._replay.add(transition, self._latest_decision)

    def update(self) -> Losses:
        batch = self._replay.sample(self.recipe.batch)
        self.updates += 1
        losses = self._losses(batch)
        self.optimizer.step(torch.stack(list(losses.values())).sum(), self.learning_rate)
        polyak_update(self.average_model, self.model, AVERAGING_RATE / self.updates)
        return {name: loss.detach() for name, loss in losses.items()}

    def policy(self) -> Model:
        """The running average of the model. It gives actions only through a `Planner` with `search_settings`."""
        return self.average_model

    def _losses(self, batch: SequenceBatch) -> dict[str, Tensor]:
        """Unroll the model from each first observation along the moves made, and compare it with what happened."""
        model = self.model
        with self._autocast:
            root = model.represent(batch.observation[0])
            latents, continue_logit, reward_logits = self._unroll(root, batch.move[:-1])
            policy_logits, value_logits = model.predict(torch.cat([root[None], latents]))
            with torch.no_grad():
                observed_latents = model.represent(batch.observation[1:])

        # These have a row for each state, the root included.
        value_loss = model.two_hot_loss(value_logits, batch.value)
        policy_loss = -(batch.visits * policy_logits.log_softmax(-1)).sum(-1)
        # These have a row for each move.
        reward_loss = model.two_hot_loss(reward_logits, batch.reward[:-1])
        continue_loss = binary_cross_entropy_with_logits(continue_logit, 1 - batch.terminated[:-1], reduction="none")
        consistency_loss = (latents - observed_latents).square().mean(-1)

        move_mask = batch.same_episode[:-1]
        next_state_mask = batch.same_episode[1:]
        return {
            "value_loss": value_loss[0].mean() + (next_state_mask * value_loss[1:]).mean(),
            "policy_loss": policy_loss[0].mean() + (next_state_mask * policy_loss[1:]).mean(),
            "reward_loss": (move_mask * reward_loss).mean(),
            "continue_loss": (move_mask * continue_loss).mean(),
            "consistency_loss": (next_state_mask * consistency_loss).mean(),
        }

    def _unroll(self, latent: Tensor, moves: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The outputs of `Model.step` along a sequence of moves, each as steps x batch."""
        latents, continue_logits, reward_logits = [], [], []
        for index, move in enumerate(self._one_hot[moves.long()]):
            if index > 0:
                latent = _halve_gradient(latent)
            latent, continue_logit, reward = self.model.step(latent, move)
            latents.append(latent)
            continue_logits.append(continue_logit)
            reward_logits.append(reward)
        return torch.stack(latents), torch.stack(continue_logits), torch.stack(reward_logits)

    def _run_model(self, inputs: dict[str, Observations]) -> Prediction:
        tensors = {name: torch.from_numpy(array).to(self.problem.device) for name, array in inputs.items()}
        return Prediction(*(output.cpu().numpy() for output in self.model(**tensors)))


def _halve_gradient(latent: Tensor) -> Tensor:
    """The same value with half the gradient, so that the gradient does not grow with the number of unrolled steps."""
    return torch.lerp(latent, latent.detach(), 0.5)
