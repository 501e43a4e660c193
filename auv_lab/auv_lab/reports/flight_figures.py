"""The figures of a flight report."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from auv_core.arrays import Array
from auv_lab.reports.flight_events import Event
from auv_lab.reports.flight_series import SentCommands, ThrustSeries, Track, TrackErrors
from auv_lab.reports.pages import PAGE_WIDTH

_BLUE = "#0b6fb8"  # What the vehicle did.
_ORANGE = "#e08214"  # The plan, and the PID in shadow.
_GREY = "#9aa7b3"  # Any other controller in shadow.
_RED = "#c0392b"  # Events.

_MAX_MARKED_WAYPOINTS = 200  # The markers of a longer plan would merge into a thick line.
_MIN_HEIGHT_RATIO = 0.2  # Of the 3-D view's width. On a shorter z axis, centimetres of depth would look like cliffs.
_ALWAYS_FLYING = 0.99  # A controller that flew for this fraction of the time has no shadow worth drawing.

# Inches around a stack of panels, for the legend above and the time axis below.
_TOP_MARGIN = 0.35
_BOTTOM_MARGIN = 0.5
_EXTRA_HEIGHT = 0.9


def track_figure(track: Track, plans: list[Array]) -> Figure:
    """The track against the plans, in three dimensions and from above."""
    figure = Figure(figsize=(PAGE_WIDTH, 5))
    perspective = figure.add_axes((0.0, 0.03, 0.52, 0.97), projection="3d")
    _draw_track(perspective, track, plans, dimensions=3)
    perspective.set(zlabel="up, m")
    _widen_z_axis(perspective)

    from_above = figure.add_axes((0.63, 0.11, 0.35, 0.82))
    _draw_track(from_above, track, plans, dimensions=2)
    from_above.set_aspect("equal", adjustable="datalim")
    from_above.set_title("From above", fontsize=11)
    from_above.grid(alpha=0.3)
    from_above.legend()
    return figure


def history_figure(
    track: Track, errors: TrackErrors, sent: SentCommands, events: list[Event], start_time: float
) -> Figure:
    figure, panels = _time_panels(["depth, m", "off the leg, m", "off heading, deg", "energy, s"], panel_height=1.5)
    depth, cross_track, heading, energy = panels
    time = track.time - start_time
    depth.plot(time, -errors.leg_z, "--", color=_ORANGE, label="plan")
    depth.plot(time, -track.position[:, 2], color=_BLUE, label="flown")
    depth.invert_yaxis()
    cross_track.plot(time, errors.cross_track, color=_BLUE)
    heading.plot(time, errors.heading, color=_BLUE)
    heading.text(0.005, 0.85, "blank where no heading was asked for", transform=heading.transAxes, color=_GREY)
    energy.plot(sent.time - start_time, sent.energy, color=_BLUE)
    event_times = [event.time for event in events]
    for axes in panels:
        axes.vlines(event_times, 0, 1, transform=axes.get_xaxis_transform(), color=_RED, linewidth=0.7, label="event")
    _legend_above(depth, columns=3)
    return figure


def thrust_figure(sent: SentCommands, controllers: dict[str, ThrustSeries], start_time: float) -> Figure:
    """A panel for each thruster: what was sent, and what each controller asked for while it was not flying."""
    labels = [f"thruster {index}, N" for index in range(sent.thrust.shape[1])]
    figure, panels = _time_panels(labels, panel_height=1.15)
    if len(sent.time):
        for name, commands in controllers.items():
            _draw_shadow(panels, name, commands, sent, start_time)
    for axes, thrust in zip(panels, sent.thrust.T, strict=True):
        axes.plot(sent.time - start_time, thrust, color=_BLUE, linewidth=0.8, label="sent")
    _legend_above(panels[0], columns=4)
    return figure


def _draw_track(axes: Axes, track: Track, plans: list[Array], dimensions: int) -> None:
    for index, plan in enumerate(plans):
        style = "o--" if len(plan) < _MAX_MARKED_WAYPOINTS else "--"
        label = "plan" if index == 0 else "_nolegend_"
        axes.plot(*plan.T[:dimensions], style, color=_ORANGE, markersize=5, label=label)
    axes.plot(*track.position.T[:dimensions], color=_BLUE, label="track")
    axes.plot(*track.position[:1].T[:dimensions], "s", color="black", markersize=5, label="start")
    axes.set(xlabel="east, m", ylabel="north, m")


def _widen_z_axis(axes_3d: Any) -> None:
    low, high = axes_3d.get_zlim()
    width = max(np.ptp(axes_3d.get_xlim()), np.ptp(axes_3d.get_ylim()))
    padding = max(0.0, _MIN_HEIGHT_RATIO * width - (high - low)) / 2
    axes_3d.set(zlim=(low - padding, high + padding))


def _draw_shadow(panels: list[Axes], name: str, commands: ThrustSeries, sent: SentCommands, start_time: float) -> None:
    next_sent = np.searchsorted(sent.time, commands.time).clip(max=len(sent.time) - 1)
    flying = np.array(sent.source)[next_sent] == name
    if flying.mean() >= _ALWAYS_FLYING:
        return
    color = _ORANGE if name == "pid" else _GREY
    for axes, thrust in zip(panels, commands.thrust.T, strict=True):
        shadow = np.where(flying, np.nan, thrust)
        axes.plot(commands.time - start_time, shadow, color=color, linewidth=0.6, alpha=0.7, label=f"{name} in shadow")


def _time_panels(labels: list[str], panel_height: float) -> tuple[Figure, list[Axes]]:
    """A stack of panels that share a time axis. The height is in inches."""
    height = panel_height * len(labels) + _EXTRA_HEIGHT
    figure = Figure(figsize=(PAGE_WIDTH, height))
    margins = {"left": 0.08, "right": 0.99, "top": 1 - _TOP_MARGIN / height, "bottom": _BOTTOM_MARGIN / height}
    panels = list(figure.subplots(len(labels), sharex=True, squeeze=False, gridspec_kw=margins)[:, 0])
    for axes, label in zip(panels, labels, strict=True):
        axes.set_ylabel(label)
        axes.yaxis.set_major_locator(MaxNLocator(3))
        axes.grid(alpha=0.3)
    panels[-1].set_xlabel("time, s")
    return figure, panels


def _legend_above(axes: Axes, columns: int) -> None:
    axes.legend(ncols=columns, loc="lower right", bbox_to_anchor=(1, 0.97), frameon=False)
