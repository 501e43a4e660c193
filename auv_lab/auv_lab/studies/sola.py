"""Sola et al. 2022: their SAC on four state vectors against their PID, and our recipes on the two smallest.

A state vector is known by its size: 23, 16, 10 or 4 values.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from auv_core.vehicle.loading import load_vehicle
from auv_core.vehicle.underwater import Vehicle
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.intervals import Interval, bracketed, wilson_interval
from auv_lab.evaluation.trials import Evaluation, Totals
from auv_lab.evaluation.underwater import UnderwaterTrial, summarise
from auv_lab.recipe import load_recipe
from auv_lab.reports.pages import PAGE_WIDTH, Table
from auv_lab.studies.sola_published import (
    CURVE_BLOCK_EPISODES,
    CURVES,
    METRICS,
    TABLES,
    TEST_EPISODES,
    PublishedTable,
)
from auv_lab.studies.study import EVALUATION_SEED, History, Study, StudyFigure
from auv_lab.training.runs import Run
from auv_pid_baseline.paper_pid import PaperPid
from auv_sim.protocol import load_protocol


class _OurRecipe(NamedTuple):
    name: str
    updates: int


# By state size: the episodes at the paper's first tested checkpoint. The longest starts first, so workers end together.
_TRAINING_EPISODES = {10: 1750, 4: 1100, 23: 600, 16: 600}
# By the size of the paper's state that each is compared with. Their odometry has no twist, as those states have none.
_OUR_RECIPES = {10: _OurRecipe("compass", 20_000), 4: _OurRecipe("four-values", 12_000)}
_SHIPPED_CONTROLLERS = ("paper-pid", "pid", "sac")

_BOOTSTRAP_RESAMPLES = 400  # This leaves ten in each tail of a 95% interval.
_INTERVAL_PERCENTILES = (2.5, 97.5)

# A quick study trains the paper's SAC for about one episode of each of 16 vehicles, most of it warm-up.
_QUICK_TRAINING_EPISODES = 16
_QUICK_RECIPE_CHANGES = {"vehicles": 16, "curve_every": 4, "warm_up": 15_000}
_QUICK_UPDATES = 40
_QUICK_TEST_EPISODES = 20

_NOTE = (
    "Every controller flew the same episodes of the paper protocol, flat out. Brackets are 95% intervals over "
    "episodes: Wilson's for rates and bootstrapped for the rest. Each policy is one training run, as in the paper, "
    "so they leave out the spread between runs. The noise is on each quaternion component, as in the paper's code. "
    "compass and four-values had odometry with no twist, and paper-pid had it at 20 Hz and not 10."
)

Metrics = dict[str, Interval | None]  # By the names of `METRICS`. A mean over no episodes is None.


def reproduce(study: Study) -> None:
    vehicle = load_vehicle("rexrov2")
    runs = _runs(study, vehicle)
    study.train(runs)
    histories = {name: study.history(name) for name in runs}

    episodes = _QUICK_TEST_EPISODES if study.quick else TEST_EPISODES
    trial = UnderwaterTrial(
        vehicle, load_protocol("paper").changed(quaternion_noise=True), episodes, EVALUATION_SEED + study.seed
    )
    measured = _evaluate(study, trial, list(runs))

    training = {name: {key: history[key] for key in ("updates", "curve")} for name, history in histories.items()}
    study.report(
        title="Sola et al. 2022, rerun",
        note=_NOTE,
        facts={"Vehicle": vehicle.name, "Episodes a controller": episodes},
        results={"episodes": episodes, "measured": measured, "training": training},
        figures=[StudyFigure("sola-learning", "Successes in training", _learning_figure(histories))],
        tables=_tables(runs, measured),
    )


def _paper_recipe(state_size: int) -> str:
    """The name of the recipe for the paper's SAC, and of its run."""
    return f"sola-{state_size}"


def _runs(study: Study, vehicle: Vehicle) -> dict[str, Run]:
    runs = {}
    for state_size, episodes in _TRAINING_EPISODES.items():
        name = _paper_recipe(state_size)
        recipe = load_recipe(name)
        if study.quick:
            recipe = recipe.model_copy(update=_QUICK_RECIPE_CHANGES)
            episodes = _QUICK_TRAINING_EPISODES
        runs[name] = Run(vehicle, recipe, study.seed, episodes=episodes, label=name)
    for name, updates in _OUR_RECIPES.values():
        if study.quick:
            updates = _QUICK_UPDATES
        runs[name] = Run(vehicle, load_recipe(name), study.seed, updates=updates, label=name)
    return runs


def _evaluate(study: Study, trial: UnderwaterTrial, run_names: list[str]) -> dict[str, Metrics]:
    evaluations = {name: Evaluation(find_controller(name, trial.vehicle), trial) for name in _SHIPPED_CONTROLLERS}
    # The paper's controllers fly without our protection, and its PID has odometry at its own rate.
    papers_trial = replace(trial, protected=False)
    evaluations["paper-pid"] = evaluations["paper-pid"]._replace(
        trial=replace(papers_trial, odometry_period=PaperPid.period)
    )
    ours_trial = replace(trial, protocol=trial.protocol.changed(twist=False))
    ours = [recipe.name for recipe in _OUR_RECIPES.values()]
    for name in run_names:
        make = find_controller(str(study.policy_path(name)), trial.vehicle)
        evaluations[name] = Evaluation(make, ours_trial if name in ours else papers_trial)
    totals = study.run(list(evaluations.values()))
    return {name: _metrics_with_intervals(totals[index]) for index, name in enumerate(evaluations)}


