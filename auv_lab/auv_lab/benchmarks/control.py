"""The whole comparison of controllers on one vehicle, as `auv bench control` runs it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from auv_core.vehicle.underwater import Vehicle
from auv_lab.evaluation.controllers import MakeController, find_controller
from auv_lab.evaluation.intervals import mean_interval
from auv_lab.evaluation.trials import evaluate, fly_episodes
from auv_lab.evaluation.underwater import Trial, summarise
from auv_sim.protocol import load_protocol

_CORNERED = ("mass", "buoyancy", "added_mass", "drag", "thrust", "delay")


def compare(
    vehicle: Vehicle, names: Sequence[str], episodes: int, seed: int, say: Callable[[str], None]
) -> dict[str, Any]:
    """For each condition, each controller's metrics. The first controller is the baseline."""
    laws = {name: find_controller(name, vehicle) for name in names}
    cruise = vehicle.speed_scale / 2

    def trial(protocol: str, speed: float = cruise, count: int = episodes, **changes: Any) -> Trial:
        return Trial(vehicle, load_protocol(protocol).changed(**changes), max(count, 10), seed, speed)

    trials = {
        "flat out": trial("paper", math.inf),
        "cruise": trial("paper"),
        "station": trial("station", count=episodes // 20),
        "harsh, cruise": trial("harsh"),
        "harsh, flat out": trial("harsh", math.inf),
        "dead thruster, cruise": trial("dead-thruster", count=episodes // 5),
        "dead thruster, flat out": trial("dead-thruster", math.inf, episodes // 5),
        "300 m deep": trial("paper", count=episodes // 5, start_z=-300, goal_z=(-320, -290), z_limits=(-340, -281)),
        "500 m leg": trial("paper", count=episodes // 100, goal_x=0, goal_y=500, duration=2000),
    }
    results: dict[str, Any] = {}
    for title, each in trials.items():
        say(title)
        results[title] = {name: evaluate(make, each) for name, make in laws.items()}

    say("cruise, at the baseline's travel time")
    baseline = fly_episodes(laws[names[0]], trials["cruise"])
    results["same travel time"] = {name: _matched(laws[name], trials["cruise"], baseline) for name in names[1:]}

    say("corners")
    harsh = load_protocol("harsh")
    corners = [dict(zip(_CORNERED, values, strict=True)) for values in product(*(getattr(harsh, k) for k in _CORNERED))]
    steady = {"current_speed": 1.0, "current_period": 1000.0, "dropout": 0.2}
    results["corners"] = {}
    for name, make in laws.items():
        flown = [evaluate(make, trial("harsh", count=episodes // 100, **corner, **steady)) for corner in corners]
        rates = [float(each["success_rate"] or 0) for each in flown]
        worst = rates.index(min(rates))
        results["corners"][name] = flown[worst] | {
            "corner": corners[worst],
            "success_rate_of_all": sum(rates) / len(rates),
        }
    return results


def _matched(make: MakeController, trial: Trial, baseline: dict[str, Any]) -> dict[str, Any]:
    """At the commanded speed that takes as long as the baseline did."""
    for _ in range(4):
        speed, totals = trial.speed, fly_episodes(make, trial)
        trial = replace(trial, speed=speed * totals["steps"].mean() / baseline["steps"].mean())
    ratio = [1 + each / baseline["energy"].mean() for each in mean_interval(totals["energy"] - baseline["energy"])]
    return summarise(totals) | {"speed": speed, "energy_ratio": ratio}
