"""A sweep as a table, a figure and a page."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from auv_lab.evaluation.intervals import bracketed
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.sweeps import Rows
from auv_lab.evaluation.underwater import Trial
from auv_lab.reports import pages


def write(out: Path, trial: Trial | PortTrial, keys: Sequence[str], rows: Rows) -> list[list[str]]:
    """Write the page, its picture and its data. Returns the table."""
    results = table(keys, trial.measures, rows)
    picture = pages.png(grid_figure(keys, rows) if keys[1:] else _line_figure(keys[0], trial.measures, rows))
    facts = {"Vehicle": trial.vehicle.name, "Episodes a point": trial.episodes, "Seed": trial.seed}
    note = "Bands and brackets are 95% intervals. Differences are paired: both flew the same episodes."
    pages.write_page(
        out / "sweep.html", "page.html.jinja", {"Curves": picture},
        title=f"Sweep of {' and '.join(keys)}", note=note, facts=facts, tables={"Results": results},
    )  # fmt: skip
    (out / "sweep.png").write_bytes(picture)
    (out / "sweep.json").write_text(json.dumps(dict(zip(("key", "second_key"), keys, strict=False)) | {"rows": rows}))
    return results


def table(keys: Sequence[str], measures: Mapping[str, str], rows: Rows) -> list[list[str]]:
    lines = [[*keys, "controller", *measures.values()]]
    for row in rows:
        point = [_number(row[each]) for each in ("value", "second") if each in row]
        lines.append([*point, row["controller"], *(bracketed(row[m]) for m in measures)])
        if "difference" in row:
            differences = (bracketed(row["difference"][m], "+.3g") for m in measures)
            lines.append([*[""] * len(keys), f"minus {rows[0]['controller']}", *differences])
    return lines


def draw_bands(axes: Axes, rows: Rows, measure: str) -> None:
    """Each controller's curve, on a logarithmic axis if the values span two decades."""
    for name, own in _by_controller(rows).items():
        x, (mean, low, high) = [float(row["value"]) for row in own], np.array([row[measure] for row in own]).T
        axes.plot(x, mean, ".-", label=name)
        axes.fill_between(x, low, high, alpha=0.25)
    finite = [row["value"] for row in rows if row["value"] != "inf"]
    if finite and 0 < 100 * min(finite) <= max(finite):
        axes.set_xscale("log")
    axes.grid(alpha=0.3)


def grid_figure(keys: Sequence[str], rows: Rows) -> Figure:
    """Each controller's success over both conditions."""
    controllers = _by_controller(rows)
    figure = Figure(figsize=(11, min(6.0, 1 + 9 / len(controllers))), layout="constrained")
    across, up = (list(dict.fromkeys(row[each] for row in rows)) for each in ("value", "second"))
    for axes, (name, own) in zip(
        figure.subplots(1, len(controllers), squeeze=False)[0], controllers.items(), strict=True
    ):
        success = 100 * np.array([row["success"][0] for row in own]).reshape(len(across), len(up))
        axes.imshow(success.T, origin="lower", aspect="auto", cmap="YlGnBu", vmin=0, vmax=100)
        for (x, y), value in np.ndenumerate(success):
            axes.text(x, y, f"{value:.0f}", ha="center", va="center", color="white" if value > 55 else "black")
        axes.set_xticks(range(len(across)), [_number(each) for each in across], rotation=30)
        axes.set_yticks(range(len(up)), [_number(each) for each in up])
        axes.set(xlabel=keys[0], ylabel=keys[1], title=f"{name}: success, %")
    return figure


def _number(value: float | str) -> str:
    return f"{float(value):.10g}"


def _by_controller(rows: Rows) -> dict[str, Rows]:
    """Under labels that are the last two parts of a path, and that matplotlib takes as plain text."""
    names = dict.fromkeys(row["controller"] for row in rows)
    short = {name: "/".join(Path(name).parts[-2:]) for name in names}
    labels = short if len(set(short.values())) == len(names) else dict(zip(names, names, strict=True))
    return {labels[name].replace("$", r"\$"): [row for row in rows if row["controller"] == name] for name in names}


def _line_figure(key: str, measures: Mapping[str, str], rows: Rows) -> Figure:
    figure, trade = Figure(figsize=(11, 6), layout="constrained"), ["curve"] * ("energy" in measures)
    panels = figure.subplot_mosaic([[*list(measures)[:2], *trade], [*list(measures)[2:], *trade]])
    for measure, label in measures.items():
        draw_bands(panels[measure], rows, measure)
        panels[measure].set(xlabel=key, ylabel=label)
    panels["success"].legend()
    if trade:
        for own in _by_controller(rows).values():
            time, (energy, low, high) = [row["time"][0] for row in own], np.array([row["energy"] for row in own]).T
            panels["curve"].plot(time, energy, ".-")
            panels["curve"].fill_between(time, low, high, alpha=0.25)
        panels["curve"].set(xlabel=measures["time"], ylabel=measures["energy"])
        panels["curve"].grid(alpha=0.3)
    return figure
