"""The simulator node's scene of one vessel in a port."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from auv_core.arrays import Array
from auv_core.state import YAW_RATE
from auv_core.surface.vessel import Vessel
from auv_sim.port.protocol import load_port_protocol
from auv_sim.port.world import DRAG, MASS, SURGE, TURN_RATE, PortWorld
from auv_sim.scenes.base import RangeScan, Scene
from auv_sim.scenes.settings import UNDERWATER_PARAMETERS, VESSEL_PARAMETERS, SceneSettings
from auv_sim.tasks.episodes import Ending


class PortScene(Scene):
    """The vessel goes on past its goal and its time limit. Only a collision stops it."""

    world: PortWorld

    def __init__(self, plant: Vessel, settings: SceneSettings) -> None:
        self.world = PortWorld(plant, load_port_protocol(settings.protocol or "paper"), 1)
        self.world.reset(self.world.all_rows, settings.episode_keys())
        self._drawn_hull = self.world.hull[0].copy()

    @property
    def measured(self) -> Array:
        return self.world.state

    def step(self, command: Array) -> None:
        if self.problem:
            return
        self.world.step(command, rows=self.world.all_rows)
        if self.world.ending[0] == Ending.COLLISION:
            self.problem = "the vessel has collided"
            self.world.state[0, [SURGE, YAW_RATE]] = 0.0

    def prepare(self, candidate: SceneSettings, changed: set[str]) -> Callable[[], None]:
        reason = f"is for an underwater vehicle; a vessel has {', '.join(VESSEL_PARAMETERS)}"
        candidate.require_defaults(UNDERWATER_PARAMETERS, reason)

        def apply() -> None:
            hull = self.world.hull[0]
            hull[MASS] = candidate.vessel_mass or self._drawn_hull[MASS]
            hull[TURN_RATE] = candidate.turn_rate or self._drawn_hull[TURN_RATE]
            hull[DRAG] = candidate.vessel_drag or self._drawn_hull[DRAG]

        return apply

    def range_scan(self) -> RangeScan:
        ranges = self.world.ranges[0]
        max_range = float(self.world.vessel.range)
        return RangeScan(np.where(ranges < max_range, ranges, math.inf), max_range)

    def diagnostics(self) -> dict[str, Any]:
        return {"goal": self.world.goal[0].round(1).tolist()}
