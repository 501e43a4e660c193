"""Plans with a MuZero model, whether that is in training or in a policy file."""

from collections.abc import Callable, Sequence

import numpy as np

from auv_core.arrays import Array, Observations
from auv_lab.algorithms.muzero.search import Indices, Prediction, search
from auv_sac_controller.metadata import SearchSettings

# From the inputs of `Model.forward`, by name, to the fields of a `Prediction`.
RunModel = Callable[[dict[str, Observations]], Sequence[Observations]]


class Planner:
    def __init__(self, settings: SearchSettings, run_model: RunModel) -> None:
        self.moves = np.array(settings.moves, dtype=np.float32)  # The action of each move.
        self._settings = settings
        self._run_model = run_model
        self._one_hot = np.eye(len(self.moves), dtype=np.float32)

    def plan(
        self, features: Observations, noise: Array | float = 0.0, noise_fraction: float = 0.0
    ) -> tuple[Array, Array]:
        """Each move's fraction of the visits, and the value. `noise` is mixed into the root's priors."""
        no_features = features[:0]
        no_latents = np.zeros((0, self._settings.latent), np.float32)
        no_moves = self._one_hot[:0]

        def dynamics(latent: Observations, move: Indices) -> Prediction:
            return self._predict(no_features, latent, self._one_hot[move])

        root = self._predict(features, no_latents, no_moves)
        prior = (1 - noise_fraction) * root.prior + noise_fraction * noise
        root = root._replace(prior=prior.astype(np.float32))
        return search(root, dynamics, self._settings.simulations, self._settings.discount)

    def __call__(self, features: Observations) -> Observations:
        """The action of the most visited move, as fractions of the actuators' limits."""
        visits, _ = self.plan(features)
        return self.moves[visits.argmax(1)]

    def _predict(self, features: Observations, latent: Observations, move: Observations) -> Prediction:
        return Prediction(*self._run_model({"features": features, "latent": latent, "move": move}))
