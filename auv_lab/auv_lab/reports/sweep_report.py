"""A sweep as a table, a figure and a page. `keys` names the one or two conditions that were varied."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from auv_core.arrays import Array
from auv_lab.evaluation.intervals import bracketed
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.sweeps import Rows
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_lab.reports import pages

_LOG_AXIS_RATIO = 100  # Values that span two decades get a logarithmic axis.
_DARK_CELL_PERCENT = 55  # Above this, a cell of the grid is too dark for black text.


def write_report(out: Path, trial: UnderwaterTrial | PortTrial, keys: Sequence[str], rows: Rows) -> list[list[str]]:
    """Write the page, its picture and its data. Returns the table."""
    data: dict[str, Any] = {"key": keys[0]}
    if len(keys) == 1:
        figure = _line_figure(keys[0], trial.measures, rows)
    else:
        figure = grid_figure(keys, rows)
        data["second_key"] = keys[1]
    data["rows"] = rows
    picture = pages.png(figure)
    results = table(keys, trial.measures, rows)
    pages.write_page(
        out / "sweep.html",
        title=f"Sweep of {' and '.join(keys)}",
        note="Bands and brackets are 95% intervals. Differences are paired: both flew the same episodes.",
        facts={"Vehicle": trial.vehicle.name, "Episodes a point": trial.episodes, "Seed": trial.seed},
        pictures={"Curves": picture},
        tables={"Results": results},
    )
    (out / "sweep.png").write_bytes(picture)
    (out / "sweep.json").write_text(json.dumps(data))
    return results


def table(keys: Sequence[str], measures: Mapping[str, str], rows: Rows) -> list[list[str]]:
    """A line for each row, and under it any difference from the first controller."""
    lines = [[*keys, "controller", *measures.values()]]
    for row in rows:
        point = [_format_value(row[axis]) for axis in ("value", "second") if axis in row]
        lines.append([*point, row["controller"], *(bracketed(row[measure]) for measure in measures)])
        if "difference" in row:
            blanks = ["" for _ in keys]
            differences = [bracketed(row["difference"][measure], "+.3g") for measure in measures]
            lines.append([*blanks, f"minus {rows[0]['controller']}", *differences])
    return lines


def draw_bands(axes: Axes, rows: Rows, measure: str) -> None:
    """Each controller's curve of `measure`, with its interval as a band."""
    for label, controller_rows in _by_controller(rows).items():
        values = [float(row["value"]) for row in controller_rows]
        _draw_band(axes, values, controller_rows, measure, label)
    finite = [row["value"] for row in rows if row["value"] != "inf"]
    if finite and min(finite) > 0 and max(finite) >= _LOG_AXIS_RATIO * min(finite):
        axes.set_xscale("log")
    axes.grid(alpha=0.3)


def grid_figure(keys: Sequence[str], rows: Rows) -> Figure:
    """Each controller's success over both conditions."""
    controllers = _by_controller(rows)
    x_values = list(dict.fromkeys(row["value"] for row in rows))
    y_values = list(dict.fromkeys(row["second"] for row in rows))
    height = min(6.0, 1 + 9 / len(controllers))  # inches; it keeps the panels about square
    figure = Figure(figsize=(pages.PAGE_WIDTH, height), layout="constrained")
    panels = figure.subplots(1, len(controllers), squeeze=False)[0]
    for axes, (label, controller_rows) in zip(panels, controllers.items(), strict=True):
        success, _, _ = _intervals(controller_rows, "success")
        percent = 100 * success.reshape(len(x_values), len(y_values))
        axes.imshow(percent.T, origin="lower", aspect="auto", cmap="YlGnBu", vmin=0, vmax=100)
        for (x, y), value in np.ndenumerate(percent):
            color = "white" if value > _DARK_CELL_PERCENT else "black"
            axes.text(x, y, f"{value:.0f}", ha="center", va="center", color=color)
        axes.set_xticks(range(len(x_values)), [_format_value(value) for value in x_values], rotation=30)
        axes.set_yticks(range(len(y_values)), [_format_value(value) for value in y_values])
        axes.set(xlabel=keys[0], ylabel=keys[1], title=f"{label}: success, %")
    return figure


def _line_figure(key: str, measures: Mapping[str, str], rows: Rows) -> Figure:
    """The four measures in two rows. Where energy is one of them, a tall panel shows it against time."""
    names = list(measures)
    mosaic = [names[:2], names[2:]]
    has_energy = "energy" in measures
    if has_energy:
        mosaic = [[*line, "trade-off"] for line in mosaic]
    figure = Figure(figsize=(pages.PAGE_WIDTH, 6), layout="constrained")
    panels = figure.subplot_mosaic(mosaic)  # type: ignore[arg-type]
    for measure, label in measures.items():
        draw_bands(panels[measure], rows, measure)
        panels[measure].set(xlabel=key, ylabel=label)
    panels["success"].legend()
    if has_energy:
        trade_off = panels["trade-off"]
        for label, controller_rows in _by_controller(rows).items():
            time, _, _ = _intervals(controller_rows, "time")
            _draw_band(trade_off, time.tolist(), controller_rows, "energy", label)
        trade_off.set(xlabel=measures["time"], ylabel=measures["energy"])
        trade_off.grid(alpha=0.3)
    return figure


def _draw_band(axes: Axes, x: list[float], rows: Rows, measure: str, label: str) -> None:
    mean, low, high = _intervals(rows, measure)
    axes.plot(x, mean, ".-", label=label)
    axes.fill_between(x, low, high, alpha=0.25)


def _intervals(rows: Rows, measure: str) -> Array:
    """The estimates, the lower bounds and the upper bounds, as 3 x rows."""
    return np.array([row[measure] for row in rows]).T


def _format_value(value: float | str) -> str:
    return f"{float(value):.10g}"


def _by_controller(rows: Rows) -> dict[str, Rows]:
    """Each controller's rows, by its label. A path is cut to its last two parts, unless two would then look alike."""
    names = list(dict.fromkeys(row["controller"] for row in rows))
    labels = ["/".join(Path(name).parts[-2:]) for name in names]
    if len(set(labels)) < len(names):
        labels = names
    grouped = {}
    for name, label in zip(names, labels, strict=True):
        escaped = label.replace("$", r"\$")  # matplotlib reads text between dollar signs as maths.
        grouped[escaped] = [row for row in rows if row["controller"] == name]
    return grouped
