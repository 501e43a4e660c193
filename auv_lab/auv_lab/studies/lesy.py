"""Lesy, Anwar and Mercelis: SAC against MuZero in ports, on vessels that neither was trained for."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from auv_core.surface.vessel import Vessel
from auv_core.vehicle.loading import load_any_vehicle
from auv_lab.evaluation import sweeps
from auv_lab.evaluation.controllers import MakeController, find_controller
from auv_lab.evaluation.intervals import bracketed, intervals_of
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.sweeps import Rows
from auv_lab.evaluation.trials import Evaluation
from auv_lab.recipe import load_recipe
from auv_lab.reports import sweep_report
from auv_lab.reports.pages import Table
from auv_lab.reports.port_picture import EpisodeTrace, episodes_figure
from auv_lab.studies import lesy_figures
from auv_lab.studies.lesy_findings import (
    MUZERO,
    ROBUST_FRACTION,
    SAC,
    Finding,
    Measurements,
    judge,
    multiples,
    robust_range,
)
from auv_lab.studies.study import EVALUATION_SEED, Study, StudyFigure
from auv_lab.training.runs import Run
from auv_sim import rng
from auv_sim.port.protocol import load_port_protocol


class _Training(NamedTuple):
    recipe: str  # It also names the run's folder.
    updates: int


class _Size(NamedTuple):
    """How much is evaluated. The factors multiply the values that `_sweep_units` gives."""

    nominal_episodes: int
    episodes_per_point: int
    sweep_factors: dict[str, tuple[float, ...]]
    grid_factors: tuple[float, ...]


# By label, in the order of the report. The first is the baseline of the paired differences.
_TRAININGS = {
    SAC: _Training("port", 40_000),
    MUZERO: _Training("port-muzero", 16_000),
    "randomised SAC": _Training("port-randomised", 100_000),
}
_GRID_KEYS = ("mass", "turn_rate")
_PICTURED_EPISODES = 3

_FULL = _Size(
    nominal_episodes=2000,
    episodes_per_point=250,
    sweep_factors={
        "mass": (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 2, 3, 5, 7, 10, 15, 20, 30),
        "turn_rate": (0.03, 0.06, 0.1, 0.2, 0.3, 0.5, 1, 2, 4, 7, 10, 15, 25, 50, 100, 200),
        "drag": (0, 0.3, 1, 3, 10, 30),
    },
    grid_factors=(0.1, 0.3, 1, 3, 10),
)
# A quick study keeps the points that the findings look up, and trains just long enough to give each file.
_QUICK = _Size(
    nominal_episodes=10,
    episodes_per_point=10,
    sweep_factors={"mass": (0.1, 1, 10), "turn_rate": (0.3, 1, 10), "drag": (0, 1)},
    grid_factors=(1, 10),
)
_QUICK_RECIPE_CHANGES = {"vehicles": 64, "simulations": 3, "curve_every": 5}
_QUICK_UPDATES = 100
_QUICK_CORRIDOR_UPDATES = 30

_VERDICTS = {True: "yes", False: "no", None: "no difference found"}
_NOTE = (
    "The paper gives curves and findings but no table, and publishes neither its ports nor its reward, so its findings "
    "stand beside our figures, and returns cannot be compared. Every controller sailed the same ports, which training "
    "never draws. Brackets and bands are 95% intervals over episodes. Each learner is one training run."
)


def reproduce(study: Study) -> None:
    vessel = load_any_vehicle("port-vessel")
    assert isinstance(vessel, Vessel)
    size = _QUICK if study.quick else _FULL
    corridor = _check_muzero(study)
    controllers = _train(study, vessel)
    trial = PortTrial(vessel, load_port_protocol("paper"), size.episodes_per_point, EVALUATION_SEED + study.seed)
    measured = _measure(study, trial, controllers, size)
    findings = judge(measured)

    episodes = _episodes_figure(trial, controllers[SAC])
    learning = lesy_figures.learning_figure(measured.histories)
    curves = lesy_figures.sweeps_figure(measured.sweeps, measured.units)
    grid = sweep_report.grid_figure(_GRID_KEYS, measured.grid)
    study.report(
        title="Lesy, Anwar and Mercelis, rerun",
        note=_NOTE,
        facts={"Vessel": vessel.name, "Episodes a point": trial.episodes},
        results=_results(measured, findings, corridor),
        figures=[
            StudyFigure("lesy-episodes", "SAC in the first three ports", episodes),
            StudyFigure("lesy-learning", "Learning, with exploration (the paper's figure 3)", learning),
            StudyFigure("lesy-sweeps", "Mass and turn rate (the paper's figure 2), and drag", curves),
            StudyFigure("lesy-grid", "Mass and turn rate together", grid),
        ],
        tables=_tables(measured, findings, corridor, size),
    )


def _check_muzero(study: Study) -> dict[str, Any]:
    from auv_lab.studies.corridor import FULL_UPDATES, solve_corridor  # It imports torch, which is slow.

    updates = _QUICK_CORRIDOR_UPDATES if study.quick else FULL_UPDATES
    ((_, result),) = study.workers([partial(solve_corridor, study.seed, updates)])
    return result


def _train(study: Study, vessel: Vessel) -> dict[str, MakeController]:
    runs = {}
    for label, (name, updates) in reversed(_TRAININGS.items()):  # The longest starts first, so workers end together.
        recipe = load_recipe(name)
        if study.quick:
            recipe = recipe.model_copy(update=_QUICK_RECIPE_CHANGES)
            updates = _QUICK_UPDATES
        runs[name] = Run(vessel, recipe, study.seed, updates=updates, label=label)
    study.train(runs)
    return {
        label: find_controller(str(study.policy_path(training.recipe)), vessel)
        for label, training in _TRAININGS.items()
    }


def _sweep_units(vessel: Vessel) -> dict[str, float]:
    """The vessel's own mass and turn rate. It has no drag, so that is the drag at which full thrust gives its speed."""
    return {"mass": vessel.mass, "turn_rate": vessel.turn_rate, "drag": vessel.max_thrust / vessel.speed_scale**2}


