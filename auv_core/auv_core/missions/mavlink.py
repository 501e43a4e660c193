"""From a list of MAVLink mission items to waypoints. The constants have the names of MAVLink's common message set."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from auv_core import frames
from auv_core.errors import InputError, error_context
from auv_core.guidance.route import Waypoint
from auv_core.missions.mission import Datum, Mission, to_local_frame

MAV_CMD_NAV_WAYPOINT = 16
MAV_CMD_NAV_LOITER_UNLIM = 17
MAV_CMD_NAV_LOITER_TURNS = 18
MAV_CMD_NAV_LOITER_TIME = 19
MAV_CMD_NAV_RETURN_TO_LAUNCH = 20
MAV_CMD_NAV_LAND = 21
MAV_CMD_NAV_TAKEOFF = 22
MAV_CMD_NAV_SPLINE_WAYPOINT = 82
MAV_CMD_NAV_DELAY = 93
MAV_CMD_CONDITION_YAW = 115
MAV_CMD_DO_JUMP = 177
MAV_CMD_DO_CHANGE_SPEED = 178
MAV_CMD_DO_SET_SERVO = 183
MAV_CMD_DO_SET_ROI = 201
MAV_CMD_DO_MOUNT_CONTROL = 205
MAV_CMD_DO_SET_CAM_TRIGG_DIST = 206
MAV_CMD_SET_CAMERA_MODE = 530
MAV_CMD_IMAGE_START_CAPTURE = 2000
MAV_CMD_IMAGE_STOP_CAPTURE = 2001
MAV_CMD_VIDEO_START_CAPTURE = 2500
MAV_CMD_VIDEO_STOP_CAPTURE = 2501
MAV_CMD_NAV_FENCE_RETURN_POINT = 5000
MAV_CMD_NAV_FENCE_CIRCLE_EXCLUSION = 5004

MAV_FRAME_GLOBAL = 0
MAV_FRAME_GLOBAL_RELATIVE_ALT = 3
MAV_FRAME_GLOBAL_INT = 5
MAV_FRAME_GLOBAL_RELATIVE_ALT_INT = 6
MAV_FRAME_GLOBAL_TERRAIN_ALT = 10
MAV_FRAME_GLOBAL_TERRAIN_ALT_INT = 11

SPEED_TYPE_AIRSPEED = 0
SPEED_TYPE_GROUNDSPEED = 1

SEA_LEVEL_FRAMES = (MAV_FRAME_GLOBAL, MAV_FRAME_GLOBAL_INT)
_GLOBAL_FRAMES = (*SEA_LEVEL_FRAMES, MAV_FRAME_GLOBAL_RELATIVE_ALT, MAV_FRAME_GLOBAL_RELATIVE_ALT_INT)
_TERRAIN_FRAMES = (MAV_FRAME_GLOBAL_TERRAIN_ALT, MAV_FRAME_GLOBAL_TERRAIN_ALT_INT)
_FENCE_COMMANDS = range(MAV_CMD_NAV_FENCE_RETURN_POINT, MAV_CMD_NAV_FENCE_CIRCLE_EXCLUSION + 1)
_RESTORE_DEFAULT_SPEED = -2  # as the speed of MAV_CMD_DO_CHANGE_SPEED

# Words for the common commands that are not flown. Any other is listed by its number alone.
_IGNORED_COMMAND_NAMES = {
    MAV_CMD_NAV_LOITER_UNLIM: "loiter",
    MAV_CMD_NAV_LOITER_TURNS: "loiter turns",
    MAV_CMD_NAV_RETURN_TO_LAUNCH: "return to launch",
    MAV_CMD_NAV_LAND: "land",
    MAV_CMD_NAV_TAKEOFF: "take off",
    MAV_CMD_DO_JUMP: "jump",
    MAV_CMD_DO_SET_SERVO: "set servo",
    MAV_CMD_DO_SET_ROI: "region of interest",
    MAV_CMD_DO_MOUNT_CONTROL: "mount control",
    MAV_CMD_DO_SET_CAM_TRIGG_DIST: "camera trigger distance",
    MAV_CMD_SET_CAMERA_MODE: "camera mode",
    MAV_CMD_IMAGE_START_CAPTURE: "start images",
    MAV_CMD_IMAGE_STOP_CAPTURE: "stop images",
    MAV_CMD_VIDEO_START_CAPTURE: "start video",
    MAV_CMD_VIDEO_STOP_CAPTURE: "stop video",
}
FENCE_REFUSAL = "has a fence, which would not be kept; remove it, and set the mission node's fence parameter"


class MissionItem(NamedTuple):
    """The meaning of `param1` to `param4` depends on the command. NaN is a value that was left unset."""

    place: str  # in the file, for messages
    frame: int
    command: int
    param1: float
    param2: float
    param3: float
    param4: float
    latitude: float
    longitude: float
    altitude: float


def mission_from_items(
    items: Iterable[MissionItem], format_name: str, datum: Datum | None, ignored: list[str]
) -> Mission:
    """`ignored` is what the file's reader has already left out."""
    interpreter = _Interpreter(ignored)
    for item in items:
        interpreter.execute(item)
    if not math.isnan(interpreter.next_heading):
        interpreter.ignored.append("the last yaw command, which no waypoint follows")
    waypoints, datum = to_local_frame(interpreter.waypoints, datum)
    return Mission(waypoints, format_name, datum, interpreter.ignored)


