"""The example missions, and loading a mission for a given vehicle."""

from pathlib import Path

from auv_core.errors import error_context
from auv_core.guidance.geofence import Geofence
from auv_core.missions import Datum, Mission, load_mission
from auv_core.vehicle.base import VehicleBase

_EXAMPLES = Path(__file__).parent / "examples"
_LARGE_VEHICLE = 1.0  # m in length; a smaller vehicle gets the shorter and shallower example


def example_mission(vehicle: VehicleBase) -> Path:
    return _EXAMPLES / ("survey.yaml" if vehicle.length_scale >= _LARGE_VEHICLE else "harbour.csv")


def load_flyable_mission(path: Path, vehicle: VehicleBase, datum: Datum | None = None) -> Mission:
    """As `load_mission`, but a waypoint outside the vehicle's depth limits is an error."""
    mission = load_mission(path, datum)
    with error_context(path):
        Geofence(vehicle).check(mission.waypoints)
    return mission
