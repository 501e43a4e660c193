"""The PID's gains: the parameters that a user tunes, and the form in which the control loops read them."""

from typing import NamedTuple

import numpy as np

from auv_core.arrays import Array
from auv_core.kernel import Row, jitable
from auv_core.settings import Settings, setting


class Gains(Settings):
    """Each loop's output is an acceleration, and T is the vehicle's time scale, so one set suits any vehicle."""

    kp: float = setting(1.2, "On the distance from the track, beyond what guidance asks.", "1/T^2", ge=0, le=20)
    ki: float = setting(0.15, "On the integral of the velocity error.", "1/T^2", ge=0, le=10)
    kd: float = setting(1.25, "On the velocity error.", "1/T", gt=0, le=20)
    heading_kp: float = setting(2.3, "On the heading error.", "1/T^2", ge=0, le=50)
    heading_kd: float = setting(2.0, "On the turn rate.", "1/T", ge=0, le=20)
    level_kp: float = setting(3.7, "On roll and pitch.", "1/T^2", ge=0, le=50)
    level_kd: float = setting(2.7, "On the roll and pitch rates.", "1/T", ge=0, le=20)
    attitude_ki: float = setting(1.5, "On the integral of roll, pitch and the heading error.", "1/T^3", ge=0, le=20)
    feed_forward: float = setting(0.42, "The fraction of drag and current that is cancelled at once.", ge=0, le=1)
    torque_feed_forward: float = setting(0.7, "The fraction of the water's torque that is cancelled.", ge=0, le=1)


class SiGains(NamedTuple):
    """`Gains` for one vehicle, with seconds in place of T."""

    kp: float  # 1/s^2
    ki: float  # 1/s^2
    kd: float  # 1/s
    heading_kp: float  # 1/s^2
    heading_kd: float  # 1/s
    level_kp: float  # 1/s^2
    level_kd: float  # 1/s
    attitude_ki: float  # 1/s^3
    feed_forward: float
    torque_feed_forward: float


# A kernel takes the gains as a row of numbers, with these offsets.
_KP = 0
_KI = 1
_KD = 2
_HEADING_KP = 3
_HEADING_KD = 4
_LEVEL_KP = 5
_LEVEL_KD = 6
_FEED_FORWARD = 7
_TORQUE_FEED_FORWARD = 8
_ATTITUDE_KI = 9
_ROW_SIZE = 10


def pack_gains(gains: Gains) -> Array:
    row = np.empty(_ROW_SIZE)
    row[_KP] = gains.kp
    row[_KI] = gains.ki
    row[_KD] = gains.kd
    row[_HEADING_KP] = gains.heading_kp
    row[_HEADING_KD] = gains.heading_kd
    row[_LEVEL_KP] = gains.level_kp
    row[_LEVEL_KD] = gains.level_kd
    row[_ATTITUDE_KI] = gains.attitude_ki
    row[_FEED_FORWARD] = gains.feed_forward
    row[_TORQUE_FEED_FORWARD] = gains.torque_feed_forward
    return row


@jitable
def unpack_gains(row: Row, time_scale: float) -> SiGains:
    """From a row made by `pack_gains`, for a vehicle whose T is `time_scale` seconds."""
    return SiGains(
        kp=row[_KP] / time_scale**2,
        ki=row[_KI] / time_scale**2,
        kd=row[_KD] / time_scale,
        heading_kp=row[_HEADING_KP] / time_scale**2,
        heading_kd=row[_HEADING_KD] / time_scale,
        level_kp=row[_LEVEL_KP] / time_scale**2,
        level_kd=row[_LEVEL_KD] / time_scale,
        attitude_ki=row[_ATTITUDE_KI] / time_scale**3,
        feed_forward=row[_FEED_FORWARD],
        torque_feed_forward=row[_TORQUE_FEED_FORWARD],
    )
