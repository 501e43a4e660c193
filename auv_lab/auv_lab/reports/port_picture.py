"""A picture of a port episode."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Ellipse

from auv_core.arrays import Array
from auv_lab.reports.pages import PAGE_WIDTH
from auv_sim.port.layout import COS, HALF_LENGTH, HALF_WIDTH, SHIPS, SIN, X, Y
from auv_sim.port.world import CLEARANCE, TIME, YAW, PortWorld
from auv_sim.tasks.episodes import Ending

_EAST_WALL, _NORTH_WALL = 1, 2  # Their rows among a port's boxes.
_PANEL_SIZE = 6.0  # inches


class _Moment(NamedTuple):
    clearance: float  # m from the hull to the nearest solid thing
    position: Array
    yaw: float
    boxes: Array
    ranges: Array


class EpisodeTrace:
    """Call it with the world after each step. It keeps the first vessel's track, and its moment of least clearance."""

    def __init__(self) -> None:
        self._track: list[Array] = []
        self._closest: _Moment | None = None

    def __call__(self, world: PortWorld) -> None:
        self._world = world
        self._ending = Ending(world.ending[0])
        self._time = world.progress[0, TIME]
        position = world.state[0, :2].copy()
        self._track.append(position)
        clearance = world.progress[0, CLEARANCE]
        if self._closest is None or clearance < self._closest.clearance:
            yaw = world.progress[0, YAW]
            self._closest = _Moment(clearance, position, yaw, world.boxes[0].copy(), world.ranges[0].copy())

    def draw(self, axes: Axes) -> None:
        """The vessel, its rays and the ships are shown at the moment of least clearance."""
        world, moment = self._world, self._closest
        assert moment, "no step has been recorded"
        _draw_port(axes, moment.boxes, world.loops[0])
        _draw_rays(axes, moment, world.vessel.range)
        axes.add_patch(Circle(tuple(world.goal[0]), world.protocol.goal_radius, color="tab:green", alpha=0.6))
        axes.add_patch(Circle(tuple(moment.position), world.vessel.radius, color="tab:blue"))
        axes.plot(*np.array(self._track).T, "-o", markevery=[0], markerfacecolor="white")
        east = moment.boxes[_EAST_WALL, X]
        north = moment.boxes[_NORTH_WALL, Y]
        title = f"{self._ending.name.lower()} after {self._time:.0f} s"
        axes.set(xlim=(-east, east), ylim=(-north, north), aspect="equal", title=title, facecolor="aliceblue")


def episodes_figure(episodes: list[EpisodeTrace]) -> Figure:
    """The episodes side by side."""
    width = min(PAGE_WIDTH, _PANEL_SIZE * len(episodes))
    height = _PANEL_SIZE if len(episodes) == 1 else 4
    figure = Figure(figsize=(width, height), layout="constrained")
    for episode, axes in zip(episodes, figure.subplots(1, len(episodes), squeeze=False)[0], strict=True):
        episode.draw(axes)
    figure.supxlabel("east, m", fontsize="medium")
    figure.supylabel("north, m", fontsize="medium")
    return figure


def _draw_port(axes: Axes, boxes: Array, ship_loops: Array) -> None:
    corners = _corners(boxes)
    axes.add_collection(PolyCollection(list(corners[:SHIPS]), color="0.6", linewidth=0))
    axes.add_collection(PolyCollection(list(corners[SHIPS:]), color="tab:red", linewidth=0))
    for loop in ship_loops:
        centre = (loop[X], loop[Y])
        length, width = 2 * loop[[HALF_LENGTH, HALF_WIDTH]]
        angle = math.degrees(math.atan2(loop[SIN], loop[COS]))
        axes.add_patch(Ellipse(centre, length, width, angle=angle, fill=False, color="tab:red", ls=":", lw=0.7))


def _corners(boxes: Array) -> Array:
    """As boxes x 4 corners x 2 coordinates."""
    centre = boxes[:, [X, Y]]
    along = boxes[:, [COS, SIN]] * boxes[:, [HALF_LENGTH]]
    across = boxes[:, [SIN, COS]] * [-1, 1] * boxes[:, [HALF_WIDTH]]
    front, back = centre + along, centre - along
    return np.stack([front + across, front - across, back - across, back + across], axis=1)


def _draw_rays(axes: Axes, moment: _Moment, max_range: float) -> None:
    """A ray that hits something ends in a dot."""
    bearings = moment.yaw + np.linspace(0, 2 * math.pi, len(moment.ranges), endpoint=False)
    ends = moment.position + moment.ranges[:, None] * np.column_stack([np.cos(bearings), np.sin(bearings)])
    axes.add_collection(LineCollection([(moment.position, end) for end in ends], color="goldenrod", linewidth=0.3))
    axes.plot(*ends[moment.ranges < max_range].T, ".", color="goldenrod", markersize=3)
