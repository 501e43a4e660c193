"""Chooses the scene for a vehicle."""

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
    if isinstance(plant, Vessel):
        return PortScene(plant, settings)
    return UnderwaterScene(require_underwater(vehicle), require_underwater(plant), settings)
