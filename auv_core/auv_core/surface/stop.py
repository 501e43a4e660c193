"""The control law that brings a vessel to rest."""

import numpy as np

from auv_core.arrays import Array
from auv_core.state import SURGE_SPEED, YAW_RATE
from auv_core.surface.vessel import PROPELLER, RUDDER, RUDDER_UNIT, Vessel

# s; long enough to be stable on a vessel that responds ten times as strongly as its file says.
_TIME_CONSTANT = 2.0


class Stop:
    """Proportional control of the speed and the yaw rate to zero. With no drag, zero thrust would not stop a vessel."""

    period = 0.0
    filtered = True

    def __init__(self, vessel: Vessel) -> None:
        self._actuators = vessel.actuator_count
        self._speed_gain = vessel.mass / _TIME_CONSTANT
        self._yaw_rate_gain = 1 / (vessel.turn_rate * RUDDER_UNIT) / _TIME_CONSTANT

    def reset(self) -> None:
        """It has no memory."""

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        command = np.zeros((len(state), self._actuators))
        command[:, PROPELLER] -= self._speed_gain * state[:, SURGE_SPEED]
        command[:, RUDDER] -= self._yaw_rate_gain * state[:, YAW_RATE]
        return command
