"""Flies a commanded velocity, by moving the point that the vehicle holds. So an axis at zero keeps its position.

V and T are the vehicle's speed and time scales.
"""

import math
from typing import NamedTuple

from auv_core import frames
from auv_core.errors import InputError
from auv_core.estimation.pose_tracker import TrackedPose
from auv_core.frames import ZERO, Vec
from auv_core.guidance.geofence import Geofence
from auv_core.guidance.piloting.moving_hold import ACCELERATION, MAX_YAW_RATE, moving_hold, within_limits
from auv_core.guidance.reference import Leg
from auv_core.guidance.route import RouteSettings
from auv_core.vehicle.base import VehicleBase

COMMAND_TIMEOUT = 0.5  # s of silence, after which the vehicle stops

# Past these a command is a mistake, such as one in other units. Below them it is cut to what the vehicle can do.
_ABSURD_SPEED = 5.0  # m/s
_ABSURD_YAW_RATE = 2 * math.pi  # rad/s

_YAW_ACCELERATION = 1.0  # rad/T^2
# Along its motion the point keeps pace with the vehicle, which would otherwise overshoot the velocity to make up a lag.
_PACING_TIME = 0.4  # T in which a lead is given up
_MAX_PACE = 1.5  # times the command; it never goes back either, so a vehicle that runs away leaves it


class VelocityCommand(NamedTuple):
    """In m/s, in a level frame that turns with the vehicle, and in rad/s anticlockwise."""

    forward: float = 0.0
    left: float = 0.0
    up: float = 0.0
    yaw_rate: float = 0.0

    def check(self) -> None:
        speed = math.hypot(self.forward, self.left, self.up)
        if not speed <= _ABSURD_SPEED:
            raise InputError(f"the speed should be finite and at most {_ABSURD_SPEED:g} m/s, not {speed:g}")
        if not abs(self.yaw_rate) <= _ABSURD_YAW_RATE:
            limit = f"{_ABSURD_YAW_RATE:.2f} rad/s"
            raise InputError(f"the yaw rate should be finite and at most {limit}, not {self.yaw_rate:g}")


class VelocityReference:
    """One spell of commands. It starts at rest."""

    def __init__(self, vehicle: VehicleBase, position: Vec, yaw: float) -> None:
        self._vehicle = vehicle
        self._position, self._yaw = position, yaw
        self._velocity, self._yaw_rate = ZERO, 0.0  # the first is in the level frame
        self._command = VelocityCommand()
        self._silent_for = 0.0

    @property
    def has_stopped(self) -> bool:
        return self._silent_for >= COMMAND_TIMEOUT and not any(self._velocity) and self._yaw_rate == 0

    def command(self, command: VelocityCommand) -> None:
        self._command, self._silent_for = command, 0.0

    def advance(self, pose: TrackedPose, dt: float, geofence: Geofence, settings: RouteSettings) -> Leg:
        self._silent_for += dt
        self._accelerate(VelocityCommand() if self._silent_for >= COMMAND_TIMEOUT else self._command, dt, settings)
        level_frame = frames.from_euler(0.0, 0.0, self._yaw)
        velocity = frames.to_world(level_frame, self._velocity)
        velocity = within_limits(self._vehicle, geofence, self._position, velocity)

        east, north, up = velocity
        lead_east, lead_north, lead_up = frames.sub(frames.add_scaled(self._position, velocity, dt), pose.position)
        # The horizontal step keeps its direction, so that it stays inside the fence.
        level_pace = self._pace(east * lead_east + north * lead_north, east**2 + north**2)
        step = (level_pace * east, level_pace * north, self._pace(up * lead_up, up**2) * up)
        self._position = frames.add_scaled(self._position, step, dt)
        yaw_lead = frames.wrap_angle(self._yaw + self._yaw_rate * dt - pose.yaw)
        self._yaw += self._pace(self._yaw_rate * yaw_lead, self._yaw_rate**2) * self._yaw_rate * dt
        return moving_hold(self._position, self._yaw, velocity, self._yaw_rate, settings)

    def _accelerate(self, command: VelocityCommand, dt: float, settings: RouteSettings) -> None:
        speed_scale, time_scale = self._vehicle.speed_scale, self._vehicle.time_scale
        wanted = frames.limit_norm((command.forward, command.left, command.up), min(settings.max_speed, speed_scale))
        change, most = frames.sub(wanted, self._velocity), ACCELERATION * speed_scale / time_scale * dt
        is_there = frames.norm(change) <= most
        self._velocity = wanted if is_there else frames.add(self._velocity, frames.limit_norm(change, most))
        wanted_rate = frames.clamp(command.yaw_rate, MAX_YAW_RATE / time_scale)
        most = _YAW_ACCELERATION / time_scale**2 * dt
        self._yaw_rate = min(max(wanted_rate, self._yaw_rate - most), self._yaw_rate + most)

    def _pace(self, rate_times_lead: float, rate_squared: float) -> float:
        """The factor on a rate at which the point moves, when it leads the vehicle."""
        seconds_ahead = rate_times_lead / rate_squared if rate_squared else 0.0
        return min(max(1.0 - seconds_ahead / (_PACING_TIME * self._vehicle.time_scale), 0.0), _MAX_PACE)
