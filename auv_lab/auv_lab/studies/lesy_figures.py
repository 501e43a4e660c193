"""The port study's curves."""

from matplotlib.figure import Figure

from auv_lab.evaluation.sweeps import Rows
from auv_lab.reports.pages import PAGE_WIDTH
from auv_lab.reports.sweep_report import draw_bands
from auv_lab.studies.study import History

_MEASURES = ("return", "success")
_AXIS_LABELS = {"mass": "mass, kg", "turn_rate": "turn rate", "drag": "drag at 1 m/s, N"}


def learning_figure(histories: dict[str, History]) -> Figure:
    figure = Figure(figsize=(PAGE_WIDTH, 3.6), layout="constrained")
    for measure, axes in zip(_MEASURES, figure.subplots(1, len(_MEASURES)), strict=True):
        for label, history in histories.items():
            curve = history["curve"]
            axes.plot([point["steps"] / 1e6 for point in curve], [point[measure] for point in curve], label=label)
        axes.set(xscale="log", xlabel="million steps", ylabel=f"mean {measure}")
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    return figure


def sweeps_figure(sweeps: dict[str, Rows], units: dict[str, float]) -> Figure:
    """A column for each sweep. A vertical line marks the nominal vessel, which has no drag."""
    nominal = units | {"drag": 0.0}
    figure = Figure(figsize=(PAGE_WIDTH, 6), layout="constrained")
    for measure, panels in zip(_MEASURES, figure.subplots(len(_MEASURES), len(sweeps), sharey="row"), strict=True):
        for (key, rows), axes in zip(sweeps.items(), panels, strict=True):
            draw_bands(axes, rows, measure)
            axes.axvline(nominal[key], color="black", linewidth=1)
            axes.set(xlabel=_AXIS_LABELS[key])
        panels[0].set(ylabel=f"mean {measure}")
    figure.axes[0].legend()
    return figure
