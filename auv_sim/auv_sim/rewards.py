"""The reward: minus a weighted sum of costs, each a function of one `Step` of a batch of vehicles.

The costs have no units, so that one set of weights suits any vehicle. In their formulas, d is the speed that guidance
asks for and v is the speed made good in that direction, both over the vehicle's top speed. The constants were tuned;
the comment on each says what it trades off.
"""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from auv_core.arrays import Array
from auv_core.errors import InputError
from auv_core.vehicle.underwater import Vehicle
from auv_sim.tasks import episodes

# A speed error within the tolerance is cheap, so that a vehicle may ride a current and need not fight every change.
_SPEED_TOLERANCE = 0.015  # of the top speed
_SPEED_TOLERANCE_SLOPE = 0.1  # of d, added to that
# Speed earns a bonus of about what it costs in energy, so that saving energy does not mean going slowly.
_SPEED_BONUS_GAIN = 2.8  # times d^2, as the power to overcome drag has a slope that grows with the square of the speed
_MAX_SPEED_BONUS = 0.75  # under 1, the slope of the error's cost, so that going too fast never pays without limit
_FLAT_OUT_BONUS = 4.5  # for each unit of d above the top speed, where all the speed that can be had is welcome
_REACHABLE_SPEED = 0.85  # of the top speed; the shortfall that a higher d forces on the vehicle is refunded

_SLOW_LEG_SPEED = 0.25  # of the top speed; `dawdling` fades out above it, where `speed` is enough

_TRACK_SOFTENING = 0.5  # 1/lengths; the cost levels off at 2, so that a far vehicle's other costs still count
_HOLD_SPEED = 0.15  # of the top speed; below it the vehicle is holding or arriving, where position matters most
_HOLD_TRACK_WEIGHT = 4.0  # added at rest; more buys a tighter hold with energy
_FAST_SPEED = 0.5  # of the top speed; above it the speed bonus would pay for leaving the track
_FAST_TRACK_WEIGHT = 3.5  # added for each unit of d above that

_FREE_TILT = 0.3  # rad (17 degrees); a vehicle may lean this far, as leaning can save thrust
_TILT_KNEE = 0.15  # rad of excess; the cost is quadratic below it, so that it sets in smoothly, and linear above
_STEEP_TILT = 0.12  # rad of excess (24 degrees in all); beyond it no saving should pay for more tilt
_STEEP_TILT_SLOPE = 1.5  # 1/rad; more keeps the vehicle more upright, at a cost in speed
_STEEP_TILT_RANGE = 0.3  # rad; the steep part ends there, so that a capsize does not swamp the other rewards


@dataclass(frozen=True)
class Step:
    """The truth at the end of one policy period. Each array has a row for each vehicle."""

    vehicle: Vehicle
    state: Array  # true state rows, laid out as in auv_core.state
    scores: Array  # score rows, laid out as in auv_sim.tasks.episodes
    action: Array  # each thrust as a fraction of its limit
    last_action: Array


Cost = Callable[[Step], Array]


def speed(step: Step) -> Array:
    """The speed error: sqrt((v - d)^2 + tolerance^2) - tolerance - bonus (v - d) - refund."""
    desired = _desired_speed(step)
    excess = _speed_made_good(step) - desired
    tolerance = _SPEED_TOLERANCE + _SPEED_TOLERANCE_SLOPE * desired
    cruising_bonus = np.minimum(_SPEED_BONUS_GAIN * desired**2, _MAX_SPEED_BONUS)
    bonus = cruising_bonus + _FLAT_OUT_BONUS * np.maximum(desired - 1.0, 0.0)
    refund = (1.0 + bonus) * np.maximum(desired - _REACHABLE_SPEED, 0.0)
    return np.asarray(np.hypot(excess, tolerance) - tolerance - bonus * excess - refund)


def overspeed(step: Step) -> Array:
    """max(v - d, 0). It is for vehicles on which speed may be so cheap that `speed` alone invites too much."""
    excess = step.scores[:, episodes.SPEED] - step.scores[:, episodes.DESIRED_SPEED]
    return np.maximum(excess, 0.0) / step.vehicle.speed_scale


def dawdling(step: Step) -> Array:
    """max(d - v, 0), where `speed` alone leaves the vehicle too slow: on a slow leg, or on one with a heading."""
    desired = _desired_speed(step)
    shortfall = np.maximum(desired - _speed_made_good(step), 0.0)
    heading_is_free = step.scores[:, episodes.HEADING_ERROR] == 0.0
    weight = np.where(heading_is_free, _fade_above(_SLOW_LEG_SPEED, desired), _economy_weight(step))
    return np.asarray(shortfall * weight)


