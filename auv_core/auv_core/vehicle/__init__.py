"""The vehicle: its file, its description and its equations of motion."""

from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.loading import load_any_vehicle, load_vehicle
from auv_core.vehicle.underwater import Vehicle

__all__ = ["Vehicle", "VehicleBase", "load_any_vehicle", "load_vehicle"]
