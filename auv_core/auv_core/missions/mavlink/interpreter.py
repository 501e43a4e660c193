"""From mission items to waypoints, with the meaning that ArduSub's commands_logic.cpp gives each command.

A command is flown, or refused, or else it is known not to move the vehicle and is listed as not flown.
"""

import math
from collections.abc import Callable, Sequence

from auv_core import frames
from auv_core.errors import InputError
from auv_core.guidance.route import Waypoint, check_count
from auv_core.missions.mavlink.items import HOME_FRAMES, SEA_LEVEL_FRAMES, TERRAIN_FRAMES, Command, Home, MissionItem
from auv_core.missions.mavlink.jumps import in_running_order
from auv_core.missions.mission import Datum, Mission, to_local_frame

_SURFACE = 0.0
_START = (math.nan, math.nan)  # the latitude and longitude of wherever the vehicle is when the mission starts
_ALTITUDE_DECIMALS = 2  # ArduPilot keeps centimetres, and a file may round the home's altitude differently
_FULL_TURN = 360  # degrees

# These work a payload, or only mark or prepare something.
_WITHOUT_MOTION = {
    Command.DO_SET_RELAY,
    Command.DO_REPEAT_RELAY,
    Command.DO_SET_SERVO,
    Command.DO_REPEAT_SERVO,
    Command.DO_LAND_START,
    Command.DO_SET_ROI_NONE,
    Command.DO_DIGICAM_CONFIGURE,
    Command.DO_DIGICAM_CONTROL,
    Command.DO_MOUNT_CONFIGURE,
    Command.DO_MOUNT_CONTROL,
    Command.DO_SET_CAM_TRIGG_DIST,
    Command.DO_FENCE_ENABLE,  # a fence always binds here
    Command.DO_GRIPPER,
    Command.DO_SET_CAM_TRIGG_INTERVAL,
    Command.DO_GUIDED_LIMITS,
    Command.SET_CAMERA_MODE,
    Command.SET_CAMERA_ZOOM,
    Command.SET_CAMERA_FOCUS,
    Command.SET_CAMERA_SOURCE,
    Command.DO_GIMBAL_MANAGER_PITCHYAW,
    Command.DO_GIMBAL_MANAGER_CONFIGURE,
    Command.IMAGE_START_CAPTURE,
    Command.IMAGE_STOP_CAPTURE,
    Command.VIDEO_START_CAPTURE,
    Command.VIDEO_STOP_CAPTURE,
}
_SKIPPED_BY_ARDUSUB = "is one that ArduSub skips; remove it, or make it a plain waypoint"
_REFUSALS: dict[int, str] = {
    Command.NAV_LOITER_TURNS: "is a circle, which we do not fly; give the circle as waypoints",
    Command.NAV_TAKEOFF: _SKIPPED_BY_ARDUSUB,
    Command.NAV_LOITER_TO_ALT: _SKIPPED_BY_ARDUSUB,
    Command.NAV_SPLINE_WAYPOINT: _SKIPPED_BY_ARDUSUB,
    Command.NAV_GUIDED_ENABLE: "hands the vehicle to another computer, which we do not do",
    Command.NAV_RALLY_POINT: "belongs to a list of rally points, not to a mission",
} | dict.fromkeys(
    range(Command.NAV_FENCE_RETURN_POINT, Command.NAV_FENCE_CIRCLE_EXCLUSION + 1),
    "belongs to a fence, not to a mission; a .plan file can hold both",
)
_UNKNOWN = "is not one that we fly, and it may move the vehicle; remove it"


def mission_from_items(
    items: Sequence[MissionItem], home: Home, format_name: str, datum: Datum | None, start: frames.Vec | None
) -> Mission:
    interpreter = _Interpreter(home)
    for item in in_running_order(items):
        try:  # `error_context` would be slow on a long mission
            interpreter.execute(item)
        except InputError as error:
            raise InputError(f"{item.title} {error}") from None
    waypoints = interpreter.finish()
    check_count(len(waypoints))

    at_start = [waypoint for waypoint in waypoints if math.isnan(waypoint.position[0])]  # these come first
    placed = waypoints[len(at_start) :]
    if placed:
        placed, datum = to_local_frame(placed, datum)
    x, y, _ = start or (placed[0].position if placed else (0.0, 0.0, 0.0))
    at_start = [waypoint._replace(position=(x, y, waypoint.position[2])) for waypoint in at_start]
    ignored = list(interpreter.ignored)
    return Mission(at_start + placed, format_name, datum if placed else None, ignored, depends_on_start=bool(at_start))


