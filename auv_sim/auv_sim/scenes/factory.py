"""Chooses the scene for a vehicle."""

import numpy as np

from auv_core.surface.vessel import Vessel
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.loading import load_any_vehicle
from auv_core.vehicle.underwater import require_underwater
from auv_sim.physics.world import check_plant
from auv_sim.port.scene import PortScene
from auv_sim.scenes.base import Scene
from auv_sim.scenes.settings import SceneSettings
from auv_sim.scenes.underwater import UnderwaterScene


def make_scene(vehicle: VehicleBase, settings: SceneSettings) -> Scene:
    """`vehicle` is the controllers' one. The `plant` parameter may name another to simulate."""
    plant = load_any_vehicle(settings.plant) if settings.plant else vehicle
    check_plant(plant, vehicle)
    # A scene that is thrown away takes the first step, so that numba compiles now and not in flight.
    rehearsal = _build(vehicle, plant, settings.model_copy(update={"simulator": "builtin"}))
    rehearsal.step(np.zeros((1, vehicle.actuator_count)))
    return _build(vehicle, plant, settings)


def _build(vehicle: VehicleBase, plant: VehicleBase, settings: SceneSettings) -> Scene:
    if isinstance(plant, Vessel):
        return PortScene(plant, settings)
    return UnderwaterScene(require_underwater(vehicle), require_underwater(plant), settings)
