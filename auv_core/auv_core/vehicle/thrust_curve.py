"""A thruster's bench curve, read backwards: from thrust to PWM and to electrical power."""

import numpy as np

from auv_core.arrays import Array
from auv_core.vehicle.schema import Curve


class ThrustCurve:
    def __init__(self, curve: Curve) -> None:
        pwm, thrust = np.array(curve.pwm), np.maximum.accumulate(curve.thrust)  # bench noise may dip
        first, last = np.flatnonzero(np.array(curve.thrust) == 0)[[0, -1]]
        self.neutral = float(pwm[first] + pwm[last]) / 2
        self._reverse = (thrust[: first + 1], pwm[: first + 1])
        self._forward = (thrust[last:], pwm[last:])
        self._power = None if curve.power is None else (thrust, np.array(curve.power))

    def pwm(self, thrust: Array) -> Array:
        """Microseconds, skipping the dead band. Stopped is neutral, never 0."""
        moving = np.where(thrust > 0, np.interp(thrust, *self._forward), np.interp(thrust, *self._reverse))
        return np.where(thrust == 0, self.neutral, moving)

    def whole_pwm(self, thrust: Array) -> Array:
        """`pwm` as integers, for a message."""
        return np.rint(self.pwm(thrust)).astype(int)

    def watts(self, thrust: Array) -> Array | None:
        """Summed over thrusters; None if the curve has no power."""
        return None if self._power is None else np.interp(thrust, *self._power).sum(-1)