class _Interpreter:
    """Goes through the items in order, because a speed or yaw command applies to the leg after it."""

    def __init__(self, home: Home) -> None:
        self.ignored: dict[str, None] = {}  # as an ordered set, as a loop meets an item many times
        self._waypoints: list[Waypoint] = []  # at (latitude, longitude, z)
        self._home = home
        self._speed = 0.0  # until it is changed; 0 is the cruise speed
        self._next_heading = math.nan  # for the next waypoint only
        self._condition: MissionItem | None = None  # that holds back the commands after it, until the next waypoint
        self._endless_loiter: MissionItem | None = None
        self._handlers: dict[int, Callable[[MissionItem], None]] = {
            Command.NAV_WAYPOINT: self._go_to_waypoint,
            Command.NAV_LOITER_UNLIM: self._loiter_for_ever,
            Command.NAV_LOITER_TIME: self._loiter,
            Command.NAV_RETURN_TO_LAUNCH: self._go_home,
            Command.NAV_LAND: self._surface,
            Command.NAV_DELAY: self._wait,
            Command.CONDITION_DELAY: self._hold_back_commands,
            Command.CONDITION_DISTANCE: self._hold_back_commands,
            Command.CONDITION_YAW: self._turn,
            Command.DO_CHANGE_SPEED: self._change_speed,
            Command.DO_SET_HOME: self._set_home,
            Command.DO_SET_ROI: self._face_region,
            Command.DO_SET_ROI_LOCATION: self._face_region,
        }

    def execute(self, item: MissionItem) -> None:
        if item.command in _WITHOUT_MOTION:
            self.ignored[item.title] = None
        elif item.command not in self._handlers:
            raise InputError(_REFUSALS.get(item.command, _UNKNOWN))
        elif self._endless_loiter:
            place = self._endless_loiter.place
            raise InputError(f"would never run, as the loiter at {place} does not end; give that a time, or end there")
        else:
            self._handlers[item.command](item)

    def finish(self) -> list[Waypoint]:
        if self._waypoints and not math.isnan(self._next_heading):  # a last yaw command turns it where it is
            self._add(self._waypoints[-1].position)
        return self._waypoints

    # Navigation commands

    def _go_to_waypoint(self, item: MissionItem) -> None:
        """ArduSub reads neither the radius nor the yaw, so ground stations write 0 for them, or Cockpit 5 and 999."""
        radius, yaw = (item.param2, item.param4) if abs(item.param4) <= _FULL_TURN else (0.0, 0.0)
        if yaw:
            self._next_heading = frames.compass_to_enu(math.radians(yaw))
        self._add(self._position(item), item.param1, radius)

    def _loiter(self, item: MissionItem) -> None:
        self._add(self._position(item), dwell=item.param1)

    def _loiter_for_ever(self, item: MissionItem) -> None:
        self._add(self._position(item))  # the vehicle holds a mission's last waypoint
        self._endless_loiter = item

    def _go_home(self, _: MissionItem) -> None:
        if self._home.position is None:
            raise InputError("goes home, and the file has no home position; make it a waypoint")
        self._add((*self._home.position, _SURFACE))

    def _surface(self, item: MissionItem) -> None:
        """It goes to the position at the depth that it has, and then straight up."""
        position = self._horizontal_position(item)
        if item.has_position:
            *last_position, z = self._last_waypoint().position
            if tuple(last_position) != position and z != _SURFACE:
                self._add((*position, z))
        self._add((*position, _SURFACE))

    def _wait(self, item: MissionItem) -> None:
        if item.param1 <= 0:
            raise InputError("waits for a time of day, which we do not do; give it a number of seconds")
        last = self._last_waypoint()
        if math.isnan(self._next_heading):
            self._waypoints[-1] = last._replace(dwell=last.dwell + item.param1)
            self._condition = None
        else:
            self._add(last.position, item.param1, last.radius)

    # Commands that run beside the next leg

    def _hold_back_commands(self, item: MissionItem) -> None:
        """The vehicle does not wait. Only the commands between this one and the next waypoint do."""
        self._condition = item
        self.ignored[f"{item.title}, which delays only the commands after it, not the vehicle"] = None

    def _turn(self, item: MissionItem) -> None:
        self._require_start_of_leg()
        angle, direction, is_relative = math.radians(item.param1), item.param3, item.param4
        if not is_relative:
            self._next_heading = frames.compass_to_enu(angle)
            return
        heading = self._next_heading
        if math.isnan(heading):
            heading = self._last_waypoint().heading
        if math.isnan(heading):
            raise InputError("turns from a heading that the mission leaves free; give it an absolute angle")
        self._next_heading = math.remainder(heading + (angle if direction < 0 else -angle), math.tau)

    def _change_speed(self, item: MissionItem) -> None:
        """ArduSub does not read the type of speed, and takes any speed that is not positive as no change."""
        if item.param2 > 0:
            self._require_start_of_leg()
            self._speed = item.param2

    def _set_home(self, item: MissionItem) -> None:
        self._require_start_of_leg()
        if item.param1 == 1 or not item.has_location:  # both mean the surface above the vehicle
            position = self._here()
        elif item.has_position and self._z(item) == _SURFACE:
            position = self._horizontal_position(item)
        else:
            raise InputError("puts the home off the surface, which would shift every depth after it")
        self._home = self._home._replace(position=None if position == _START else position)

    def _face_region(self, item: MissionItem) -> None:
        if item.has_location:  # with none, it only ends an earlier one
            raise InputError("keeps the vehicle facing a point, which we do not do; use CONDITION_YAW for each leg")

    def _require_start_of_leg(self) -> None:
        if self._condition:
            raise InputError(f"would act partway along a leg, after {self._condition.place}; put a waypoint there")

    # Positions

    def _add(self, position: frames.Vec, dwell: float = 0.0, radius: float = 0.0) -> None:
        self._waypoints.append(Waypoint(position, self._speed, self._next_heading, radius, dwell))
        self._next_heading = math.nan
        self._condition = None

    def _last_waypoint(self) -> Waypoint:
        if not self._waypoints:
            raise InputError("goes on from the waypoint before it, and there is none")
        return self._waypoints[-1]

    def _here(self) -> tuple[float, float]:
        return self._waypoints[-1].position[:2] if self._waypoints else _START

    def _position(self, item: MissionItem) -> frames.Vec:
        return (*self._horizontal_position(item), self._z(item))

    def _horizontal_position(self, item: MissionItem) -> tuple[float, float]:
        if not item.has_position:
            return self._here()
        _require_global_frame(item)
        if math.isnan(item.latitude + item.longitude):
            raise InputError("has only one of a latitude and a longitude")
        return item.latitude, item.longitude

    def _z(self, item: MissionItem) -> float:
        _require_global_frame(item)
        if item.frame in TERRAIN_FRAMES:
            raise InputError("has an altitude relative to the terrain, which we cannot sense")
        if math.isnan(item.altitude):
            raise InputError("has no altitude")
        if item.frame in HOME_FRAMES:
            return item.altitude
        if self._home.altitude is None:
            raise InputError(
                "has an altitude above sea level, and the file does not give the home's, which is the water's surface; "
                "make it relative to the home (frame 3)"
            )
        return round(item.altitude - self._home.altitude, _ALTITUDE_DECIMALS) + 0.0  # adding 0 turns -0.0 into 0.0


def _require_global_frame(item: MissionItem) -> None:
    if item.frame not in (*HOME_FRAMES, *SEA_LEVEL_FRAMES, *TERRAIN_FRAMES):
        raise InputError(f"is in frame {item.frame}, which is not a global frame")
