"""Mission items. Commands and frames have their numbers and names in MAVLink's common message set."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from auv_core.errors import InputError
from auv_core.guidance.route import MAX_WAYPOINTS

MAX_ITEMS = 2 * MAX_WAYPOINTS  # ArduPilot itself numbers no more than 65,535


class Frame(IntEnum):
    GLOBAL = 0
    MISSION = 2
    GLOBAL_RELATIVE_ALT = 3
    GLOBAL_INT = 5
    GLOBAL_RELATIVE_ALT_INT = 6
    GLOBAL_TERRAIN_ALT = 10
    GLOBAL_TERRAIN_ALT_INT = 11


SEA_LEVEL_FRAMES = (Frame.GLOBAL, Frame.GLOBAL_INT, Frame.MISSION)  # ArduPilot takes the last as the first
HOME_FRAMES = (Frame.GLOBAL_RELATIVE_ALT, Frame.GLOBAL_RELATIVE_ALT_INT)
TERRAIN_FRAMES = (Frame.GLOBAL_TERRAIN_ALT, Frame.GLOBAL_TERRAIN_ALT_INT)


class Command(IntEnum):
    NAV_WAYPOINT = 16
    NAV_LOITER_UNLIM = 17
    NAV_LOITER_TURNS = 18
    NAV_LOITER_TIME = 19
    NAV_RETURN_TO_LAUNCH = 20
    NAV_LAND = 21
    NAV_TAKEOFF = 22
    NAV_LOITER_TO_ALT = 31
    NAV_SPLINE_WAYPOINT = 82
    NAV_GUIDED_ENABLE = 92
    NAV_DELAY = 93
    CONDITION_DELAY = 112
    CONDITION_DISTANCE = 114
    CONDITION_YAW = 115
    DO_JUMP = 177
    DO_CHANGE_SPEED = 178
    DO_SET_HOME = 179
    DO_SET_RELAY = 181
    DO_REPEAT_RELAY = 182
    DO_SET_SERVO = 183
    DO_REPEAT_SERVO = 184
    DO_LAND_START = 189
    DO_SET_ROI_LOCATION = 195
    DO_SET_ROI_NONE = 197
    DO_SET_ROI = 201
    DO_DIGICAM_CONFIGURE = 202
    DO_DIGICAM_CONTROL = 203
    DO_MOUNT_CONFIGURE = 204
    DO_MOUNT_CONTROL = 205
    DO_SET_CAM_TRIGG_DIST = 206
    DO_FENCE_ENABLE = 207
    DO_GRIPPER = 211
    DO_SET_CAM_TRIGG_INTERVAL = 214
    DO_GUIDED_LIMITS = 222
    SET_CAMERA_MODE = 530
    SET_CAMERA_ZOOM = 531
    SET_CAMERA_FOCUS = 532
    SET_CAMERA_SOURCE = 534
    JUMP_TAG = 600
    DO_JUMP_TAG = 601
    DO_GIMBAL_MANAGER_PITCHYAW = 1000
    DO_GIMBAL_MANAGER_CONFIGURE = 1001
    IMAGE_START_CAPTURE = 2000
    IMAGE_STOP_CAPTURE = 2001
    VIDEO_START_CAPTURE = 2500
    VIDEO_STOP_CAPTURE = 2501
    NAV_FENCE_RETURN_POINT = 5000
    NAV_FENCE_POLYGON_VERTEX_INCLUSION = 5001
    NAV_FENCE_POLYGON_VERTEX_EXCLUSION = 5002
    NAV_FENCE_CIRCLE_INCLUSION = 5003
    NAV_FENCE_CIRCLE_EXCLUSION = 5004
    NAV_RALLY_POINT = 5100


_NAMES = {command.value: command.name for command in Command}


class MissionItem(NamedTuple):
    """The meaning of `param1` to `param4` depends on the command. One that was left unset is 0."""

    place: str  # in the file, for messages
    number: int | None  # by which a jump names it
    frame: int
    command: int
    param1: float = 0.0
    param2: float = 0.0
    param3: float = 0.0
    param4: float = 0.0
    latitude: float = math.nan
    longitude: float = math.nan
    altitude: float = math.nan

    @property
    def title(self) -> str:
        name = _NAMES.get(self.command)
        return f"{self.place}: command {self.command}" + (f" ({name})" if name else "")

    @property
    def has_position(self) -> bool:
        """A latitude and longitude that are 0 or unset mean wherever the vehicle is."""
        return bool(zero_if_unset(self.latitude) or zero_if_unset(self.longitude))

    @property
    def has_location(self) -> bool:
        """A position or an altitude."""
        return self.has_position or bool(zero_if_unset(self.altitude))


class Home(NamedTuple):
    """ArduSub keeps its home at the water's surface. Either part is None if the file does not give it."""

    position: tuple[float, float] | None = None  # latitude and longitude
    altitude: float | None = None  # m above mean sea level


def home_at(latitude: float, longitude: float, altitude: float) -> Home:
    """NaN is unset, and a ground station that knows no home writes zeros."""
    if (latitude or longitude) and not math.isnan(latitude + longitude):
        return Home((latitude, longitude), None if math.isnan(altitude) else altitude)
    return Home(None, zero_if_unset(altitude) or None)


def item_of(place: str, number: int | None, frame: int, command: int, values: Sequence[float | None]) -> MissionItem:
    """From its four parameters, latitude, longitude and altitude. None and NaN are values that were left unset."""
    numbers = [math.nan if value is None else value for value in values]
    if any(map(math.isinf, numbers)):
        raise InputError(f"{place}: its values should be finite")
    *params, latitude, longitude, altitude = numbers
    param1, param2, param3, param4 = map(zero_if_unset, params)
    return MissionItem(place, number, frame, command, param1, param2, param3, param4, latitude, longitude, altitude)


def zero_if_unset(value: float) -> float:
    return 0.0 if math.isnan(value) else value


def check_item_count(count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(f"has more than the limit of {MAX_ITEMS} mission items")
