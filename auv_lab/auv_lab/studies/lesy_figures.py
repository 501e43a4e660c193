"""The port study's curves."""

from typing import Any

from matplotlib.figure import Figure

from auv_lab.evaluation.sweeps import Rows
from auv_lab.reports.sweep_report import draw_bands

_AXES = {"mass": "mass, kg", "turn_rate": "turn rate", "drag": "drag at 1 m/s, N"}


def learning(histories: dict[str, dict[str, Any]]) -> Figure:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for measure, axes in zip(("return", "success"), figure.subplots(1, 2), strict=True):
        for label, history in histories.items():
            curve = history["curve"]
            axes.plot([point["steps"] / 1e6 for point in curve], [point[measure] for point in curve], label=label)
        axes.set(xscale="log", xlabel="million steps", ylabel=f"mean {measure}")
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    return figure


def swept(sweeps: dict[str, Rows], units: dict[str, Any]) -> Figure:
    """The line marks the nominal vessel."""
    figure = Figure(figsize=(11, 6), layout="constrained")
    for measure, panels in zip(("return", "success"), figure.subplots(2, len(sweeps), sharey="row"), strict=True):
        for (key, rows), axes in zip(sweeps.items(), panels, strict=True):
            draw_bands(axes, rows, measure)
            axes.axvline(0 if key == "drag" else units[key], color="black", linewidth=1)
            axes.set(xlabel=_AXES[key])
        panels[0].set(ylabel=f"mean {measure}")
    figure.axes[0].legend()
    return figure
