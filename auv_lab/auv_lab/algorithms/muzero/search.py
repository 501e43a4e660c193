"""MuZero's tree search (Schrittwieser et al. 2020), batched: a tree for each row, a model call for each simulation.

Each simulation adds one node to every tree, so a node's index is the number of the simulation that added it.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import auv_sim.jit  # noqa: F401 (importing it makes numba compile the kernels)
from auv_core.arrays import Array, Observations
from auv_core.kernel import Row, Rows, jitable, kernel

# A node's row: its visit count, the sum of the returns from it, the reward and the discount of the move that leads to
# it, and its parent's index.
_VISITS, _RETURN_SUM, _REWARD, _DISCOUNT, _PARENT = range(5)
_NODE_SIZE = 5
_ROOT = 0
_UNEXPANDED = 0  # In the table of children. The root is nobody's child, so its index is free for this.
_MIN_Q, _MAX_Q = range(2)  # A tree's row of bounds.

_PUCT_C1 = 1.25  # The paper's exploration constant. Its c2 has no effect below thousands of simulations.
_MIN_Q_RANGE = 1e-3  # Keeps the normalisation finite while a tree's values are all alike.

Indices = NDArray[np.int64]


class Prediction(NamedTuple):
    """What the model says of a batch of states."""

    latent: Observations
    reward: Observations
    continue_probability: Observations  # That the move did not end the episode.
    prior: Observations  # A probability for each move.
    value: Observations


# From latent states, and the index of a move for each, to what follows.
Dynamics = Callable[[Observations, Indices], Prediction]


def search(root: Prediction, dynamics: Dynamics, simulations: int, discount: float) -> tuple[Array, Array]:
    """For each root, the fraction of the visits that each move had, and the Q value of the most visited move."""
    tree_count, move_count = root.prior.shape
    node_count = simulations + 1
    trees = np.zeros((tree_count, node_count, _NODE_SIZE))
    children = np.full((tree_count, node_count, move_count), _UNEXPANDED, dtype=np.int16)
    q_bounds = np.tile([np.inf, -np.inf], (tree_count, 1))
    # These two have the node first, so that a simulation writes one contiguous block.
    priors = np.empty((node_count, tree_count, move_count), dtype=np.float32)
    latents = np.empty((node_count, *root.latent.shape), dtype=np.float32)

    trees[:, _ROOT, _VISITS] = 1
    trees[:, _ROOT, _RETURN_SUM] = root.value
    priors[_ROOT] = root.prior
    latents[_ROOT] = root.latent

    rows = np.arange(tree_count)
    parents = np.zeros(tree_count, np.int64)
    moves = np.zeros(tree_count, np.int64)
    for new_node in range(1, node_count):
        _select(parents, moves, trees, children, priors, q_bounds)
        leaf = dynamics(latents[parents, rows], moves)
        latents[new_node] = leaf.latent
        priors[new_node] = leaf.prior
        discounts = discount * leaf.continue_probability
        _expand_and_back_up(trees, children, q_bounds, parents, moves, leaf.reward, discounts, leaf.value, new_node)

    root_children = children[:, _ROOT]
    visits = np.where(root_children == _UNEXPANDED, 0.0, trees[rows[:, None], root_children, _VISITS])
    # The root's own mean return would count moves that were tried only to be ruled out. As a training target, that
    # pessimism would compound.
    most_visited = trees[rows, root_children[rows, visits.argmax(1)]]
    return visits / simulations, _q_value(most_visited.T)


@jitable
def _q_value(node: Row) -> Any:
    """Of the move that leads to `node`."""
    return node[_REWARD] + node[_DISCOUNT] * node[_RETURN_SUM] / node[_VISITS]


@kernel(outputs=2, on_board=False)
def _select(parents: Row, moves: Row, trees: Rows, children: Rows, priors: Rows, q_bounds: Rows) -> None:
    """Descend each tree by pUCT to a move that has not been tried. Q values are scaled to the tree's own range."""
    move_count = children.shape[2]
    for i in range(len(parents)):
        nodes = trees[i]
        q_scale = 1.0 / max(q_bounds[i, _MAX_Q] - q_bounds[i, _MIN_Q], _MIN_Q_RANGE)
        node = _ROOT
        while True:
            # An untried move is taken to be as good as the mean of those tried.
            q_sum = 0.0
            tried = 0
            for move in range(move_count):
                child = children[i, node, move]
                if child != _UNEXPANDED:
                    q_sum += _q_value(nodes[child])
                    tried += 1
            mean_q = q_sum / max(tried, 1)

            exploration = _PUCT_C1 * math.sqrt(nodes[node, _VISITS])
            best_move = 0
            best_score = -math.inf
            for move in range(move_count):
                child = children[i, node, move]
                score = exploration * priors[node, i, move]
                if child != _UNEXPANDED:
                    score = score / (1.0 + nodes[child, _VISITS]) + q_scale * (_q_value(nodes[child]) - mean_q)
                if score > best_score:
                    best_move = move
                    best_score = score

            if children[i, node, best_move] == _UNEXPANDED:
                parents[i] = node
                moves[i] = best_move
                break
            node = children[i, node, best_move]


@kernel(outputs=3, on_board=False)
def _expand_and_back_up(
    trees: Rows,
    children: Rows,
    q_bounds: Rows,
    parents: Row,
    moves: Row,
    rewards: Row,
    discounts: Row,
    values: Row,
    new_node: int,
) -> None:
    """Attach `new_node` to each tree, and add the return through it to every node on the way up to the root."""
    for i in range(len(trees)):
        nodes = trees[i]
        children[i, parents[i], moves[i]] = new_node
        nodes[new_node, _REWARD] = rewards[i]
        nodes[new_node, _DISCOUNT] = discounts[i]
        nodes[new_node, _PARENT] = parents[i]

        node = new_node
        value = float(values[i])
        while True:
            nodes[node, _VISITS] += 1.0
            nodes[node, _RETURN_SUM] += value
            if node == _ROOT:
                break
            q = _q_value(nodes[node])
            q_bounds[i, _MIN_Q] = min(q_bounds[i, _MIN_Q], q)
            q_bounds[i, _MAX_Q] = max(q_bounds[i, _MAX_Q], q)
            value = nodes[node, _REWARD] + nodes[node, _DISCOUNT] * value
            node = int(nodes[node, _PARENT])