class _Interpreter:
    """Goes through the items in order, because a speed or yaw command applies to the waypoints after it."""

    def __init__(self, ignored: list[str]) -> None:
        self.waypoints: list[Waypoint] = []  # at (latitude, longitude, altitude)
        self.ignored = list(ignored)
        self.next_heading = math.nan  # for the next waypoint only
        self._speed = 0.0  # until it is changed; 0 is the cruise speed

    def execute(self, item: MissionItem) -> None:
        command = item.command
        param1, param2, param4 = (_zero_if_unset(value) for value in (item.param1, item.param2, item.param4))
        if command == MAV_CMD_NAV_WAYPOINT:
            self._add_waypoint(item, hold_time=param1, radius=param2, yaw_degrees=param4)
        elif command == MAV_CMD_NAV_LOITER_TIME:
            self._add_waypoint(item, hold_time=param1)
        elif command == MAV_CMD_NAV_SPLINE_WAYPOINT:
            self._add_waypoint(item, hold_time=param1)
            self.ignored.append(f"{item.place}: the spline's curve; its leg is flown straight")
        elif command == MAV_CMD_DO_CHANGE_SPEED and param1 in (SPEED_TYPE_AIRSPEED, SPEED_TYPE_GROUNDSPEED):
            self._change_speed(param2)
        elif command == MAV_CMD_CONDITION_YAW and param4 == 0:  # 1 would make the angle relative
            self.next_heading = frames.compass_to_enu(math.radians(param1))
        elif command == MAV_CMD_NAV_DELAY and param1 >= 0 and self.waypoints:  # -1 would wait for a time of day
            last = self.waypoints[-1]
            self.waypoints[-1] = last._replace(dwell=last.dwell + param1)
        elif command in _FENCE_COMMANDS:
            raise InputError(f"{item.place}: {FENCE_REFUSAL}")
        elif command in _IGNORED_COMMAND_NAMES:
            self.ignored.append(f"{item.place}: command {command} ({_IGNORED_COMMAND_NAMES[command]})")
        else:
            self.ignored.append(f"{item.place}: command {command}")

    def _add_waypoint(self, item: MissionItem, hold_time: float, radius: float = 0.0, yaw_degrees: float = 0.0) -> None:
        with error_context(item.place):
            position = self._position(item)
        # Ground stations write a yaw of 0 where none was chosen, so north is given as 360.
        heading = frames.compass_to_enu(math.radians(yaw_degrees)) if yaw_degrees else self.next_heading
        self.waypoints.append(Waypoint(position, self._speed, heading, radius, hold_time))
        self.next_heading = math.nan

    def _change_speed(self, speed: float) -> None:
        if speed > 0:
            self._speed = speed
        elif speed == _RESTORE_DEFAULT_SPEED:
            self._speed = 0.0

    def _position(self, item: MissionItem) -> frames.Vec:
        if item.frame in _TERRAIN_FRAMES:
            raise InputError("its altitude is relative to the terrain, which we cannot sense")
        if item.frame not in _GLOBAL_FRAMES:
            raise InputError(f"frame {item.frame} is not a global frame")
        if math.isnan(item.altitude):
            raise InputError("has no altitude")
        latitude, longitude = item.latitude, item.longitude
        if (latitude, longitude) == (0, 0) or math.isnan(latitude + longitude):  # both mean "the present position"
            if not self.waypoints:
                raise InputError("has no latitude and longitude, and no waypoint before it")
            latitude, longitude, _ = self.waypoints[-1].position
        return (latitude, longitude, item.altitude)


def _zero_if_unset(value: float) -> float:
    return 0.0 if math.isnan(value) else value
