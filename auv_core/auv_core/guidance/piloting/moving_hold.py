"""What the moving references share. V and T are the vehicle's speed and time scales."""

from auv_core import frames
from auv_core.frames import Vec
from auv_core.guidance.geofence import Geofence
from auv_core.guidance.reference import HeadingMode, Leg
from auv_core.guidance.route import RouteSettings
from auv_core.vehicle.base import VehicleBase

MAX_YAW_RATE = 0.6  # rad/T; the flight monitors take half as much again for spinning
ACCELERATION = 0.4  # V/T; a vehicle can follow this with thrust left for a current
_LEAST_HORIZON = 1.0  # T; the last of the way to a limit is closed at this time constant
_LEAST_CORRECTION = 0.1  # of `max_speed`, which is left for getting back to the reference at any velocity


def within_limits(vehicle: VehicleBase, geofence: Geofence, position: Vec, velocity: Vec) -> Vec:
    """`velocity`, slowed so that the vehicle can stop short of the fence and the depth limits."""
    stopping_time = frames.norm(velocity) / (ACCELERATION * vehicle.speed_scale) * vehicle.time_scale
    return geofence.slowed(position, velocity, _LEAST_HORIZON * vehicle.time_scale + stopping_time)


def moving_hold(position: Vec, yaw: float, velocity: Vec, yaw_rate: float, settings: RouteSettings) -> Leg:
    spare_speed = max(settings.max_speed - frames.norm(velocity), _LEAST_CORRECTION * settings.max_speed)
    hold = Leg.hold(position, frames.wrap_angle(yaw), min(settings.cruise_speed, spare_speed))
    return hold._replace(heading_mode=HeadingMode.ASKED, velocity=velocity, yaw_rate=yaw_rate)
