"""Follows a stream of goals. An alpha-beta filter gives the target's velocity, which is fed forward."""

import math
from typing import NamedTuple

from auv_core import frames
from auv_core.frames import ZERO, Vec
from auv_core.guidance.geofence import Geofence
from auv_core.guidance.piloting.moving_hold import MAX_YAW_RATE, moving_hold, within_limits
from auv_core.guidance.reference import Leg
from auv_core.guidance.route import RouteSettings
from auv_core.vehicle.base import VehicleBase

STREAM_GAP = 1.2  # s; goals that are nearer together than this are a stream, so one at 1 Hz is
_LEAST_PATIENCE = 0.5  # s of silence, or the next, after which the stream has ended
_PATIENCE = 2.5  # times the last interval, so that one goal may be lost
# The target is taken to move on only if that has been seen, and until the next goal is overdue.
_LEAST_GOALS = 3
_OVERDUE, _LEAST_OVERDUE = 1.2, 0.35  # times the last interval, and s
_NEAR = 2.0  # hull lengths; a target that is further off is approached along a line, which a current does not bend
_BANDWIDTH = 4.0  # rad/s; it lags a target that turns at 0.1 m/s^2 by under 1 cm, and halves the noise at 10 Hz
# A goal that is further from the expected one than these rates explain is a new target, and not motion.
_JUMP_SPEED = 2.0  # times the vehicle's top speed
_JUMP_YAW_RATE = 4.0  # rad/s
_SHORTEST_INTERVAL = 0.1  # s that a jump is judged over, so that the noise of a quick stream is not one


class PoseGoal(NamedTuple):
    position: Vec
    yaw: float
    stamp: float  # s on the odometry's clock


class GoalStream:
    def __init__(self, vehicle: VehicleBase, first: PoseGoal) -> None:
        self.last = first
        self._vehicle = vehicle
        self._position, self._yaw = first.position, first.yaw  # at the last goal's stamp
        self._velocity, self._yaw_rate = ZERO, 0.0
        self._interval = 0.0  # s between the last two goals
        self._goals = 1
        self._approach_from: Vec | None = None
        self._silent_for = 0.0

    @property
    def has_ended(self) -> bool:
        return self._silent_for > max(_LEAST_PATIENCE, _PATIENCE * self._interval)

    def add(self, goal: PoseGoal, position: Vec) -> None:
        """`position` is the vehicle's."""
        interval = goal.stamp - self.last.stamp
        if -STREAM_GAP < interval < 0:  # it was overtaken on the way
            return
        self.last, self._silent_for = goal, 0.0
        is_far = math.dist(position, goal.position) > _NEAR * self._vehicle.length_scale
        self._approach_from = position if is_far else None
        self._interval = min(interval, STREAM_GAP)
        self._goals += 1
        expected = frames.add_scaled(self._position, self._velocity, interval)
        expected_yaw = self._yaw + self._yaw_rate * interval
        surprise, yaw_surprise = frames.sub(goal.position, expected), frames.wrap_angle(goal.yaw - expected_yaw)
        span = max(interval, _SHORTEST_INTERVAL)
        has_jumped = frames.norm(surprise) > _JUMP_SPEED * self._vehicle.speed_scale * span
        if interval < 0 or has_jumped or abs(yaw_surprise) > _JUMP_YAW_RATE * span:
            self._position, self._yaw, self._velocity, self._yaw_rate = goal.position, goal.yaw, ZERO, 0.0
        elif interval > 0:
            pole = math.exp(-_BANDWIDTH * interval)  # a double one, so the filter is critically damped
            alpha, beta = 1 - pole**2, (1 - pole) ** 2
            self._position = frames.add_scaled(expected, surprise, alpha)
            self._velocity = frames.add_scaled(self._velocity, surprise, beta / interval)
            self._yaw = expected_yaw + alpha * yaw_surprise
            self._yaw_rate += beta / interval * yaw_surprise

    def wait(self, dt: float) -> None:
        self._silent_for += dt

    def leg(self, stamp: float, geofence: Geofence, settings: RouteSettings) -> Leg:
        target = self._target(stamp, geofence, settings)
        return target._replace(start=self._approach_from or target.start)

    def _target(self, stamp: float, geofence: Geofence, settings: RouteSettings) -> Leg:
        """At most the cruise speed is fed forward: a goal that is always just ahead would otherwise feed on itself."""
        overdue = max(_LEAST_OVERDUE, _OVERDUE * self._interval)
        if self._goals < _LEAST_GOALS or self._silent_for > overdue:
            return moving_hold(self.last.position, self.last.yaw, ZERO, 0.0, settings)
        velocity = frames.limit_norm(self._velocity, min(settings.cruise_speed, settings.max_speed))
        velocity = within_limits(self._vehicle, geofence, self._position, velocity)
        yaw_rate = frames.clamp(self._yaw_rate, MAX_YAW_RATE / self._vehicle.time_scale)
        leg = moving_hold(self._position, self._yaw, velocity, yaw_rate, settings)
        return leg.after(frames.clamp(stamp - self.last.stamp, STREAM_GAP))
