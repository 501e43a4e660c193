"""What differs between training an underwater vehicle and a vessel: the task, the critics' state and the export."""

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
from auv_lab.export import DEFAULT_CLIP, ScaledActor, export_actor, export_muzero, export_policy, metadata_for
from auv_lab.recipe import Recipe
from auv_sac_controller.policy import Policy
from auv_sim.port.protocol import load_port_protocol
from auv_sim.port.task import PRIZE, PortTask
from auv_sim.protocol import load_protocol
from auv_sim.tasks.mission_task import MissionTask
from auv_sim.tasks.sola_task import SolaTask
from auv_sim.tasks.waypoint_task import WaypointTask

_UNDERWATER_TASKS = {"missions": MissionTask, "goals": WaypointTask, "sola": SolaTask}


class _RotorSpeedToThrust(nn.Module):
    """Thrust goes as the square of the rotor speed. Both are fractions of their limits."""

    def forward(self, rotor_speed: Tensor) -> Tensor:
        return rotor_speed * rotor_speed.abs()


class WaypointAdapter:
    reward_unit = 1.0  # The learner is given each reward divided by this.

    def __init__(self, vehicle: Vehicle, recipe: Recipe, seed: int) -> None:
        self._vehicle = vehicle
        self._recipe = recipe
        self.task = _UNDERWATER_TASKS[recipe.task](
            vehicle,
            load_protocol(recipe.protocol),
            recipe.vehicles,
            seed,
            features=recipe.features,
            rewards=recipe.rewards,
            senses=recipe.senses,
            period=recipe.period,
        )
        self.discount = _discount(recipe, vehicle, self.task.period)

    def state(self) -> Observations:
        """The observation, followed by what only critics may know."""
        parts: list[Any] = [self.task.observe()]
        if self._recipe.privileged != "none":
            parts.append(self.task.privileged_observations())
        if self._recipe.privileged == "all":
            parts.append(self.task.true_features())
        return np.concatenate(parts, axis=1)

    def export(self, learner: Learner, path: Path, history: dict[str, Any]) -> Policy:
        recipe = self._recipe
        actor = learner.policy()
        if recipe.task == "sola":  # That task's actions are rotor speeds, and a policy file gives thrust.
            actor = nn.Sequential(actor, _RotorSpeedToThrust())
        features = list(recipe.features)
        if learner.policy_takes_noise:
            features.append(NOISE)
        return export_policy(
            actor,
            self._vehicle,
            path,
            features=features,
            clip=math.inf if recipe.senses == "raw" else DEFAULT_CLIP,  # Raw features are not normalised.
            training=history,
            senses=recipe.senses,
            period=self.task.period,
        )


class PortAdapter:
    reward_unit = PRIZE / 10  # Arriving is then worth up to 10, which lies within the bins of MuZero's model.

    def __init__(self, vessel: Vessel, recipe: Recipe, seed: int) -> None:
        self._vessel = vessel
        self._recipe = recipe
        self.task = PortTask(
            vessel,
            load_port_protocol(recipe.protocol),
            recipe.vehicles,
            seed,
            features=recipe.features,
            period=recipe.period,
        )
        self.discount = _discount(recipe, vessel, self.task.period)

    def state(self) -> Observations:
        """The observation, followed by what only critics may know."""
        observation = self.task.observe()
        if self._recipe.privileged == "none":
            return observation
        return np.concatenate([observation, self.task.privileged_observations()], axis=1)

    def export(self, learner: Learner, path: Path, history: dict[str, Any]) -> Policy:
        vessel = self._vessel
        observation_size = learner.problem.observation_size
        metadata = metadata_for(
            vessel, self._recipe.features, self.task.period, history, rays=vessel.rays, reach=vessel.range
        )
        if isinstance(learner, MuZero):
            metadata = metadata.model_copy(update={"search": learner.search_settings})
            return export_muzero(learner.policy(), observation_size, metadata, path)
        return export_actor(ScaledActor(learner.policy(), vessel), observation_size, metadata, path)


def make_task_adapter(vehicle: VehicleBase, recipe: Recipe, seed: int) -> WaypointAdapter | PortAdapter:
    if isinstance(vehicle, Vessel):
        if recipe.task != "port" or recipe.algorithm == "value-sac":
            raise InputError(f"{vehicle.name} is a vessel, so it needs a recipe such as port or port-muzero")
        return PortAdapter(vehicle, recipe, seed)
    if recipe.task == "port" or recipe.algorithm == "muzero":
        raise InputError(f"this recipe is for a vessel, such as --vehicle port-vessel, and {vehicle.name} is not one")
    return WaypointAdapter(require_underwater(vehicle), recipe, seed)


def _discount(recipe: Recipe, vehicle: VehicleBase, period: float) -> float:
    """The recipe's own, or else the one whose effective horizon, period / (1 - discount), is the recipe's."""
    return recipe.discount or 1 - period / (recipe.horizon * vehicle.time_scale)
