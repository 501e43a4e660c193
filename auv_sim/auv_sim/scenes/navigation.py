"""A navigation filter as the simulator node publishes it: its covariance, and its drift once it has lost a sensor."""

from typing import Literal

import numpy as np

from auv_core import frames
from auv_core.arrays import Array
from auv_core.state import ATTITUDE, POSITION, VELOCITY
from auv_sim.protocol import Protocol

NavigationMode = Literal["healthy", "dead_reckoning", "dvl_lost", "depth_lost", "attitude_lost", "no_covariance"]

# How fast the variance of an unmeasured quantity grows. These are robot_localization's default process noise.
_HORIZONTAL_GROWTH = 0.05  # m^2/s
_DEPTH_GROWTH = 0.06  # m^2/s
_VELOCITY_GROWTH = 0.025  # (m/s)^2/s
_ATTITUDE_GROWTH = (0.03, 0.03, 0.06)  # rad^2/s, in roll, pitch and yaw

# How the estimate drifts from the truth, on the bias of the sensors that are left.
_ACCELERATION_BIAS = (0.008, -0.006, 0.0)  # m/s^2 in the world frame; about a milli-g
_DEPTH_DRIFT = 0.05  # m/s; it reads ever shallower, which takes a vehicle that trusts it down
_GYRO_BIAS = (0.012, -0.009, 0.01)  # rad/s; about a degree a second

_LEAST_SIGMA = 1e-3  # in SI units; a variance of 0 would mean that none is given

# The variances of a pose and then of a twist, in the order of their ROS covariances.
_XY, _Z, _ANGLES, _HORIZONTAL_VELOCITY = slice(0, 2), 2, slice(3, 6), slice(6, 8)
VARIANCE_COUNT = 12


class NavigationFilter:
    """A change of mode stands for a new fix: it clears the drift and the variance that have built up."""

    def __init__(self) -> None:
        self._mode: NavigationMode = "healthy"
        self._elapsed = 0.0  # s in that mode

    def set_mode(self, mode: NavigationMode) -> None:
        if mode != self._mode:
            self._mode = mode
            self._elapsed = 0.0

    def advance(self, dt: float) -> None:
        self._elapsed += dt

    def drifted(self, measured: Array) -> Array:
        """That state row with this mode's error."""
        row = measured.copy()
        t = self._elapsed
        attitude = frames.quat_at(row, ATTITUDE)
        if self._mode == "dvl_lost":
            row[POSITION : POSITION + 3] += frames.scale(_ACCELERATION_BIAS, t**2 / 2)
            row[VELOCITY : VELOCITY + 3] += frames.to_body(attitude, frames.scale(_ACCELERATION_BIAS, t))
        elif self._mode == "depth_lost":
            row[POSITION + 2] += _DEPTH_DRIFT * t
        elif self._mode == "attitude_lost":
            frames.set_quat(row, ATTITUDE, frames.rotate_by(attitude, frames.scale(_GYRO_BIAS, t)))
        return row

    def variances(self, protocol: Protocol) -> Array:
        """Those of the protocol's white noise, and what has built up in this mode."""
        if self._mode == "no_covariance":
            return np.zeros(VARIANCE_COUNT)
        variances = np.full(VARIANCE_COUNT, _mean_variance(protocol.motion_noise))
        variances[:3] = _mean_variance(protocol.position_noise)
        if protocol.quaternion_noise:
            variances[_ANGLES] *= 4  # an angle is twice its quaternion component

        t = self._elapsed
        if self._mode == "dead_reckoning":
            variances[_XY] += _HORIZONTAL_GROWTH * t
        elif self._mode == "dvl_lost":
            variances[_HORIZONTAL_VELOCITY] += _VELOCITY_GROWTH * t
            variances[_XY] += _HORIZONTAL_GROWTH * t + _VELOCITY_GROWTH * t**3 / 3
        elif self._mode == "depth_lost":
            variances[_Z] += _DEPTH_GROWTH * t + (_DEPTH_DRIFT * t) ** 2
        elif self._mode == "attitude_lost":
            variances[_ANGLES] += np.multiply(_ATTITUDE_GROWTH, t)
        return variances


def _mean_variance(sigmas: tuple[float, float]) -> float:
    """Of a noise whose sigma is drawn evenly from that range."""
    low, high = sigmas
    return max((low**2 + low * high + high**2) / 3, _LEAST_SIGMA**2)
