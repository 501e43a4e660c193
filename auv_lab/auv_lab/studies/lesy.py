"""Lesy, Anwar and Mercelis: SAC against MuZero in ports, on vessels that neither was trained for."""

from dataclasses import replace
from functools import partial

import numpy as np

from auv_core.surface.vessel import Vessel
from auv_core.vehicle.loading import load_any_vehicle
from auv_lab.evaluation import sweeps
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.intervals import bracketed, intervals_of
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.sweeps import Rows
from auv_lab.evaluation.trials import Flight
from auv_lab.recipe import load_recipe
from auv_lab.reports import sweep_report
from auv_lab.reports.port_picture import Voyage, figure_of
from auv_lab.studies import lesy_figures
from auv_lab.studies.lesy_findings import KEPT, coping_range, judge, times
from auv_lab.studies.study import EVALUATION_SEED, Study
from auv_lab.training.runs import POLICY, Run
from auv_sim import rng
from auv_sim.port.protocol import load_port_protocol

# Each learner's recipe and updates, longest first.
_LEARNERS = {"randomised SAC": ("port-randomised", 100_000), "MuZero": ("port-muzero", 16_000), "SAC": ("port", 40_000)}
# In the vessel's own mass and turn rate, and in the drag at which full thrust gives its usual speed.
_FACTORS = {
    "mass": (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 2, 3, 5, 7, 10, 15, 20, 30),
    "turn_rate": (0.03, 0.06, 0.1, 0.2, 0.3, 0.5, 1, 2, 4, 7, 10, 15, 25, 50, 100, 200),
    "drag": (0, 0.3, 1, 3, 10, 30),
}
_GRID = (0.1, 0.3, 1, 3, 10)

_VERDICTS = {True: "yes", False: "no", None: "no difference found"}
_NOTE = (
    "The paper gives curves and findings but no table, and publishes neither its ports nor its reward, so its findings "
    "stand beside our figures, and returns cannot be compared. Every controller sailed the same ports, which training "
    "never draws. Brackets and bands are 95% intervals over episodes. Each learner is one training run."
)


def reproduce(study: Study) -> None:
    from auv_lab.studies.corridor import prove_muzero

    vessel, quick = load_any_vehicle("port-vessel"), study.quick
    assert isinstance(vessel, Vessel)
    ((_, proof),) = study.workers([partial(prove_muzero, study.seed, *[30] * quick)])
    runs = {}
    for label, (name, updates) in _LEARNERS.items():
        recipe = load_recipe(name)
        if quick:
            recipe, updates = recipe.model_copy(update={"vehicles": 64, "simulations": 3, "curve_every": 5}), 100
        runs[name] = Run(vessel, recipe, study.seed, updates=updates, label=label)
    study.train(runs)

    names = {label: _LEARNERS[label][0] for label in ("SAC", "MuZero", "randomised SAC")}
    laws = {label: find_controller(str(study.folder(name) / POLICY), vessel) for label, name in names.items()}
    histories = {label: study.history(name) for label, name in names.items()}
    trial = PortTrial(vessel, load_port_protocol("paper"), 10 if quick else 250, EVALUATION_SEED + study.seed)
    many = replace(trial, episodes=10 if quick else 2000)
    flown = study.fly([Flight(make, many) for make in laws.values()])
    nominal = {label: intervals_of(many.per_episode(flown[index])) for index, label in enumerate(laws)}

    units = {"mass": vessel.mass, "turn_rate": vessel.turn_rate, "drag": vessel.max_thrust / vessel.speed_scale**2}
    factors = {"mass": (0.1, 1, 10), "turn_rate": (0.3, 1, 10), "drag": (0, 1)} if quick else _FACTORS
    swept = {key: sweeps.sweep(trial, laws, {key: times(each, units[key])}, study.fly) for key, each in factors.items()}
    both = {key: times((1, 10) if quick else _GRID, units[key]) for key in ("mass", "turn_rate")}
    grid = sweeps.sweep(trial, laws, both, study.fly)
    ranges = {key: {label: coping_range(swept[key], label, units[key]) for label in laws} for key in both}
    findings = judge(histories, nominal, swept, ranges, units)

    voyages = [Voyage() for _ in range(3)]
    for number, voyage in enumerate(voyages):
        trial.fly(laws["SAC"](1), rng.episode_keys(trial.seed, np.array([number])), voyage)
    figures = {
        ("lesy-episodes", "SAC in the first three ports"): figure_of(voyages),
        ("lesy-learning", "Learning, with exploration (the paper's figure 3)"): lesy_figures.learning(histories),
        ("lesy-sweeps", "Mass and turn rate (the paper's figure 2), and drag"): lesy_figures.swept(swept, units),
        ("lesy-grid", "Mass and turn rate together"): sweep_report.grid_figure(list(both), grid),
    }
    tables = {
        "Findings": [["Published", "Here", "Agrees"], *([a, b, _VERDICTS[c]] for a, b, c in findings)],
        f"The nominal vessel in {many.episodes} ports": [
            ["", *many.measures.values()], *([label, *map(bracketed, each.values())] for label, each in nominal.items())
        ],
        f"Where {KEPT:.0%} of the nominal success is kept, in multiples of the nominal value": [
            ["", *both], *([label, *(_span(ranges[key][label]) for key in both)] for label in laws)
        ],
        "MuZero in a corridor whose answer is known": [
            ["Cell", *map(str, range(len(proof["moves"])))],
            *([name.replace("_", " "), *(f"{each:.2g}" for each in values)] for name, values in proof.items()),
        ],
    } | {f"Sweep of {key}": sweep_report.table([key], trial.measures, rows) for key, rows in swept.items()}  # fmt: skip
    results = {
        "findings": [each._asdict() for each in findings], "nominal": nominal, "ranges": ranges, "corridor": proof,
        "sweeps": {key: _brief(rows) for key, rows in (swept | {"both": grid}).items()},
        "training": {name: {k: each[k] for k in ("updates", "steps", "curve")} for name, each in histories.items()},
    }  # fmt: skip
    facts = {"Vessel": vessel.name, "Episodes a point": trial.episodes}
    study.report("Lesy, Anwar and Mercelis, rerun", _NOTE, facts, results, figures, tables)


def _span(ends: tuple[float, float]) -> str:
    return f"{ends[0]:.2g} to {ends[1]:.3g}, a factor of {ends[1] / ends[0]:.0f}"


def _brief(rows: Rows) -> Rows:
    return [
        {key: value for key, value in row.items() if key not in ("difference", "collision", "time")} for row in rows
    ]
