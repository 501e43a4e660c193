"""The figures of a flight report. Tables have the stamp in their first column."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from auv_core.arrays import Array

_TRACK, _PLAN, _SHADOW = "#0b6fb8", "#e08214", "#9aa7b3"


def track(poses: Array, plans: list[Array]) -> Figure:
    figure = Figure(figsize=(11, 5))
    solid = figure.add_axes((0.0, 0.03, 0.52, 0.97), projection="3d")
    flat = figure.add_axes((0.63, 0.11, 0.35, 0.82))
    for axes, columns in ((solid, slice(3)), (flat, slice(2))):
        for index, plan in enumerate(plans):
            style = "o--" if len(plan) < 200 else "--"
            axes.plot(*plan.T[columns], style, color=_PLAN, markersize=5, label="_" * bool(index) + "plan")
        axes.plot(*poses[:, 1:].T[columns], color=_TRACK, label="track")
        axes.plot(*poses[:1, 1:].T[columns], "s", color="black", markersize=5, label="start")
        axes.set(xlabel="east, m", ylabel="north, m")
    solid.set(zlabel="up, m")
    low, high = solid.get_zlim()  # type: ignore[attr-defined]
    spare = max(0.0, 0.2 * max(np.ptp(solid.get_xlim()), np.ptp(solid.get_ylim())) - (high - low)) / 2
    solid.set(zlim=(low - spare, high + spare))  # or centimetres of depth would look like cliffs
    flat.set_aspect("equal", adjustable="datalim")
    flat.set_title("From above", fontsize=11)
    flat.grid(alpha=0.3)
    flat.legend()
    return figure


def _stack(labels: list[str], height: float) -> tuple[Figure, list]:  # type: ignore[type-arg]
    total = height * len(labels) + 0.9
    figure = Figure(figsize=(11, total))
    margins = {"left": 0.08, "right": 0.99, "top": 1 - 0.35 / total, "bottom": 0.5 / total}
    rows = list(figure.subplots(len(labels), sharex=True, squeeze=False, gridspec_kw=margins)[:, 0])
    for axes, label in zip(rows, labels, strict=True):
        axes.set_ylabel(label)
        axes.yaxis.set_major_locator(MaxNLocator(3))
        axes.grid(alpha=0.3)
    rows[-1].set_xlabel("time, s")
    return figure, rows


def history(poses: Array, errors: Array, sent: Array, zero: float, events: list[float]) -> Figure:
    figure, rows = _stack(["depth, m", "off the leg, m", "off heading, deg", "energy, s"], 1.5)
    time = poses[:, 0] - zero
    rows[0].plot(time, -errors[:, 2], "--", color=_PLAN, label="plan")
    rows[0].plot(time, -poses[:, 3], color=_TRACK, label="flown")
    rows[0].invert_yaxis()
    rows[1].plot(time, errors[:, 0], color=_TRACK)
    rows[2].plot(time, errors[:, 1], color=_TRACK)
    rows[2].text(0.005, 0.85, "blank where no heading was asked for", transform=rows[2].transAxes, color=_SHADOW)
    rows[3].plot(sent[:, 0] - zero, sent[:, 1], color=_TRACK)
    for axes in rows:
        axes.vlines(events, 0, 1, transform=axes.get_xaxis_transform(), color="#c0392b", linewidth=0.7, label="event")
    rows[0].legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 0.97), frameon=False)
    return figure


def thrust(sent: Array, controllers: dict[str, Array], sources: list[str], zero: float) -> Figure:
    """`sent` has the stamp, the energy and then each thruster."""
    count = sent.shape[1] - 2
    figure, rows = _stack([f"thruster {index}, N" for index in range(count)], 1.15)
    for name, table in controllers.items():
        if not len(sent) or table.shape[1:] != (count + 1,):
            continue
        nearest = np.searchsorted(sent[:, 0], table[:, 0]).clip(max=len(sent) - 1)
        flying = np.array(sources)[nearest] == name
        for index, axes in enumerate(rows if flying.mean() < 0.99 else []):
            shadow = np.where(flying, np.nan, table[:, 1 + index])
            color = _PLAN if name == "pid" else _SHADOW
            axes.plot(table[:, 0] - zero, shadow, color=color, linewidth=0.6, alpha=0.7, label=f"{name} in shadow")
    for index, axes in enumerate(rows):
        axes.plot(sent[:, 0] - zero, sent[:, 2 + index], color=_TRACK, linewidth=0.8, label="sent")
    rows[0].legend(ncols=4, loc="lower right", bbox_to_anchor=(1, 0.97), frameon=False)
    return figure
