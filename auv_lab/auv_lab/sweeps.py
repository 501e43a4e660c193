"""Varies one condition for several controllers, and compares them episode by episode."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from tqdm import tqdm

from auv_core import files
from auv_core.files import InputError
from auv_core.kernel import Array
from auv_lab import pages
from auv_lab.controllers import find_controller
from auv_lab.evaluation import STEP, Trial, fly_episodes
from auv_sim.episodes import Ending

MEASURES = {"success": "success rate", "time": "time, s", "energy": "energy, s", "deviation": "deviation, m"}
_Z = 1.96

Interval = tuple[float, float, float]  # the estimate, and its 95% bounds


def mean_interval(values: Array) -> Interval:
    mean, half = float(values.mean()), _Z * float(values.std()) / math.sqrt(max(len(values) - 1, 1))
    return mean, mean - half, mean + half


def wilson_interval(outcomes: Array) -> Interval:
    """For a share, where the normal interval would shrink to nothing at 100%."""
    count, share = len(outcomes), float(outcomes.mean())
    centre = (share + _Z**2 / (2 * count)) / (1 + _Z**2 / count)
    half = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2)) / (1 + _Z**2 / count)
    return share, max(0.0, centre - half), min(1.0, centre + half)


def per_episode(totals: dict[str, Array]) -> dict[str, Array]:
    return {
        "success": 1.0 * (totals["ending"] == Ending.SUCCESS),
        "time": totals["steps"] * STEP,
        "energy": totals["energy"],
        "deviation": totals["deviation"] / totals["steps"],
    }


def _at(trial: Trial, key: str, value: float) -> Trial:
    if key == "speed":
        if not value > 0:
            raise InputError(f"speed: {value:g} should be above 0")
        return replace(trial, speed=value)
    if key not in type(trial.protocol).model_fields:
        raise InputError(f"cannot vary '{key}'; choose speed or one of {', '.join(type(trial.protocol).model_fields)}")
    with files.place("sweep"):
        return replace(trial, protocol=trial.protocol.fitted(trial.vehicle).changed(**{key: value}))


def sweep(trial: Trial, controllers: Sequence[str], key: str, values: Sequence[float]) -> list[dict[str, Any]]:
    """A row for each value and controller. Differences are paired with the first controller."""
    laws = {name: find_controller(name, trial.vehicle) for name in controllers}
    trials = {value: _at(trial, key, value) for value in sorted(values)}
    rows = []
    for value, each in tqdm(trials.items(), disable=None, leave=False):
        results = {name: per_episode(fly_episodes(make, each)) for name, make in laws.items()}
        for name, result in results.items():
            row: dict[str, Any] = {"value": value if math.isfinite(value) else "inf", "controller": name}
            row |= {m: (wilson_interval if m == "success" else mean_interval)(result[m]) for m in MEASURES}
            if name != controllers[0]:
                row["difference"] = {m: mean_interval(result[m] - results[controllers[0]][m]) for m in MEASURES}
            rows.append(row)
    return rows


def write(out: Path, trial: Trial, key: str, rows: list[dict[str, Any]]) -> list[list[str]]:
    """Write the page, its picture and its data. Returns the table."""

    def cells(intervals: dict[str, Interval], sign: str = "") -> list[str]:
        return [f"{intervals[m][0]:{sign}.3g} [{intervals[m][1]:.3g}, {intervals[m][2]:.3g}]" for m in MEASURES]

    table = [[key, "controller", *MEASURES.values()]]
    for row in rows:
        table.append([str(row["value"]), row["controller"], *cells(row)])
        if "difference" in row:
            table.append(["", f"minus {rows[0]['controller']}", *cells(row["difference"], "+")])
    picture = pages.png(_figure(key, rows))
    facts = {"Vehicle": trial.vehicle.name, "Episodes a point": trial.episodes, "Seed": trial.seed}
    note = "Bands and brackets are 95% intervals. Differences are paired: both flew the same episodes."
    pages.write_page(
        out / "sweep.html", "page.html.jinja", {"Curves": picture},
        title=f"Sweep of {key}", note=note, facts=facts, tables={"Results": table},
    )  # fmt: skip
    (out / "sweep.png").write_bytes(picture)
    (out / "sweep.json").write_text(json.dumps({"key": key, "rows": rows}))
    return table


def _figure(key: str, rows: list[dict[str, Any]]) -> Figure:
    figure = Figure(figsize=(11, 6), layout="constrained")
    panels = figure.subplot_mosaic([["success", "time", "curve"], ["energy", "deviation", "curve"]])
    for name in dict.fromkeys(row["controller"] for row in rows):
        own = [row for row in rows if row["controller"] == name]
        x, series = [float(row["value"]) for row in own], {m: np.array([row[m] for row in own]).T for m in MEASURES}
        for measure, label in MEASURES.items():
            panels[measure].plot(x, series[measure][0], ".-")
            panels[measure].fill_between(x, *series[measure][1:], alpha=0.25)
            panels[measure].set(xlabel=key, ylabel=label)
        panels["curve"].plot(series["time"][0], series["energy"][0], ".-", label=Path(name).name.replace("$", r"\$"))
        panels["curve"].fill_between(series["time"][0], *series["energy"][1:], alpha=0.25)
    panels["curve"].set(xlabel=MEASURES["time"], ylabel=MEASURES["energy"])
    panels["curve"].legend()
    for axes in panels.values():
        axes.grid(alpha=0.3)
    return figure
