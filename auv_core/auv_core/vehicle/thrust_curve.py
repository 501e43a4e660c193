"""A thruster's bench curve, inverted: from thrust in newtons to pulse width and to electrical power."""

import numpy as np

from auv_core.arrays import Array
from auv_core.vehicle.schema import Curve


class ThrustCurve:
    """Interpolates the curve linearly. Beyond its ends it gives the value at the end."""

    def __init__(self, curve: Curve) -> None:
        pwm = np.array(curve.pwm)
        # Interpolation needs a thrust that never falls, and noise in a bench table can make it dip.
        thrust = np.maximum.accumulate(curve.thrust)
        dead_band = np.flatnonzero(np.array(curve.thrust) == 0)
        first, last = dead_band[0], dead_band[-1]
        self.neutral = float(pwm[first] + pwm[last]) / 2  # microseconds
        self._pwm_range = (pwm[0], pwm[-1])
        self._reverse_table = (thrust[: first + 1], pwm[: first + 1])
        self._forward_table = (thrust[last:], pwm[last:])
        self._power_table = None if curve.power is None else (thrust, np.array(curve.power))

    def pwm(self, thrust: Array) -> Array:
        """The pulse width in microseconds. It skips the dead band, and zero thrust gives the neutral width."""
        forward = np.interp(thrust, *self._forward_table)
        reverse = np.interp(thrust, *self._reverse_table)
        running = np.where(thrust > 0, forward, reverse)
        return np.where(thrust == 0, self.neutral, running)

    def integer_pwm(self, thrust: Array, signs: Array | float = 1.0) -> Array:
        """`pwm` rounded to integers, for a message, and mirrored about neutral where `signs` is -1.

        A motor that is wired backwards still has its propeller's curve, which is weaker in reverse. So it needs the
        mirror image of the thrust's pulse width, and not the pulse width of the opposite thrust.
        """
        pwm = self.neutral + signs * (self.pwm(thrust) - self.neutral)
        return np.rint(np.clip(pwm, *self._pwm_range)).astype(int)

    def watts(self, thrust: Array) -> Array | None:
        """The electrical power of all thrusters together; None if the curve does not give power."""
        if self._power_table is None:
            return None
        return np.interp(thrust, *self._power_table).sum(-1)
