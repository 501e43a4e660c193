"""MuZero (Schrittwieser et al. 2020), with the latent consistency loss of EfficientZero (Ye et al. 2021).

The model also predicts the end of an episode, so that the search imagines no rewards beyond it.
Its moves are every combination of full, none and full opposite on each actuator.
"""

import copy
from itertools import product
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from auv_core.arrays import Array, Observations
from auv_lab.algorithms.learner import Learner, Problem, Transition, polyak_update
from auv_lab.algorithms.muzero.model import Model
from auv_lab.algorithms.muzero.planner import Planner
from auv_lab.algorithms.muzero.replay import SequenceReplay
from auv_lab.algorithms.muzero.search import Prediction
from auv_lab.algorithms.optimizer import Adam
from auv_lab.export import export_model
from auv_lab.recipe import Recipe
from auv_sac_controller.metadata import PolicyMetadata, SearchSettings
from auv_sac_controller.policy import Policy

_NOISE_SHARE, _NOISE_ALPHA = 0.25, 0.5  # of the Dirichlet noise at the root


class MuZero(Learner):
    name = "MuZero"

    def __init__(self, recipe: Recipe, problem: Problem) -> None:
        super().__init__(recipe, problem)
        moves = [list(each) for each in product((-1.0, 0.0, 1.0), repeat=problem.actions)]
        with torch.device(problem.device):
            self.model = Model(problem.observations, len(moves), recipe.latent, recipe.actor, recipe.critic)
            self._one_hot = torch.eye(len(moves))
        self.average = copy.deepcopy(self.model).requires_grad_(False)
        self.optimizer = Adam(self.model.parameters())
        self._search = SearchSettings(
            moves=moves, latent=recipe.latent, simulations=recipe.simulations, discount=problem.discount
        )
        self.planner = Planner(self._search, self._infer)
        self._replay = SequenceReplay(recipe.replay, problem, recipe.vehicles, len(moves), recipe.unroll, recipe.n_step)
        self._random = np.random.default_rng(torch.initial_seed())
        self._planned: tuple[Array, Array, Array]

    @property
    def span(self) -> int:
        return self._replay.span

    def explore(self, state: Observations) -> Observations:
        noise = self._random.dirichlet(np.full(self.model.moves, _NOISE_ALPHA), len(state))
        with torch.no_grad(), self._precision:
            visits, value = self.planner.plan(state[:, : self.problem.observations], noise, _NOISE_SHARE)
        # Moves are drawn in proportion to their visits throughout: growing greedier taught it to shave past ships.
        with np.errstate(divide="ignore"):
            move = (np.log(visits) + self._random.gumbel(size=visits.shape)).argmax(1)
        self._planned = move, visits, value
        return self.planner.moves[move]

    def remember(self, experience: Transition) -> None:
        self._replay.add(experience, *self._planned)

    def update(self) -> None:
        model, batch = self.model, self._replay.sample(self.recipe.batch)
        self.updates += 1
        with self._precision:
            first, imagined = model.represent(batch.observation[0]), list[tuple[Tensor, ...]]()
            for move in self._one_hot[batch.move[:-1].long()]:
                imagined.append(model.imagine(_half_gradient(imagined[-1][0]) if imagined else first, move))
            latents, going_on, reward = map(torch.stack, zip(*imagined, strict=True))
            prior, value = model.predict(torch.cat([first[None], latents]))
            with torch.no_grad():
                seen = model.represent(batch.observation[1:])

        states = model.surprise(value, batch.value) - (batch.visits * prior.log_softmax(-1)).sum(-1)
        moves = model.surprise(reward, batch.reward[:-1])
        moves += binary_cross_entropy_with_logits(going_on, 1 - batch.terminal[:-1], reduction="none")
        drift = (latents - seen).square().mean(-1)
        loss = states[0].mean() + (batch.alive[:-1] * moves + batch.alive[1:] * (states[1:] + drift)).mean()
        self.optimizer.descend(loss, self.lr_scale * self.recipe.learning_rate)
        polyak_update(self.average, model, 25 / self.updates)

    def export(self, metadata: PolicyMetadata, path: Path) -> Policy:
        model, draw = copy.deepcopy(self.average).cpu(), np.random.default_rng(0)
        widths = {"features": self.problem.observations, "latent": model.width, "move": model.moves}
        inputs = {name: torch.from_numpy(draw.random((100, width), np.float32)) for name, width in widths.items()}
        outputs = dict.fromkeys(("next_latent", "reward", "going_on", "prior", "value"), 1.0)
        return export_model(model, inputs, outputs, metadata.model_copy(update={"search": self._search}), path)  # type: ignore[arg-type]

    def _infer(self, inputs: dict[str, Observations]) -> Prediction:
        outputs = self.model(*(torch.from_numpy(each).to(self.problem.device) for each in inputs.values()))
        return Prediction(*(each.cpu().numpy() for each in outputs))


def _half_gradient(latent: Tensor) -> Tensor:
    """So that the gradient through the dynamics does not grow with the number of steps."""
    return torch.lerp(latent, latent.detach(), 0.5)
