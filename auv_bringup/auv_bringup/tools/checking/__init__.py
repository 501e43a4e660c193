"""`auv check`: what was understood of a file. Each type of file has a module, which gives data and text."""

import re
from pathlib import Path
from typing import Any

from auv_bringup.tools.checking.mission import check_mission
from auv_bringup.tools.checking.vehicle import check_vehicle
from auv_bringup.tools.checking.vessel import check_vessel
from auv_core.errors import InputError, error_context
from auv_core.io import files
from auv_core.missions import Datum
from auv_core.surface.vessel import Vessel
from auv_core.vehicle.loading import SHIPPED, load_any_vehicle
from auv_core.vehicle.underwater import require_underwater

# Any of these tells a vehicle file from a mission.
_VEHICLE_KEYS = {"format", "kind", "mass", "inertia", "volume", "thrusters", "thruster_model", "allocation"}
_MISSION_KEYS = {"waypoints", "point", "filetype"}
_CHARACTERS_SEARCHED = 20_000  # for those keys; a mission can have millions more
_KEY = re.compile(r"""\b(\w+)["']?\s*:""")
_COMMENT = re.compile(r"#[^\r\n]*")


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
    """It goes by the text, so that a file that does not parse still gets the error of the right reader."""
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        return False
    with error_context(path):
        beginning = files.read_text(path, files.MAX_FILE_SIZE)[:_CHARACTERS_SEARCHED]
        keys = set(_KEY.findall(_COMMENT.sub("", beginning.lower())))
        if keys & _MISSION_KEYS:
            return False
        if "ros__parameters" in keys or ("tam" in keys and "mass" not in keys):
            raise InputError("is another stack's configuration; name it in a vehicle file, as 'allocation: FILE'")
    return bool(keys & _VEHICLE_KEYS)
