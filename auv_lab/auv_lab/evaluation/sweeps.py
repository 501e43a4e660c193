"""Varies one or two conditions for several controllers, and compares them episode by episode."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

from auv_core.errors import InputError, error_context
from auv_lab.evaluation.controllers import MakeController
from auv_lab.evaluation.intervals import intervals_of, mean_interval
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.trials import Flight, Totals
from auv_lab.evaluation.underwater import Trial

MAX_POINTS = 10_000

Rows = list[dict[str, Any]]
Fly = Callable[[Sequence[Flight]], Mapping[int, Totals]]  # each flight's totals, by its index


def sweep(
    trial: Trial | PortTrial, laws: Mapping[str, MakeController], axes: Mapping[str, Sequence[float]], fly: Fly
) -> Rows:
    """A row for each controller at each point: `value` is on the first axis, and `second` on any other.

    Differences are paired with the first controller.
    """
    if math.prod(map(len, axes.values())) > MAX_POINTS:
        raise InputError(f"sweep: has more than the limit of {MAX_POINTS} points")
    points, flights = list(product(*(sorted(set(values)) for values in axes.values()))), []
    for point in points:
        changed = trial
        for key, value in zip(axes, point, strict=True):
            with error_context("sweep"):
                changed = changed.changed(key, value)
        flights += [Flight(make, changed) for make in laws.values()]
    flown, rows = fly(flights), []
    for index, (point, name) in enumerate(product(points, laws)):
        result, first = (trial.per_episode(flown[at]) for at in (index, index - index % len(laws)))
        row: dict[str, Any] = {
            k: v if math.isfinite(v) else "inf" for k, v in zip(("value", "second"), point, strict=False)
        }
        row["controller"] = name
        row |= intervals_of(result)
        if index % len(laws):
            row["difference"] = {measure: mean_interval(result[measure] - first[measure]) for measure in result}
        rows.append(row)
    return rows
