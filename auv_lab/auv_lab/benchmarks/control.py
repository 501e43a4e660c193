"""The whole comparison of controllers on one vehicle, as `auv bench control` runs it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from auv_core.vehicle.underwater import Vehicle
from auv_lab.evaluation.controllers import MakeController, find_controller
from auv_lab.evaluation.intervals import mean_interval
from auv_lab.evaluation.trials import Totals, evaluate, run_episodes
from auv_lab.evaluation.underwater import UnderwaterTrial, summarise
from auv_sim.protocol import load_protocol

_CRUISE_FRACTION = 0.5  # Of the vehicle's speed scale.
_MIN_EPISODES = 10  # The slow conditions fly only a fraction of the episodes, but no fewer than this.
_SPEED_MATCHING_ROUNDS = 4  # Travel time is nearly inverse to speed, so a few corrections are enough.

# A corner has each of these at one end of its range in the `harsh` protocol.
_CORNER_KEYS = ("mass", "buoyancy", "added_mass", "drag", "thrust", "delay")
# Every corner also has a strong current that does not change within an episode, and loses a fifth of its odometry.
_CORNER_CONDITIONS = {"current_speed": 1.0, "current_period": 1000.0, "dropout": 0.2}


def compare(
    vehicle: Vehicle, names: Sequence[str], episodes: int, seed: int, log: Callable[[str], None]
) -> dict[str, Any]:
    """For each condition, each controller's metrics. The first controller is the baseline."""
    controllers = {name: find_controller(name, vehicle) for name in names}
    cruise = _CRUISE_FRACTION * vehicle.speed_scale
    flat_out = math.inf

    def trial(protocol: str, speed: float, count: int, **changes: Any) -> UnderwaterTrial:
        return UnderwaterTrial(
            vehicle, load_protocol(protocol).changed(**changes), max(count, _MIN_EPISODES), seed, speed
        )

    trials = {
        "flat out": trial("paper", flat_out, episodes),
        "cruise": trial("paper", cruise, episodes),
        "station": trial("station", cruise, episodes // 20),
        "harsh, cruise": trial("harsh", cruise, episodes),
        "harsh, flat out": trial("harsh", flat_out, episodes),
        "dead thruster, cruise": trial("dead-thruster", cruise, episodes // 5),
        "dead thruster, flat out": trial("dead-thruster", flat_out, episodes // 5),
        "300 m deep": trial("paper", cruise, episodes // 5, start_z=-300, goal_z=(-320, -290), z_limits=(-340, -281)),
        "500 m leg": trial("paper", cruise, episodes // 100, goal_x=0, goal_y=500, duration=2000),
    }
    results: dict[str, Any] = {}
    for title, condition in trials.items():
        log(title)
        results[title] = {name: evaluate(make, condition) for name, make in controllers.items()}

    log("cruise, at the baseline's travel time")
    baseline_name, *other_names = names
    baseline = run_episodes(controllers[baseline_name], trials["cruise"])
    results["same travel time"] = {
        name: _at_same_travel_time(controllers[name], trials["cruise"], baseline) for name in other_names
    }

    log("corners")
    corner_trial = trial("harsh", cruise, episodes // 100, **_CORNER_CONDITIONS)
    results["corners"] = {name: _worst_corner(make, corner_trial) for name, make in controllers.items()}
    return results


def _at_same_travel_time(make: MakeController, trial: UnderwaterTrial, baseline: Totals) -> dict[str, Any]:
    """The metrics at the commanded speed that takes as long as the baseline did, and the energy relative to it."""
    speed = trial.speed
    for _ in range(_SPEED_MATCHING_ROUNDS):
        trial = replace(trial, speed=speed)
        totals = run_episodes(make, trial)
        speed = speed * totals["steps"].mean() / baseline["steps"].mean()
    extra_energy = mean_interval(totals["energy"] - baseline["energy"])
    energy_ratio = [1 + extra / baseline["energy"].mean() for extra in extra_energy]
    return summarise(totals) | {"speed": trial.speed, "energy_ratio": energy_ratio}


def _worst_corner(make: MakeController, trial: UnderwaterTrial) -> dict[str, Any]:
    """The metrics at the corner with the least success, and the mean success over all corners."""
    ranges = [getattr(trial.protocol, key) for key in _CORNER_KEYS]
    corners = [dict(zip(_CORNER_KEYS, ends, strict=True)) for ends in product(*ranges)]
    metrics = [evaluate(make, replace(trial, protocol=trial.protocol.changed(**corner))) for corner in corners]
    rates = [corner_metrics["success_rate"] or 0.0 for corner_metrics in metrics]
    worst = rates.index(min(rates))
    return metrics[worst] | {"corner": corners[worst], "success_rate_of_all": sum(rates) / len(rates)}
