"""Sails a controller through port episodes and measures it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from auv_core.arrays import Array
from auv_core.controller import Controller
from auv_core.errors import InputError
from auv_core.guidance.reference import END, END_SPEED, REFERENCE_SIZE, START
from auv_core.surface.scans import ScanController
from auv_core.surface.vessel import Vessel
from auv_sim import rng
from auv_sim.physics.world import check_plant
from auv_sim.port.protocol import PortProtocol
from auv_sim.port.task import reward
from auv_sim.port.world import DISTANCE, SAILED, TIME, PortWorld
from auv_sim.tasks.episodes import Ending, rates


@dataclass(frozen=True)
class PortTrial:
    """Two controllers given the same trial meet the same ports, none of which training draws."""

    vehicle: Vessel
    protocol: PortProtocol
    episodes: int = 500
    seed: int = 0
    plant: Vessel | None = None

    batch: ClassVar[int] = 250
    measures: ClassVar[dict[str, str]] = {
        "success": "success rate", "collision": "collision rate", "return": "return", "time": "time, s",
    }  # fmt: skip

    def __post_init__(self) -> None:
        check_plant(self.plant or self.vehicle, self.vehicle)
        if self.plant and (self.plant.rays, self.plant.range) != (self.vehicle.rays, self.vehicle.range):
            raise InputError(f"the plant {self.plant.name} has another ranging sensor than {self.vehicle.name}")

    def changed(self, key: str, value: float) -> "PortTrial":
        if key not in PortProtocol.model_fields:
            raise InputError(f"cannot vary '{key}'; choose one of {', '.join(PortProtocol.model_fields)}")
        return replace(self, protocol=self.protocol.changed(**{key: value}))

    def fly(
        self, law: Controller, keys: rng.Keys, watch: Callable[[PortWorld], None] = lambda _: None
    ) -> dict[str, Array]:
        """Totals for each of those episodes."""
        world = PortWorld(self.plant or self.vehicle, self.protocol, len(keys))
        world.reset(world.everyone, keys)
        reference, command = np.zeros((len(keys), REFERENCE_SIZE)), np.zeros((len(keys), 2))
        reference[:, START : START + 2], reference[:, END : END + 2] = world.state[:, :2], world.goal
        reference[:, END_SPEED] = np.inf  # the episode ends on the way in
        ticks, gained = max(1, round(law.period / world.dt)), np.zeros(len(keys))
        watch(world)
        while (going := world.ending == Ending.FLYING).any():
            reference[~going] = 0.0  # a hold, which costs a policy no time
            if isinstance(law, ScanController):
                law.see(world.ranges)
            command = np.nan_to_num(self.vehicle.limit(law.act(world.state, reference, command, ticks * world.dt)))
            before = world.voyage[:, DISTANCE].copy()
            world.step(command, ticks)
            gained += going * reward(world, before, ticks * world.dt)
            watch(world)
        return totals_of(world, gained)

    @staticmethod
    def per_episode(totals: dict[str, Array]) -> dict[str, Array]:
        ended = {name: 1.0 * (totals["ending"] == Ending[name.upper()]) for name in ("success", "collision")}
        return ended | {name: totals[name] for name in ("return", "time")}

    @staticmethod
    def summarise(totals: dict[str, Array]) -> dict[str, float | None]:
        means = {f"mean_{name}": float(totals[name].mean()) for name in ("return", "time", "sailed")}
        return rates(totals["ending"]) | means


def totals_of(world: PortWorld, gained: Array) -> dict[str, Array]:
    time, sailed = world.voyage[:, [TIME, SAILED]].T
    return {"ending": 1.0 * world.ending, "return": gained, "time": time, "sailed": sailed}
