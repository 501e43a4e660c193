"""MuZero's tree search (Schrittwieser et al. 2020), over a batch: one tree a row, one model call a simulation."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import auv_sim.jit  # noqa: F401
from auv_core.arrays import Array, Observations
from auv_core.kernel import Row, Rows, jitable, kernel

# A node row: its visits, the sum of their returns, the reward and the discount on the way in, and its parent.
_VISITS, _RETURNS, _REWARD, _DISCOUNT, _PARENT = range(5)
_CURIOSITY = 1.25  # pUCT's first constant; the second has no effect under thousands of simulations


class Prediction(NamedTuple):
    """What the model says of a batch of states."""

    latent: Observations
    reward: Observations
    going_on: Observations  # the probability that the move did not end the episode
    prior: Observations  # a probability for each move
    value: Observations


# From latent states and the number of a move for each, to what follows.
Dynamics = Callable[[Observations, Any], Prediction]


def search(root: Prediction, dynamics: Dynamics, simulations: int, discount: float) -> tuple[Array, Array]:
    """For each root, the share of the visits that each move had, and the value of the most visited."""
    (count, moves), size = root.prior.shape, simulations + 1
    nodes, bounds = np.zeros((count, size, 5)), np.tile([np.inf, -np.inf], (count, 1))
    children = np.zeros((count, size, moves), dtype=np.int16)  # 0 until expanded, as the root is nobody's child
    priors = np.empty((size, count, moves), dtype=np.float32)
    latents = np.empty((size, *root.latent.shape), dtype=np.float32)
    priors[0], latents[0], nodes[:, 0, _VISITS], nodes[:, 0, _RETURNS] = root.prior, root.latent, 1, root.value
    rows, leaves, chosen = np.arange(count), np.zeros(count, np.int64), np.zeros(count, np.int64)
    for new in range(1, size):
        _select(leaves, chosen, nodes, children, priors, bounds)
        latents[new], reward, going_on, priors[new], value = dynamics(latents[leaves, rows], chosen)
        _back_up(nodes, children, bounds, leaves, chosen, reward, discount * going_on, value, new)
    visits = np.where(children[:, 0] > 0, nodes[rows[:, None], children[:, 0], _VISITS], 0.0)
    # The root's own mean would count the moves tried only to be ruled out, and that gloom compounds in training.
    return visits / simulations, _worth(nodes[rows, children[rows, 0, visits.argmax(1)]].T)


@jitable
def _worth(node: Row) -> Any:
    return node[_REWARD] + node[_DISCOUNT] * node[_RETURNS] / node[_VISITS]


@kernel(outputs=2, on_board=False)
def _select(leaves: Row, chosen: Row, trees: Rows, children: Rows, priors: Rows, bounds: Rows) -> None:
    """Descend by pUCT to a move that has not been tried. Values are scaled to the tree's own range."""
    for i in range(len(leaves)):
        nodes, at = trees[i], 0
        scale = 1.0 / max(bounds[i, 1] - bounds[i, 0], 1e-3)
        while True:
            # An untried move is taken to be as good as the mean of those tried.
            total, tried = 0.0, 0
            for move in range(children.shape[2]):
                if children[i, at, move]:
                    total, tried = total + _worth(nodes[children[i, at, move]]), tried + 1
            mean, urge = total / max(tried, 1), _CURIOSITY * math.sqrt(nodes[at, _VISITS])
            best, most = 0, -math.inf
            for move in range(children.shape[2]):
                child, score = children[i, at, move], urge * priors[at, i, move]
                if child:
                    score = score / (1.0 + nodes[child, _VISITS]) + scale * (_worth(nodes[child]) - mean)
                if score > most:
                    best, most = move, score
            if not children[i, at, best]:
                leaves[i], chosen[i] = at, best
                break
            at = children[i, at, best]


@kernel(outputs=3, on_board=False)
def _back_up(
    trees: Rows, children: Rows, bounds: Rows, leaves: Row, chosen: Row, rewards: Row, discounts: Row, values: Row,
    new: int,
) -> None:  # fmt: skip
    for i in range(len(trees)):
        nodes, at, value = trees[i], new, float(values[i])
        children[i, leaves[i], chosen[i]] = new
        nodes[new, _REWARD], nodes[new, _DISCOUNT], nodes[new, _PARENT] = rewards[i], discounts[i], leaves[i]
        while True:
            nodes[at, _VISITS] += 1.0
            nodes[at, _RETURNS] += value
            if at == 0:
                break
            worth = _worth(nodes[at])
            bounds[i, 0], bounds[i, 1] = min(bounds[i, 0], worth), max(bounds[i, 1], worth)
            value, at = nodes[at, _REWARD] + nodes[at, _DISCOUNT] * value, int(nodes[at, _PARENT])
