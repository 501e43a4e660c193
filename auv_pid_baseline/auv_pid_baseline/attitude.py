"""The attitude loop: PID control that keeps the vehicle level and turns it to its heading.

    r  = w . up
    I' = attitude_ki (z x up + e_psi up)
    w' = (1 + tilting) level_kp (z x up) - level_kd (w - r up) + (heading_kp e_psi + heading_kd (r_d - r)) up + I

`up` is the world's vertical in the body frame, z is the body's own vertical, r is the rate of turn about `up`, r_d
is the reference's, and e_psi is the heading error. `tilting` rises from 0 to 1 with the tilt, so the loop is stiff only
when it must be. No roll or pitch angle appears, so the loop works from any attitude.
"""

import math

from auv_core.frames import UP, Vec, add_scaled, clamp, cross, dot, limit_norm, ramp, scale, sub, vec_at
from auv_core.kernel import Row, jitable
from auv_core.vehicle import dynamics
from auv_pid_baseline.gains import SiGains

_INVERTED_GAIN = 1e6  # stretches the tilt error to unit length, with no division by zero when exactly upside down

# Anti-windup.
_MAX_INTEGRATED_ERROR = 0.3  # rad; a larger tilt counts as this much, and a larger heading error is a turn, not a bias
_MAX_INTEGRAL = 0.3  # of the torque that the thrusters can give; the feed-forward carries most of a steady load

# Between these tilts, staying upright comes to outrank every force.
_TILTING_FROM, _TILTING_TO = math.radians(10), math.radians(30)


@jitable
def tilting_of(tilt: float) -> float:
    """0 for a vehicle that is level enough, rising to 1 for one that must be righted before all else."""
    return ramp(tilt, _TILTING_FROM, _TILTING_TO)


@jitable
def feedback(e_psi: float, r_d: float, up: Vec, w: Vec, tilting: float, gains: SiGains) -> tuple[Vec, Vec]:
    """The P and D terms of w' (rad/s^2), from e_psi (rad) and the rates (rad/s), in the body frame."""
    r = dot(w, up)
    proportional = add_scaled(scale(_tilt_error(up), (1.0 + tilting) * gains.level_kp), up, gains.heading_kp * e_psi)
    derivative = add_scaled(scale(sub(scale(up, r), w), gains.level_kd), up, gains.heading_kd * (r_d - r))
    return proportional, derivative


@jitable
def update_integral(
    memory: Row, e_psi: float, up: Vec, tilting: float, dt: float, gains: SiGains, max_torque: Vec, model: Row
) -> Vec:
    """Advance the I in `memory` (rad/s^2) by `dt` seconds, and return it. It is 0 about an axis with no torque.

    An I that is pushing a `tilting` vehicle further over was wound up against a load that has gone, and is let go.
    """
    error = limit_norm(_tilt_error(up), _MAX_INTEGRATED_ERROR)
    if abs(e_psi) < _MAX_INTEGRATED_ERROR:
        error = add_scaled(error, up, e_psi)
    for axis in range(3):
        inertia = model[dynamics.MASS + dynamics.DIAGONAL_STRIDE * (dynamics.ROTATION + axis)]
        limit = _MAX_INTEGRAL * max_torque[axis] / inertia
        if memory[axis] * error[axis] < 0.0:
            memory[axis] /= 1.0 + tilting * gains.level_kd * dt
        memory[axis] = clamp(memory[axis] + gains.attitude_ki * error[axis] * dt, limit)
    return vec_at(memory, 0)


@jitable
def _tilt_error(up: Vec) -> Vec:
    """z x up: the axis that rights the vehicle. Its length is the sine of the tilt, and stays at 1 past 90 degrees."""
    error = cross(UP, up)
    if up[2] > 0.0:
        return error
    return limit_norm(scale(error, _INVERTED_GAIN), 1.0)
