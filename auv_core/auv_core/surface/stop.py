"""The control law that brings a vessel to rest."""

import numpy as np

from auv_core.arrays import Array
from auv_core.state import RATE, VELOCITY
from auv_core.surface.vessel import RUDDER_UNIT, Vessel

_STOPPING_TIME = 2.0  # s; long enough to be stable on a vessel ten times as lively as its file


class Stop:
    """Takes off the way and the swing. With no drag, zero thrust would leave the vessel running on."""

    period, filtered = 0.0, True

    def __init__(self, vessel: Vessel) -> None:
        self._gains = np.array([vessel.mass, 1 / (vessel.turn_rate * RUDDER_UNIT)]) / _STOPPING_TIME

    def reset(self) -> None:
        """It has no memory."""

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        return 0.0 - self._gains * state[:, [VELOCITY, RATE + 2]]
