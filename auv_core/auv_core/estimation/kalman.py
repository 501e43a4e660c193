"""The Kalman filter of one axis, whose state is x = (position, velocity, disturbance).

    predict    P = F P F^T + Q      F = [[1, dt, 0], [0, 1, dt], [0, 0, 1]]      Q = diag(0, q_a, q_j) dt
    correct    K = P H^T / (H P H^T + R)      x = x + K innovation      P = P - K H P

The position (H = [1, 0, 0], R = r_p / dt) and the velocity (H = [0, 1, 0], R = r_v / dt) are taken one after the
other, so no matrix is inverted. All four noises are spectral densities, so the filter's bandwidth does not depend on
the odometry's rate.

P does not depend on the data. Three axes with the same noise therefore share one P, and are corrected together as
vectors. The caller predicts x, with a better model than F.
"""

import math

from auv_core.frames import Vec, add_scaled, scale, set_vec, sub, vec_at
from auv_core.kernel import Row, jitable

# The upper triangle of P: pp, pv, pd, vv, vd, dd, with p for position, v for velocity and d for disturbance.
Covariance = tuple[float, float, float, float, float, float]
COVARIANCE_SIZE = 6

# The initial variance of a position or a velocity is its measurement's noise density times one of these, in 1/s.
_INITIAL_MEASURED = 10.0  # as uncertain as one measurement at 10 Hz
_INITIAL_UNMEASURED = 100.0  # a velocity that starts from a guess of zero is trusted less


def noise_densities(
    position: float, velocity: float, acceleration: float, jerk: float, period: float, bandwidth: float
) -> tuple[float, float, float, float]:
    """The row (r_p, r_v, q_a, q_j) that the other functions take as `noise`.

    `position` and `velocity` are the standard deviations of measurements that come every `period` seconds.
    `acceleration` and `jerk` are the square roots of the process noise densities when `bandwidth` is 1.
    """
    # The bandwidth of a double integrator's Kalman filter goes as the fourth root of its process noise.
    process_factor = bandwidth**4
    return (
        position * position * period,
        velocity * velocity * period,
        acceleration * acceleration * process_factor,
        jerk * jerk * process_factor,
    )


@jitable
def _store(memory: Row, offset: int, P: Covariance) -> None:
    pp, pv, pd, vv, vd, dd = P
    set_vec(memory, offset, (pp, pv, pd))
    set_vec(memory, offset + 3, (vv, vd, dd))


@jitable
def initialize(memory: Row, offset: int, noise: Row, velocity_measured: bool, time_scale: float) -> None:
    """Store the first P at `memory[offset]`. The disturbance is as uncertain as its drift over one time scale."""
    r_p, r_v, _, q_j = noise
    velocity_factor = _INITIAL_MEASURED if velocity_measured else _INITIAL_UNMEASURED
    _store(memory, offset, (_INITIAL_MEASURED * r_p, 0.0, 0.0, velocity_factor * r_v, 0.0, q_j * time_scale))


@jitable
def _predict_covariance(memory: Row, offset: int, q_a: float, q_j: float, dt: float) -> Covariance:
    """F P F^T + Q, for the P at `memory[offset]`."""
    pp, pv, pd = vec_at(memory, offset)
    vv, vd, dd = vec_at(memory, offset + 3)
    return (
        pp + dt * (2.0 * pv + dt * vv),
        pv + dt * (vv + pd + dt * vd),
        pd + dt * vd,
        vv + dt * (2.0 * vd + dt * dd + q_a),
        vd + dt * dd,
        dd + dt * q_j,
    )


@jitable
def _correct_covariance(P: Covariance, PH: Vec, innovation_variance: float) -> tuple[Covariance, Vec]:
    """P after one measurement, and that measurement's Kalman gain. `PH` is P H^T, the measured state's column of P."""
    pp, pv, pd, vv, vd, dd = P
    p, v, d = PH
    k_p, k_v, k_d = p / innovation_variance, v / innovation_variance, d / innovation_variance
    corrected = (pp - k_p * p, pv - k_p * v, pd - k_p * d, vv - k_v * v, vd - k_v * d, dd - k_d * d)
    return corrected, (k_p, k_v, k_d)


@jitable
def correct(
    memory: Row, offset: int, noise: Row, dt: float, position_innovation: Vec, velocity_innovation: Vec
) -> tuple[Vec, Vec, Vec]:
    """Advance the P at `memory[offset]` by `dt`, and return what to add to the position, velocity and disturbance.

    An innovation is the measurement less the prediction. The velocity's is NaN if no velocity was measured.
    """
    r_p, r_v, q_a, q_j = noise
    P = _predict_covariance(memory, offset, q_a, q_j, dt)

    pp, pv, pd, _, _, _ = P
    P, (k_p, k_v, k_d) = _correct_covariance(P, (pp, pv, pd), pp + r_p / dt)
    position_change = scale(position_innovation, k_p)
    velocity_change = scale(position_innovation, k_v)
    disturbance_change = scale(position_innovation, k_d)

    if not math.isnan(velocity_innovation[0]):
        innovation = sub(velocity_innovation, velocity_change)  # the position has already corrected the velocity
        _, pv, _, vv, vd, _ = P
        P, (k_p, k_v, k_d) = _correct_covariance(P, (pv, vv, vd), vv + r_v / dt)
        position_change = add_scaled(position_change, innovation, k_p)
        velocity_change = add_scaled(velocity_change, innovation, k_v)
        disturbance_change = add_scaled(disturbance_change, innovation, k_d)

    _store(memory, offset, P)
    return position_change, velocity_change, disturbance_change