def track(step: Step) -> Array:
    """weight e / (1 + e / 2), for a cross-track error of e lengths. The weight is most at rest and flat out."""
    error = step.scores[:, episodes.CROSS_TRACK_ERROR] / step.vehicle.length_scale
    desired = _desired_speed(step)
    hold_weight = _HOLD_TRACK_WEIGHT / (1.0 + (desired / _HOLD_SPEED) ** 2)
    fast_weight = np.maximum(desired - _FAST_SPEED, 0.0) * _FAST_TRACK_WEIGHT
    return np.asarray(error / (1.0 + _TRACK_SOFTENING * error) * (1.0 + hold_weight + fast_weight))


def heading(step: Step) -> Array:
    """e / (1 + e), for a heading error of e radians. It is 0 on a leg with no heading."""
    error = np.abs(step.scores[:, episodes.HEADING_ERROR])
    return np.asarray(error / (1.0 + error))


def tilt(step: Step) -> Array:
    """x^2 / (knee + x), for x radians of tilt past 17 degrees, and a steep ramp on top of it past 24 degrees."""
    excess = np.maximum(step.scores[:, episodes.TILT] - _FREE_TILT, 0.0)
    ramp = _STEEP_TILT_SLOPE * np.clip(excess - _STEEP_TILT, 0.0, _STEEP_TILT_RANGE)
    return np.asarray(excess * excess / (_TILT_KNEE + excess) + ramp)


def lean(step: Step) -> Array:
    """x^2 / (1 + x), for any tilt of x radians, so that there is a margin left when the current jumps."""
    angle = step.scores[:, episodes.TILT]
    return np.asarray(angle * angle / (1.0 + angle))


def spin(step: Step) -> Array:
    """r^2 / (1 + r), for an angular rate of r radians in the vehicle's time scale."""
    rate = step.scores[:, episodes.ANGULAR_RATE] * step.vehicle.time_scale
    return np.asarray(rate * rate / (1.0 + rate))


def energy(step: Step) -> Array:
    """mean(|action|^1.5) / (1 + d^4). A propeller's power goes with its thrust to the power of 1.5."""
    size = np.abs(step.action)
    return np.asarray(_mean_product(size, np.sqrt(size)) * _economy_weight(step))


def roughness(step: Step) -> Array:
    """mean((action - last_action)^2) / (1 + d^4)."""
    change = step.action - step.last_action
    return np.asarray(_mean_product(change, change) * _economy_weight(step))


def _desired_speed(step: Step) -> Array:
    return step.scores[:, episodes.DESIRED_SPEED] / step.vehicle.speed_scale


def _speed_made_good(step: Step) -> Array:
    return step.scores[:, episodes.SPEED] / step.vehicle.speed_scale


def _fade_above(corner: float, value: Array) -> Array:
    """1 / (1 + (value / corner)^4): near 1 below the corner, and near 0 above it."""
    return 1.0 / (1.0 + (value / corner) ** 4)


def _economy_weight(step: Step) -> Array:
    """Near 1 at cruise, and falling as the desired speed passes the top speed, where only time counts."""
    return _fade_above(1.0, _desired_speed(step))


def _mean_product(a: Array, b: Array) -> Array:
    """The mean of a b over the thrusters. einsum makes no array of the products."""
    return np.einsum("ij,ij->i", a, b) / a.shape[1]


# Recipes name the costs by these keys.
COSTS: dict[str, Cost] = {
    "speed": speed,
    "overspeed": overspeed,
    "dawdling": dawdling,
    "track": track,
    "heading": heading,
    "tilt": tilt,
    "lean": lean,
    "spin": spin,
    "energy": energy,
    "roughness": roughness,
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
        self._terms = [(_find_cost(name), weight) for name, weight in chosen.items() if weight]

    def __call__(self, step: Step) -> Array:
        total = np.zeros(len(step.action))
        for cost, weight in self._terms:
            total -= weight * cost(step)
        return total


def _find_cost(name: str) -> Cost:
    try:
        cost: Cost = COSTS.get(name) or pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"reward '{name}' is not one of {', '.join(COSTS)} or a module:function ({error})") from None
    if not callable(cost):
        raise InputError(f"reward '{name}' is not a function")
    return cost