def _measure(study: Study, trial: PortTrial, controllers: dict[str, MakeController], size: _Size) -> Measurements:
    nominal_trial = replace(trial, episodes=size.nominal_episodes)
    totals = study.run([Evaluation(make, nominal_trial) for make in controllers.values()])
    nominal = {label: intervals_of(trial.per_episode(totals[index])) for index, label in enumerate(controllers)}

    units = _sweep_units(trial.vehicle)
    swept = {
        key: sweeps.sweep(trial, controllers, {key: multiples(factors, units[key])}, study.run)
        for key, factors in size.sweep_factors.items()
    }
    grid_axes = {key: multiples(size.grid_factors, units[key]) for key in _GRID_KEYS}
    return Measurements(
        histories={label: study.history(training.recipe) for label, training in _TRAININGS.items()},
        nominal=nominal,
        units=units,
        sweeps=swept,
        grid=sweeps.sweep(trial, controllers, grid_axes, study.run),
        robust_ranges={
            key: {label: robust_range(swept[key], label, units[key]) for label in controllers} for key in _GRID_KEYS
        },
    )


def _episodes_figure(trial: PortTrial, make: MakeController) -> Figure:
    episodes = [EpisodeTrace() for _ in range(_PICTURED_EPISODES)]
    for number, episode in enumerate(episodes):
        trial.run(make(1), rng.episode_keys(trial.seed, np.array([number])), episode)
    return episodes_figure(episodes)


def _tables(measured: Measurements, findings: list[Finding], corridor: dict[str, Any], size: _Size) -> dict[str, Table]:
    verdicts = [["Published", "Here", "Agrees"]]
    verdicts += [[finding.published, finding.here, _VERDICTS[finding.agrees]] for finding in findings]

    nominal = [["", *PortTrial.measures.values()]]
    ranges = [["", *_GRID_KEYS]]
    for label, intervals in measured.nominal.items():
        nominal.append([label, *(bracketed(interval) for interval in intervals.values())])
        ranges.append([label, *(_format_range(*measured.robust_ranges[key][label]) for key in _GRID_KEYS)])

    cells = [["Cell", *(str(cell) for cell in range(len(corridor["moves"])))]]
    cells += [[name.replace("_", " "), *(f"{value:.2g}" for value in values)] for name, values in corridor.items()]

    tables: dict[str, Table] = {
        "Findings": verdicts,
        f"The nominal vessel in {size.nominal_episodes} ports": nominal,
        f"Where {ROBUST_FRACTION:.0%} of the nominal success is kept, in multiples of the nominal value": ranges,
        "MuZero in a corridor whose answer is known": cells,
    }
    for key, rows in measured.sweeps.items():
        tables[f"Sweep of {key}"] = sweep_report.table([key], PortTrial.measures, rows)
    return tables


def _format_range(low: float, high: float) -> str:
    return f"{low:.2g} to {high:.3g}, a factor of {high / low:.0f}"


def _results(measured: Measurements, findings: list[Finding], corridor: dict[str, Any]) -> dict[str, Any]:
    """The content of results.json."""
    all_sweeps = measured.sweeps | {"both": measured.grid}
    return {
        "findings": [finding._asdict() for finding in findings],
        "nominal": measured.nominal,
        "ranges": measured.robust_ranges,
        "corridor": corridor,
        "sweeps": {key: _success_and_return(rows) for key, rows in all_sweeps.items()},
        "training": {
            label: {key: history[key] for key in ("updates", "steps", "curve")}
            for label, history in measured.histories.items()
        },
    }


def _success_and_return(rows: Rows) -> Rows:
    """The rows without the measures that no figure shows, which keeps the file small."""
    left_out = ("difference", "collision", "time")
    return [{key: value for key, value in row.items() if key not in left_out} for row in rows]
