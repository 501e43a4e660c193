"""Runs a controller through port episodes and measures it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from auv_core.arrays import Array
from auv_core.control.loop import ControlLoop
from auv_core.controller import Controller
from auv_core.errors import InputError
from auv_core.guidance.reference import pack_references
from auv_core.state import POSITION
from auv_core.surface.scans import ScanController
from auv_core.surface.vessel import Vessel
from auv_sim import rng
from auv_sim.closed_loop import ClosedLoop, steps_per_decision
from auv_sim.physics.world import check_plant
from auv_sim.port.protocol import PortProtocol
from auv_sim.port.task import reward
from auv_sim.port.world import DISTANCE, PATH_LENGTH, TIME, PortWorld
from auv_sim.tasks.episodes import Ending, ending_rates


@dataclass(frozen=True)
class PortTrial:
    """Two controllers given the same trial meet the same ports, none of which training draws."""

    vehicle: Vessel
    protocol: PortProtocol
    episodes: int = 500
    seed: int = 0
    plant: Vessel | None = None  # the simulated vessel, if it is not the controllers'

    batch_size: ClassVar[int] = 250  # episodes in one job, as under water
    # The measures that sweeps compare, with their labels.
    measures: ClassVar[dict[str, str]] = {
        "success": "success rate",
        "collision": "collision rate",
        "return": "return",
        "time": "time, s",
    }

    def __post_init__(self) -> None:
        check_plant(self.plant or self.vehicle, self.vehicle)
        if self.plant and (self.plant.rays, self.plant.range) != (self.vehicle.rays, self.vehicle.range):
            raise InputError(f"the plant {self.plant.name} has another ranging sensor than {self.vehicle.name}")

    def along_track(self) -> "PortTrial":
        """A vessel always faces the way that it goes."""
        return self

    def changed(self, key: str, value: float) -> "PortTrial":
        """A copy with one key of its protocol changed."""
        if key not in PortProtocol.model_fields:
            raise InputError(f"cannot vary '{key}'; choose one of {', '.join(PortProtocol.model_fields)}")
        return replace(self, protocol=self.protocol.changed(**{key: value}))

    def run(
        self, law: Controller, keys: rng.Keys, on_step: Callable[[PortWorld], None] = lambda _: None
    ) -> dict[str, Array]:
        """The totals of each of those episodes. `on_step` is called at the start and after each policy period."""
        world = PortWorld(self.plant or self.vehicle, self.protocol, len(keys))
        world.reset(world.all_rows, keys)
        reference = _legs_to_goals(world)

        # The odometry is exact, so the loop needs it only when the law decides. That saves the scans in between.
        ticks = steps_per_decision(law.period, world.dt)
        period = ticks * world.dt

        def advance(command: Array) -> Array:
            world.step(command, ticks)
            return world.state

        closed_loop = ClosedLoop(ControlLoop(self.vehicle, law, len(keys), protected=False), advance, period)
        closed_loop.restart(world.all_rows, world.state)
        returns = np.zeros(len(keys))
        on_step(world)
        while (running := world.ending == Ending.RUNNING).any():
            reference[~running] = 0.0  # a hold, on which a policy is not run
            if isinstance(law, ScanController):
                law.set_ranges(world.ranges)
            distance_before = world.progress[:, DISTANCE].copy()
            closed_loop.step(reference)
            returns[running] += reward(world, distance_before, period)[running]
            on_step(world)
        return totals_of(world, returns)

    @staticmethod
    def per_episode(totals: dict[str, Array]) -> dict[str, Array]:
        """Each of the `measures`, for each episode."""
        return {
            "success": (totals["ending"] == Ending.SUCCESS).astype(float),
            "collision": (totals["ending"] == Ending.COLLISION).astype(float),
            "return": totals["return"],
            "time": totals["time"],
        }

    @staticmethod
    def summarise(totals: dict[str, Array]) -> dict[str, float | None]:
        means = {f"mean_{name}": float(totals[name].mean()) for name in ("return", "time", "sailed")}
        return ending_rates(totals["ending"]) | means


def totals_of(world: PortWorld, returns: Array) -> dict[str, Array]:
    """The totals of the world's episodes as they stand, given the sum of each one's rewards."""
    return {
        "ending": world.ending.astype(float),
        "return": returns,
        "time": world.progress[:, TIME].copy(),
        "sailed": world.progress[:, PATH_LENGTH].copy(),
    }


def _legs_to_goals(world: PortWorld) -> Array:
    """They do not end at rest, as an episode ends on the way in."""
    goals = np.column_stack([world.goal, np.zeros(len(world.goal))])
    return pack_references(world.state[:, POSITION : POSITION + 3], goals, end_speed=np.inf)