def _metrics_with_intervals(totals: Totals) -> Metrics:
    episodes = len(totals["ending"])
    estimates = summarise(totals)
    resamples = np.random.default_rng(0).integers(episodes, size=(_BOOTSTRAP_RESAMPLES, episodes))
    resampled = [summarise({name: values[rows] for name, values in totals.items()}) for rows in resamples]

    def interval(name: str) -> Interval | None:
        estimate = estimates[name]
        if estimate is None:
            return None
        if METRICS[name].is_rate:
            return wilson_interval(estimate, episodes)
        values = [sample[name] for sample in resampled]
        low, high = np.percentile([value for value in values if value is not None], _INTERVAL_PERCENTILES)
        return estimate, float(low), float(high)

    return {name: interval(name) for name in METRICS}


def _tables(runs: dict[str, Run], measured: dict[str, Metrics]) -> dict[str, Table]:
    rerun = [table for table in TABLES if table.episodes == _TRAINING_EPISODES[table.state_size]]
    later = [table for table in TABLES if table not in rerun]
    tables = {"Success": _success_table(rerun, measured)}
    for table in rerun:
        episodes = runs[_paper_recipe(table.state_size)].episodes
        heading = f"{table.state_size} values after {episodes} episodes, beside table {table.number}"
        tables[heading] = _comparison_table(table, measured)
    tables["The paper's later checkpoints, to which we did not train"] = _published_table(later)
    return tables


def _success_table(published_tables: list[PublishedTable], measured: dict[str, Metrics]) -> Table:
    rows = [["State", "Published, %", "Their SAC here, %", "Agrees", "Our recipe, %"]]
    for table in published_tables:
        published_rate = table.sac_metrics["success_rate"] / METRICS["success_rate"].factor
        published = wilson_interval(published_rate, TEST_EPISODES)
        rerun = measured[_paper_recipe(table.state_size)]["success_rate"]
        assert rerun
        ours = _OUR_RECIPES[table.state_size].name if table.state_size in _OUR_RECIPES else "sac"
        rows.append(
            [
                f"{table.state_size} values",
                _cell("success_rate", published),
                _cell("success_rate", rerun),
                _verdict(rerun, published),
                f"{_cell('success_rate', measured[ours]['success_rate'])} ({ours})",
            ]
        )
    return rows


def _verdict(rerun: Interval, published: Interval) -> str:
    _, rerun_low, rerun_high = rerun
    _, published_low, published_high = published
    if rerun_low > published_high:
        return "higher"
    if rerun_high < published_low:
        return "lower"
    return "yes: the intervals overlap"


def _comparison_table(table: PublishedTable, measured: dict[str, Metrics]) -> Table:
    """Every metric of one published table, beside its rerun and our own controllers."""
    their_sac = _paper_recipe(table.state_size)
    others = ["paper-pid", "pid"]
    if table.state_size in _OUR_RECIPES:
        others.append(_OUR_RECIPES[table.state_size].name)
    rows = [["", "Published SAC", their_sac, "Published PID", *others]]
    for name, metric in METRICS.items():
        rows.append(
            [
                metric.label,
                f"{table.sac_metrics[name]:g}",
                _cell(name, measured[their_sac][name]),
                f"{table.pid_metrics[name]:g}",
                *(_cell(name, measured[controller][name]) for controller in others),
            ]
        )
    return rows


def _published_table(tables: list[PublishedTable]) -> Table:
    headings = [f"table {table.number}: {table.state_size} values, {table.episodes} episodes" for table in tables]
    rows = [["", *headings]]
    for name, metric in METRICS.items():
        rows.append([metric.label, *(f"{table.sac_metrics[name]:g}" for table in tables)])
    return rows


def _cell(metric_name: str, interval: Interval | None) -> str:
    if interval is None:
        return "-"
    metric = METRICS[metric_name]
    return bracketed(interval, ".1f" if metric.is_rate else ".3g", metric.factor)


def _learning_figure(histories: dict[str, History]) -> Figure:
    figure = Figure(figsize=(PAGE_WIDTH, 3.2), layout="constrained")
    panels = figure.subplots(1, len(CURVES), sharey=True)
    for (state_size, published), axes in zip(CURVES.items(), panels, strict=True):
        published_episodes = CURVE_BLOCK_EPISODES * np.arange(1, len(published) + 1)
        axes.plot(published_episodes, published, ".-", color="0.5", label="published")

        history = histories[_paper_recipe(state_size)]
        episodes = [point["episodes"] for point in history["curve"]]
        intervals = [wilson_interval(point["success"], history["recipe"]["curve_every"]) for point in history["curve"]]
        percent, low, high = 100 * np.array(intervals).T
        axes.plot(episodes, percent, ".-", label="rerun")
        axes.fill_between(episodes, low, high, alpha=0.25)
        axes.set(title=f"{state_size} values", xlabel="episodes", xlim=(0, 2500), ylim=(0, 102))
        axes.grid(alpha=0.3)
    figure.axes[0].set(ylabel="successes, %")
    figure.axes[0].legend()
    return figure
