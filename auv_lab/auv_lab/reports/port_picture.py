"""A picture of a port episode."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Ellipse

from auv_core.arrays import Array
from auv_sim.port.layout import COS, HALF_LENGTH, HALF_WIDTH, SHIPS, SIN, X, Y
from auv_sim.port.world import ROOM, TIME, YAW, PortWorld
from auv_sim.tasks.episodes import Ending


class Voyage:
    """Call it with the world after each step. It keeps the first vessel's track, and its tightest moment."""

    def __init__(self) -> None:
        self._track: list[Array] = []
        self._room = math.inf

    def __call__(self, world: PortWorld) -> None:
        self._world, self._ending, self._time = world, Ending(world.ending[0]), world.voyage[0, TIME]
        self._track.append(world.state[0, :2].copy())
        if world.voyage[0, ROOM] < self._room:
            self._room, self._yaw, self._at = world.voyage[0, ROOM], world.voyage[0, YAW], self._track[-1]
            self._boxes, self._ranges = world.boxes[0].copy(), world.ranges[0].copy()

    def draw(self, axes: Axes) -> None:
        """The ships and the rays are shown at the tightest moment."""
        world, boxes = self._world, self._boxes
        along = boxes[:, [COS, SIN]] * boxes[:, [HALF_LENGTH]]
        across = boxes[:, [SIN, COS]] * [-1, 1] * boxes[:, [HALF_WIDTH]]
        corners = np.stack(
            [boxes[:, :2] + a * along + b * across for a, b in ((1, 1), (1, -1), (-1, -1), (-1, 1))], axis=1
        )
        axes.add_collection(PolyCollection(list(corners[:SHIPS]), color="0.6", linewidth=0))
        axes.add_collection(PolyCollection(list(corners[SHIPS:]), color="tab:red", linewidth=0))
        for loop in world.loops[0]:
            size, angle = 2 * loop[[HALF_LENGTH, HALF_WIDTH]], math.degrees(math.atan2(loop[SIN], loop[COS]))
            axes.add_patch(Ellipse((loop[X], loop[Y]), *size, angle=angle, fill=False, color="tab:red", ls=":", lw=0.7))
        bearings = self._yaw + np.linspace(0, 2 * math.pi, len(self._ranges), endpoint=False)
        ends = self._at + self._ranges[:, None] * np.column_stack([np.cos(bearings), np.sin(bearings)])
        axes.add_collection(LineCollection([(self._at, end) for end in ends], color="goldenrod", linewidth=0.3))
        axes.plot(*ends[self._ranges < world.vessel.range].T, ".", color="goldenrod", markersize=3)
        axes.add_patch(Circle(tuple(world.goal[0]), world.protocol.goal_radius, color="tab:green", alpha=0.6))
        axes.add_patch(Circle(tuple(self._at), world.vessel.radius, color="tab:blue"))
        axes.plot(*np.array(self._track).T, "-o", markevery=[0], markerfacecolor="white")
        east, north = boxes[1, X], boxes[2, Y]
        title = f"{self._ending.name.lower()} after {self._time:.0f} s"
        axes.set(xlim=(-east, east), ylim=(-north, north), aspect="equal", title=title, facecolor="aliceblue")


def figure_of(voyages: list[Voyage]) -> Figure:
    figure = Figure(figsize=(min(11.0, 6.0 * len(voyages)), 6 if len(voyages) == 1 else 4), layout="constrained")
    for voyage, axes in zip(voyages, figure.subplots(1, len(voyages), squeeze=False)[0], strict=True):
        voyage.draw(axes)
    figure.supxlabel("east, m", fontsize="medium")
    figure.supylabel("north, m", fontsize="medium")
    return figure
