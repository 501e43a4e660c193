"""Varies one or two conditions for several controllers, and compares them episode by episode."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

from auv_core.errors import InputError, error_context
from auv_lab.evaluation.controllers import MakeController
from auv_lab.evaluation.intervals import intervals_of, mean_interval
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.trials import Evaluation, Totals
from auv_lab.evaluation.underwater import UnderwaterTrial

MAX_POINTS = 10_000  # a larger sweep is taken for a mistake, as each point is a whole evaluation
_AXIS_KEYS = ("value", "second")  # under which a row has its place on the first axis, and on the second if any

Rows = list[dict[str, Any]]
RunEvaluations = Callable[[Sequence[Evaluation]], Mapping[int, Totals]]  # gives each flight's totals, by its index


def sweep(
    trial: UnderwaterTrial | PortTrial,
    laws: Mapping[str, MakeController],
    axes: Mapping[str, Sequence[float]],
    run: RunEvaluations,
) -> Rows:
    """A row for each controller at each point of the grid, with an interval for each of the trial's measures.

    The row of each controller but the first also has its `difference` from the first, paired episode by episode.
    """
    if math.prod(len(values) for values in axes.values()) > MAX_POINTS:
        raise InputError(f"sweep: has more than the limit of {MAX_POINTS} points")
    points = list(product(*(sorted(set(values)) for values in axes.values())))
    trials = [_trial_at(trial, dict(zip(axes, point, strict=True))) for point in points]
    totals = run([Evaluation(make_law, varied) for varied in trials for make_law in laws.values()])

    rows = []
    for point_index, point in enumerate(points):
        results = [trial.per_episode(totals[point_index * len(laws) + law_index]) for law_index in range(len(laws))]
        for name, result in zip(laws, results, strict=True):
            row = _coordinates(point) | {"controller": name} | intervals_of(result)
            baseline = results[0]
            if result is not baseline:
                row["difference"] = {measure: mean_interval(result[measure] - baseline[measure]) for measure in result}
            rows.append(row)
    return rows


def _trial_at(trial: UnderwaterTrial | PortTrial, conditions: Mapping[str, float]) -> UnderwaterTrial | PortTrial:
    with error_context("sweep"):
        for key, value in conditions.items():
            trial = trial.changed(key, value)
    return trial


def _coordinates(point: Sequence[float]) -> dict[str, Any]:
    """JSON has no infinity, so an unlimited speed is written as text."""
    return {key: value if math.isfinite(value) else "inf" for key, value in zip(_AXIS_KEYS, point, strict=False)}
