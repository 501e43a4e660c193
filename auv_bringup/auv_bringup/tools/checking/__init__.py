"""`auv check`: what was understood of a file. Each type of file has a module, which gives data and text."""

from pathlib import Path
from typing import Any

from auv_bringup.tools.checking.mission import check_mission
from auv_bringup.tools.checking.vehicle import check_vehicle
from auv_bringup.tools.checking.vessel import check_vessel
from auv_core.errors import InputError
from auv_core.io import files
from auv_core.io.documents import find_key
from auv_core.missions import Datum
from auv_core.surface.vessel import Vessel, VesselFile
from auv_core.vehicle.loading import SHIPPED, load_any_vehicle
from auv_core.vehicle.schema import VehicleFile
from auv_core.vehicle.underwater import require_underwater

_VEHICLE_KEYS = {*VehicleFile.model_fields, *VesselFile.model_fields}


def check(name: str, vehicle_name: str | None, datum: Datum | None) -> tuple[dict[str, Any], str]:
    """The findings, as data and as text. If a vehicle is named, a mission or a policy must suit it."""
    path = Path(name).expanduser()
    if path.suffix.lower() == ".onnx":
        from auv_bringup.tools.checking.policy import check_policy  # only this needs onnxruntime

        return check_policy(path, vehicle_name)
    if (SHIPPED / f"{name}.yaml").exists() or _is_vehicle_file(path):
        vehicle = load_any_vehicle(name)
        return check_vessel(vehicle) if isinstance(vehicle, Vessel) else check_vehicle(require_underwater(vehicle))
    return check_mission(path, vehicle_name, datum)


def _is_vehicle_file(path: Path) -> bool:
    """It goes by the keys, so that a file with a mistake in it still gets the error of the right reader."""
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        return False
    try:
        data = files.read_yaml(path)
    except InputError:  # too large for a vehicle, or broken in a way that the mission's reader names just as well
        return False
    if find_key(data, "waypoints"):
        return False
    if find_key(data, "ros__parameters") or (find_key(data, "tam") and not find_key(data, "mass")):
        raise InputError(f"{path}: is another stack's configuration; name it in a vehicle file, as 'allocation: FILE'")
    return any(find_key(data, key) for key in _VEHICLE_KEYS)
