"""A task whose answer is known, to check MuZero on before it is compared with SAC.

In a corridor, leaving by the left end earns 0.4 and by the right end 1. Discounting makes the small reward the better
one in the first few cells, so a learner must get the values right to find where the best move changes.
"""

from typing import Any

import numpy as np
import torch

from auv_lab.algorithms.learner import Problem, Transition
from auv_lab.algorithms.muzero.learner import MuZero
from auv_lab.recipe import Recipe

FULL_UPDATES = 500  # Enough for the values to come within 0.03 of the true ones.

_CELLS = 10
_DISCOUNT = 0.8
_LEFT_REWARD = 0.4
_RIGHT_REWARD = 1.0
_WARM_UP_STEPS = 10  # Before the first update, so that the replay buffer holds whole sequences.

# `model_copy` does not validate, which allows a replay buffer smaller than a recipe file may ask for.
_RECIPE = Recipe.model_validate({}).model_copy(
    update={
        "algorithm": "muzero",
        "actor": [32],
        "critic": [32],
        "latent": 16,
        "simulations": 12,
        "unroll": 3,
        "n_step": 1,
        "vehicles": 64,
        "batch": 128,
        "replay": 8192,
        "learning_rate": 0.005,
        "decay_updates": 1500,
        "precision": "float32",
    }
)


def solve_corridor(seed: int, updates: int = FULL_UPDATES) -> dict[str, Any]:
    """For each cell, the best move and its value, and those that MuZero's search finds after training."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    rng = np.random.default_rng(seed)
    one_hot = np.eye(_CELLS, dtype=np.float32)
    problem = Problem(observation_size=_CELLS, state_size=_CELLS, action_size=1, discount=_DISCOUNT, device="cpu")
    learner = MuZero(_RECIPE, problem)

    cells = rng.integers(_CELLS, size=_RECIPE.vehicles)
    for step in range(_WARM_UP_STEPS + updates):
        action = learner.sample_action(one_hot[cells])
        next_cells = cells + action[:, 0].astype(int)
        out_left = next_cells < 0
        out_right = next_cells >= _CELLS
        reward = np.select([out_left, out_right], [_LEFT_REWARD, _RIGHT_REWARD], 0.0)
        done = out_left | out_right
        next_cells = np.where(done, rng.integers(_CELLS, size=len(cells)), next_cells)
        learner.store(Transition(one_hot[cells], action, reward, one_hot[next_cells], done, terminated=done))
        cells = next_cells
        if step >= _WARM_UP_STEPS:
            learner.update()

    with torch.no_grad():
        visits, values = learner.planner.plan(one_hot)
    steps_to_left_end = np.arange(_CELLS)
    left_value = _LEFT_REWARD * _DISCOUNT**steps_to_left_end
    right_value = _RIGHT_REWARD * _DISCOUNT ** steps_to_left_end[::-1]
    return {
        "best_moves": np.sign(right_value - left_value).tolist(),
        "moves": learner.planner.moves[visits.argmax(1), 0].tolist(),
        "best_values": np.maximum(left_value, right_value).tolist(),
        "values": values.tolist(),
    }
