"""Sola et al. 2022: their SAC on four state vectors against their PID, and our recipe on the two smallest."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from auv_core.vehicle.loading import load_vehicle
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.intervals import Interval, bracketed, wilson_interval
from auv_lab.evaluation.trials import Flight, Totals
from auv_lab.evaluation.underwater import Trial, summarise
from auv_lab.recipe import load_recipe
from auv_lab.studies.sola_published import CURVES, METRICS, TABLES, Table
from auv_lab.studies.study import EVALUATION_SEED, Study
from auv_lab.training.runs import POLICY, Run
from auv_sim.protocol import load_protocol

# The paper's first tested checkpoint of each state, longest first.
_EPISODES = {10: 1750, 4: 1100, 23: 600, 16: 600}
# Our recipes: their updates, and the paper's state that they answer to.
_OURS = {"compass": (20_000, 10), "four-values": (12_000, 4)}
_RESAMPLES = 400

_NOTE = (
    "Every controller flew the same episodes of the paper protocol, flat out. Brackets are 95% intervals over "
    "episodes: Wilson's for rates and bootstrapped for the rest. Each policy is one training run, as in the paper, "
    "so they leave out the spread between runs. compass and four-values had odometry with no twist."
)

Measured = dict[str, Interval | None]


def reproduce(study: Study) -> None:
    vehicle = load_vehicle("rexrov2")
    runs = {}
    for state, episodes in _EPISODES.items():
        name, recipe = f"sola-{state}", load_recipe(f"sola-{state}")
        if study.quick:  # one episode of each of 16 vehicles
            recipe, episodes = recipe.model_copy(update={"vehicles": 16, "curve_every": 4, "warm_up": 15_000}), 16
        runs[name] = Run(vehicle, recipe, study.seed, episodes=episodes, label=name)
    for name, (updates, _) in _OURS.items():
        runs[name] = Run(vehicle, load_recipe(name), study.seed, updates=40 if study.quick else updates, label=name)
    study.train(runs)

    trial = Trial(vehicle, load_protocol("paper"), 20 if study.quick else 500, EVALUATION_SEED + study.seed)
    flights = {name: Flight(find_controller(name, vehicle), trial) for name in ("paper-pid", "pid", "sac")}
    for name in runs:
        protocol = trial.protocol.changed(twist=name not in _OURS)
        flights[name] = Flight(
            find_controller(str(study.folder(name) / POLICY), vehicle), replace(trial, protocol=protocol)
        )
    flown = study.fly(list(flights.values()))
    measured = {name: _measure(flown[index]) for index, name in enumerate(flights)}
    histories = {name: study.history(name) for name in runs}

    first = {each.state: each for each in TABLES if each.episodes == _EPISODES[each.state]}
    tables = {"Success": _summary(first, measured)}
    for state, table in first.items():
        ours = [name for name, (_, answers) in _OURS.items() if answers == state]
        heading = f"{state} values after {runs[f'sola-{state}'].episodes} episodes, beside table {table.number}"
        tables[heading] = _beside(
            table, {name: measured[name] for name in (f"sola-{state}", "paper-pid", "pid", *ours)}
        )
    later = [each for each in TABLES if each not in first.values()]
    tables["The paper's later checkpoints, to which we did not train"] = [
        ["", *(f"table {each.number}: {each.state} values, {each.episodes} episodes" for each in later)],
        *([label, *(f"{each.sac[row]:g}" for each in later)] for row, (label, _) in enumerate(METRICS.values())),
    ]
    training = {name: {key: history[key] for key in ("updates", "curve")} for name, history in histories.items()}
    study.report(
        "Sola et al. 2022, rerun", _NOTE, {"Vehicle": vehicle.name, "Episodes a controller": trial.episodes},
        {"episodes": trial.episodes, "measured": measured, "training": training},
        {("sola-learning", "Successes in training"): _learning_figure(histories)}, tables,
    )  # fmt: skip


def _measure(totals: Totals) -> Measured:
    count, found, random = len(totals["ending"]), summarise(totals), np.random.default_rng(0)
    draws = random.integers(count, size=(_RESAMPLES, count))
    resampled = [summarise({name: values[rows] for name, values in totals.items()}) for rows in draws]

    def interval(name: str) -> Interval | None:
        if (value := found[name]) is None:
            return None
        if name.endswith("_rate"):
            return wilson_interval(value, count)
        low, high = np.percentile([each for sample in resampled if (each := sample[name]) is not None], [2.5, 97.5])
        return value, float(low), float(high)

    return {name: interval(name) for name in METRICS}


def _cell(name: str, measured: Measured) -> str:
    interval = measured[name]
    return bracketed(interval, ".1f" if name.endswith("_rate") else ".3g", METRICS[name][1]) if interval else "-"


def _summary(first: dict[int, Table], measured: dict[str, Measured]) -> list[list[str]]:
    success, rows = (
        partial(_cell, "success_rate"),
        [["State", "Published, %", "Their SAC here, %", "Agrees", "Our recipe, %"]],
    )
    for state, table in first.items():
        own = measured[f"sola-{state}"]["success_rate"]
        assert own
        _, low, high = wilson_interval(table.sac[0] / 100, 500)
        verdict = "higher" if own[1] > high else "lower" if own[2] < low else "yes: the intervals overlap"
        ours = next((name for name, (_, answers) in _OURS.items() if answers == state), "sac")
        published = bracketed((table.sac[0] / 100, low, high), ".1f", 100)
        rows.append(
            [
                f"{state} values",
                published,
                success(measured[f"sola-{state}"]),
                verdict,
                f"{success(measured[ours])} ({ours})",
            ]
        )
    return rows


def _beside(table: Table, measured: dict[str, Measured]) -> list[list[str]]:
    their_sac, their_pid, *others = measured
    rows = [["", "Published SAC", their_sac, "Published PID", their_pid, *others]]
    for (name, (label, _)), pid, sac in zip(METRICS.items(), table.pid, table.sac, strict=True):
        cells = [_cell(name, each) for each in measured.values()]
        rows.append([label, f"{sac:g}", cells[0], f"{pid:g}", *cells[1:]])
    return rows


def _learning_figure(histories: dict[str, dict[str, Any]]) -> Figure:
    figure = Figure(figsize=(11, 3.2), layout="constrained")
    for (state, published), axes in zip(CURVES.items(), figure.subplots(1, len(CURVES), sharey=True), strict=True):
        history = histories[f"sola-{state}"]
        episodes, block = [point["episodes"] for point in history["curve"]], history["recipe"]["curve_every"]
        share, low, high = 100 * np.array([wilson_interval(point["success"], block) for point in history["curve"]]).T
        axes.plot(100 * np.arange(1, len(published) + 1), published, ".-", color="0.5", label="published")
        axes.plot(episodes, share, ".-", label="rerun")
        axes.fill_between(episodes, low, high, alpha=0.25)
        axes.set(title=f"{state} values", xlabel="episodes", xlim=(0, 2500), ylim=(0, 102))
        axes.grid(alpha=0.3)
    figure.axes[0].set(ylabel="successes, %")
    figure.axes[0].legend()
    return figure
