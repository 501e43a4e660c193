"""A task whose answer is known, to prove MuZero on before it is anybody's opponent.

In a corridor, leaving by the left end earns 0.4 and by the right end 1. Discounting makes the small prize the
better one in the first few cells, so a learner must get the values right to find where the choice turns.
"""

from typing import Any

import numpy as np
import torch

from auv_lab.algorithms.learner import Problem, Transition
from auv_lab.algorithms.muzero.learner import MuZero
from auv_lab.recipe import Recipe

CELLS, DISCOUNT, PRIZES = 10, 0.8, (0.4, 1.0)
_RECIPE = Recipe(  # type: ignore[call-arg]
    algorithm="muzero", actor=[32], critic=[32], latent=16, simulations=12, unroll=3, n_step=1, vehicles=64, batch=128,
    learning_rate=0.005, decay_updates=1500, precision="float32",
).model_copy(update={"replay": 8192})  # fmt: skip


def prove_muzero(seed: int, updates: int = 500) -> dict[str, Any]:
    """For each cell the best move and its value, and those that MuZero's search finds."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    random, seen = np.random.default_rng(seed), np.eye(CELLS, dtype=np.float32)
    learner = MuZero(_RECIPE, Problem(CELLS, CELLS, 1, DISCOUNT, "cpu"))
    cells = random.integers(CELLS, size=_RECIPE.vehicles)
    for step in range(updates + 10):
        action = learner.explore(seen[cells])
        after = cells + action[:, 0].astype(int)
        reward, ended = PRIZES[0] * (after < 0) + PRIZES[1] * (after >= CELLS), (after < 0) | (after >= CELLS)
        after = np.where(ended, random.integers(CELLS, size=len(cells)), after)
        learner.remember(Transition(seen[cells], action, reward, seen[after], ended, ended))
        cells = after
        if step >= 10:
            learner.update()
    with torch.no_grad():
        visits, values = learner.planner.plan(seen)
    left, right = PRIZES[0] * DISCOUNT ** np.arange(CELLS), PRIZES[1] * DISCOUNT ** np.arange(CELLS)[::-1]
    return {
        "best_moves": np.sign(right - left).tolist(), "moves": learner.planner.moves[visits.argmax(1), 0].tolist(),
        "best_values": np.maximum(left, right).tolist(), "values": values.tolist(),
    }  # fmt: skip
