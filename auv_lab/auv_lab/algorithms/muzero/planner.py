"""Plans with a MuZero model, whether that is in training or in a policy file."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from auv_core.arrays import Array, Observations
from auv_lab.algorithms.muzero.search import Prediction, search
from auv_sac_controller.metadata import SearchSettings


class Planner:
    """`model` maps `features`, `latent` and `move` to the parts of a `Prediction`, as `muzero_model.Model` does."""

    def __init__(
        self, settings: SearchSettings, model: Callable[[dict[str, Observations]], Sequence[Observations]]
    ) -> None:
        self.moves = np.array(settings.moves, dtype=np.float32)
        self._settings, self._model = settings, model
        self._one_hot = np.eye(len(self.moves), dtype=np.float32)

    def plan(self, features: Observations, noise: Array | float = 0.0, share: float = 0.0) -> tuple[Array, Array]:
        """Each move's share of the visits and the value, with `share` of `noise` mixed into the first priors."""

        def dynamics(latent: Observations, move: Any) -> Prediction:
            return Prediction(*self._model({"features": features[:0], "latent": latent, "move": self._one_hot[move]}))

        nothing = np.zeros((0, self._settings.latent), np.float32)
        root = Prediction(*self._model({"features": features, "latent": nothing, "move": self._one_hot[:0]}))
        root = root._replace(prior=((1 - share) * root.prior + share * noise).astype(np.float32))
        return search(root, dynamics, self._settings.simulations, self._settings.discount)

    def __call__(self, features: Observations) -> Observations:
        """The most visited move, as shares of the actuators' limits."""
        return self.moves[self.plan(features)[0].argmax(1)]
