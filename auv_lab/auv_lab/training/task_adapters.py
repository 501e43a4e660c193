"""What a recipe's policy is taught on, and how that policy is written out."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor, nn

from auv_core.arrays import Observations
from auv_core.errors import InputError
from auv_core.observations.builder import NOISE
from auv_core.surface.vessel import Vessel
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import Vehicle, require_underwater
from auv_lab.algorithms.learner import Learner
from auv_lab.algorithms.muzero.learner import MuZero
from auv_lab.export import Scaled, export_actor, export_policy, metadata_for
from auv_lab.recipe import Recipe
from auv_sac_controller.policy import Policy
from auv_sim.port.protocol import load_port_protocol
from auv_sim.port.task import PRIZE, PortTask
from auv_sim.protocol import load_protocol
from auv_sim.tasks.mission_task import MissionTask
from auv_sim.tasks.sola_task import SolaTask
from auv_sim.tasks.waypoint_task import WaypointTask

_TASKS = {"missions": MissionTask, "goals": WaypointTask, "sola": SolaTask}


class _RotorToThrust(nn.Module):
    def forward(self, share: Tensor) -> Tensor:
        return share * share.abs()


class WaypointAdapter:
    reward_unit = 1.0

    def __init__(self, vehicle: Vehicle, recipe: Recipe, seed: int) -> None:
        self._vehicle, self._recipe = vehicle, recipe
        self.task = _TASKS[recipe.task](
            vehicle, load_protocol(recipe.protocol), recipe.vehicles, seed,
            features=recipe.features, rewards=recipe.rewards, senses=recipe.senses, period=recipe.period,
        )  # fmt: skip
        self.discount = recipe.discount or 1 - self.task.period / (recipe.horizon * vehicle.time_scale)

    def look(self) -> Observations:
        """The observation, followed by what only critics may know."""
        task = self.task
        parts = {"none": [], "truth": [task.truth], "all": [task.truth, task.whole_state]}[self._recipe.privileged]
        return np.concatenate([task.observe(), *(part() for part in parts)], axis=1)

    def export(self, learner: Learner, path: Path, history: dict[str, Any]) -> Policy:
        recipe, actor = self._recipe, learner.policy()
        return export_policy(
            nn.Sequential(actor, _RotorToThrust()) if recipe.task == "sola" else actor, self._vehicle, path,
            features=[*recipe.features, *[NOISE] * learner.samples], clip=math.inf if recipe.senses == "raw" else 10.0,
            training=history, senses=recipe.senses, period=self.task.period,
        )  # fmt: skip


class PortAdapter:
    reward_unit = PRIZE / 10

    def __init__(self, vessel: Vessel, recipe: Recipe, seed: int) -> None:
        self._vessel, self._recipe = vessel, recipe
        self.task = PortTask(
            vessel,
            load_port_protocol(recipe.protocol),
            recipe.vehicles,
            seed,
            features=recipe.features,
            period=recipe.period,
        )
        self.discount = recipe.discount or 1 - self.task.period / (recipe.horizon * vessel.time_scale)

    def look(self) -> Observations:
        seen = self.task.observe()
        return seen if self._recipe.privileged == "none" else np.concatenate([seen, self.task.truth()], axis=1)

    def export(self, learner: Learner, path: Path, history: dict[str, Any]) -> Policy:
        vessel = self._vessel
        metadata = metadata_for(
            vessel, self._recipe.features, self.task.period, history, rays=vessel.rays, reach=vessel.range
        )
        if isinstance(learner, MuZero):
            return learner.export(metadata, path)
        return export_actor(Scaled(learner.policy(), vessel), learner.problem.observations, metadata, path)


def make_task_adapter(vehicle: VehicleBase, recipe: Recipe, seed: int) -> WaypointAdapter | PortAdapter:
    if isinstance(vehicle, Vessel):
        if recipe.task != "port" or recipe.algorithm == "value-sac":
            raise InputError(f"{vehicle.name} is a vessel, so it needs a recipe such as port or port-muzero")
        return PortAdapter(vehicle, recipe, seed)
    if recipe.task == "port" or recipe.algorithm == "muzero":
        raise InputError(f"this recipe is for a vessel, such as --vehicle port-vessel, and {vehicle.name} is not one")
    return WaypointAdapter(require_underwater(vehicle), recipe, seed)
