"""The reward: a weighted sum of costs, each a function of one `Step` of a batch of vehicles."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from auv_core.arrays import Array
from auv_core.errors import InputError
from auv_core.vehicle.underwater import Vehicle
from auv_sim.tasks import episodes


@dataclass(frozen=True)
class Step:
    vehicle: Vehicle
    state: Array  # true state rows, laid out as in auv_core.dynamics
    scores: Array  # score rows, laid out as in auv_sim.episodes
    action: Array  # thrust as a share of its limit
    last_action: Array


Cost = Callable[[Step], Array]


def speed(step: Step) -> Array:
    """Off the wanted speed. Small errors are cheap, so that it may ride a current, and speed earns
    about what it costs in energy, so that saving energy does not mean dawdling."""
    wanted = step.scores[:, episodes.WANTED_SPEED] / step.vehicle.speed_scale
    excess = step.scores[:, episodes.SPEED] / step.vehicle.speed_scale - wanted
    slack, price = 0.015 + 0.1 * wanted, np.minimum(2.8 * wanted**2, 0.75) + 4.5 * np.maximum(wanted - 1.0, 0.0)
    out_of_reach = (1.0 + price) * np.maximum(wanted - 0.85, 0.0)
    return np.asarray(np.hypot(excess, slack) - slack - price * excess - out_of_reach)


def overspeed(step: Step) -> Array:
    """Faster than wanted. For vehicles on which speed may be so cheap that `speed` alone invites it."""
    return (
        np.maximum(step.scores[:, episodes.SPEED] - step.scores[:, episodes.WANTED_SPEED], 0.0)
        / step.vehicle.speed_scale
    )


def dawdling(step: Step) -> Array:
    """Slower than wanted, where `speed` alone leaves a bias: on a slow leg, or with the heading given."""
    wanted = step.scores[:, episodes.WANTED_SPEED] / step.vehicle.speed_scale
    shortfall = np.maximum(wanted - step.scores[:, episodes.SPEED] / step.vehicle.speed_scale, 0.0)
    slow = 1.0 / (1.0 + (wanted / 0.25) ** 4)
    return np.asarray(shortfall * np.where(step.scores[:, episodes.HEADING_ERROR] == 0.0, slow, _patience(step)))


def track(step: Step) -> Array:
    """Off the leg, counting most when nearly at rest or flat out, and levelling off far from it."""
    miss = step.scores[:, episodes.CROSS_TRACK_ERROR] / step.vehicle.length_scale
    wanted = step.scores[:, episodes.WANTED_SPEED] / step.vehicle.speed_scale
    return np.asarray(
        miss / (1.0 + 0.5 * miss) * (1.0 + 4.0 / (1.0 + (wanted / 0.15) ** 2) + np.maximum(wanted - 0.5, 0.0) * 3.5)
    )


def heading(step: Step) -> Array:
    error = np.abs(step.scores[:, episodes.HEADING_ERROR])
    return np.asarray(error / (1.0 + error))


def tilt(step: Step) -> Array:
    """Leaning past 17 degrees, and much more so past 24."""
    excess = np.maximum(step.scores[:, episodes.TILT] - 0.3, 0.0)
    return np.asarray(excess * excess / (0.15 + excess) + 1.5 * np.clip(excess - 0.12, 0.0, 0.3))


def lean(step: Step) -> Array:
    """Any tilt, so that there is room in hand when the current jumps."""
    angle = step.scores[:, episodes.TILT]
    return np.asarray(angle * angle / (1.0 + angle))


def spin(step: Step) -> Array:
    rate = step.scores[:, episodes.SPIN] * step.vehicle.time_scale
    return np.asarray(rate * rate / (1.0 + rate))


def _patience(step: Step) -> Array:
    """Near 1 at cruise, and falling as the wanted speed passes the top speed: then only time counts."""
    return 1.0 / (1.0 + (step.scores[:, episodes.WANTED_SPEED] / step.vehicle.speed_scale) ** 4)


def energy(step: Step) -> Array:
    share = np.abs(step.action)
    return np.asarray(np.einsum("ij,ij->i", share, np.sqrt(share)) / share.shape[1] * _patience(step))


def roughness(step: Step) -> Array:
    change = step.action - step.last_action
    return np.asarray(np.einsum("ij,ij->i", change, change) / change.shape[1] * _patience(step))


COSTS: dict[str, Cost] = {
    c.__name__: c for c in (speed, overspeed, dawdling, track, heading, tilt, lean, spin, energy, roughness)
}
DEFAULT_WEIGHTS = {
    "speed": 3.0,
    "track": 0.55,
    "heading": 1.5,
    "tilt": 22.0,
    "spin": 0.03,
    "energy": 3.4,
    "roughness": 3.0,
}


class Reward:
    """`weights` changes the defaults; a name such as `my_module:my_cost` adds a cost of your own."""

    def __init__(self, weights: Mapping[str, float] | None = None) -> None:
        chosen = DEFAULT_WEIGHTS | dict(weights or {})
        self._terms = [(_find(name), weight) for name, weight in chosen.items() if weight]

    def __call__(self, step: Step) -> Array:
        total = np.zeros(len(step.action))
        for cost, weight in self._terms:
            total -= weight * cost(step)
        return total


def _find(name: str) -> Cost:
    try:
        cost: Cost = COSTS.get(name) or pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"reward '{name}' is not one of {', '.join(COSTS)} or a module:function ({error})") from None
    if not callable(cost):
        raise InputError(f"reward '{name}' is not a function")
    return cost
