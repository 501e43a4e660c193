"""Identifies, in flight, how late and how strongly the vehicle answers its thrusters.

    nu' - a = diag(g) M^-1 B u(t - delay) + d

a is the model's acceleration with no thrust, g is a gain on each axis, and d is a slow disturbance. An observer of nu
and d turns each side into innovations, which takes d out and leaves the sensor noise nearly white. For each candidate
delay, least squares then gives g, and the size of what is left gives that delay's likelihood.

Only the rotations are fitted: a gyro is quick, whereas a Doppler log has a delay of its own.
T is the vehicle's time scale.
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.estimation.actuation.delay_line import DELAYS, mix
from auv_core.vehicle.dynamics import ROTATION
from auv_core.vehicle.underwater import Vehicle

_BANDWIDTH = 1.4  # rad/T, of the observer; what changes more slowly than this is taken for a disturbance
_DAMPING = 0.8  # the observer's damping ratio
_MAX_STEP = 0.6  # rad of that bandwidth; with slower odometry the observer slows down too, and so stays stable

_MEMORY = 30.0  # T, of the sums; long enough to carry over a quiet spell between two manoeuvres
# A thruster that has just failed passes for a long delay. So its test is given the delay only as it has settled.
_SETTLING_TIME = 6.0  # T
_CORRELATION_TIME = 0.3  # T; model errors are not white, so only one sample in this time counts as independent
_RATE_NOISE = 0.01  # rad/T; the least that a residual is taken to be, so that noiseless odometry is not overtrusted

# What is believed before the first manoeuvre.
_USUAL_DELAY = 0.1  # s
_DELAY_SPREAD = 0.1  # s, one standard deviation
_GAIN_SPREAD = 0.4  # one standard deviation, about a gain of 1
MIN_GAIN, MAX_GAIN = 0.75, 3.0  # a lower gain is a failed thruster, which must not raise the demands on the others


def twist_units(vehicle: Vehicle) -> Array:
    """V for a velocity and 1/T for a rate, in which the six axes can be compared."""
    return np.repeat([vehicle.speed_scale, 1 / vehicle.time_scale], 3)


def innovation_gain(frequency: float, time_scale: float) -> complex:
    """The observer's frequency response, from an acceleration that it is not told of to its innovation."""
    s = 1j * frequency
    bandwidth = _BANDWIDTH / time_scale
    return s / (s * s + 2 * _DAMPING * bandwidth * s + bandwidth**2)


class ThrustResponse:
    """For `count` vehicles. It needs a measured rate, and keeps to its priors where there is none."""

    def __init__(self, vehicle: Vehicle, count: int) -> None:
        self.weights = np.zeros((count, len(DELAYS)))  # the probability of each delay
        self.gains = np.ones((count, 3))  # about the roll, pitch and yaw axes
        # The latest innovations, for the thruster fault detector.
        self.twist_innovation = np.zeros((count, 6))
        self.thrust_innovation = np.zeros((count, vehicle.thrusters))  # N s, at the likely delay
        self.settled_thrust_innovation = self.thrust_innovation  # the same, at the settled delay

        self._settled_weights = np.zeros_like(self.weights)
        self._time_scale = vehicle.time_scale
        self.signatures = np.linalg.solve(vehicle.total_mass, vehicle.allocation).T  # thrusters x 6: M^-1 B, transposed
        self._log_prior = -0.5 * ((DELAYS - _USUAL_DELAY) / _DELAY_SPREAD) ** 2
        # One observer for each signal: the six of the twist, then each thruster at each delay.
        signals = 6 + len(DELAYS) * vehicle.thrusters
        self._integral = np.zeros((count, signals))
        self._drift = np.zeros((count, signals))
        self._since_fit = 0.0  # s
        self._started = np.zeros(count, dtype=bool)
        # Running sums over the measured innovation z and the modelled one phi, by vehicle, delay and axis.
        self._samples = np.zeros((count, 1, 1))
        self._zz = np.zeros((count, 1, 3))
        self._z_phi = np.zeros((count, len(DELAYS), 3))
        self._phi_phi = np.zeros((count, len(DELAYS), 3))
        self.restart(np.ones(count, dtype=bool))

    @property
    def delay(self) -> Array:
        """In seconds, besides the thrusters' own lag."""
        return self.weights @ DELAYS

    @property
    def unexplained_velocity(self) -> Array:
        """The part of the velocity's latest innovation that the thrust does not account for, in m/s."""
        return self.twist_innovation[:, :ROTATION] - self.thrust_innovation @ self.signatures[:, :ROTATION]

    def restart(self, rows: Mask) -> None:
        """Forget all that was learnt about those vehicles."""
        for running_sum in (self._samples, self._zz, self._z_phi, self._phi_phi):
            running_sum[rows] = 0.0
        self.weights[rows] = self._settled_weights[rows] = _normalized(self._log_prior[None])
        self.gains[rows] = 1.0
        self.resume(rows)

    def resume(self, rows: Mask) -> None:
        """Go on after a gap in the odometry."""
        self._started[rows] = False

    def update(
        self, twist: Array, unpowered_acceleration: Array, thrust: Array, dt: float, is_late: Mask, probing: Mask
    ) -> None:
        """`twist` is as measured, and NaN if it was not. `thrust` is as `DelayLine.advance` gives it.

        Nothing is fitted to a rate that `is_late`, which would pass for delay. The vehicles that are `probing` have a
        test wave on that is not in `thrust`. Their fit goes on, as a loop that rings with the wrong delay often starts
        a test, but nothing of it settles.
        """
        measured = ~np.isnan(twist[:, ROTATION])
        innovations = self._observe(twist, measured, unpowered_acceleration, thrust, dt)
        self.twist_innovation = innovations[:, :6]
        thrust_innovations = innovations[:, 6:].reshape(thrust.shape)
        phi = thrust_innovations @ self.signatures[:, ROTATION:]
        self._add_to_sums(innovations[:, None, ROTATION:6], phi, measured & ~is_late, dt)
        self._since_fit += dt
        if self._since_fit >= _CORRELATION_TIME * self._time_scale:
            self._fit(self._since_fit)
            settling = min(1.0, self._since_fit / (_SETTLING_TIME * self._time_scale)) * ~probing[:, None]
            self._settled_weights += settling * (self.weights - self._settled_weights)
            self._since_fit = 0.0
        self.thrust_innovation = mix(self.weights, thrust_innovations)
        self.settled_thrust_innovation = mix(self._settled_weights, thrust_innovations)

    def _observe(self, twist: Array, measured: Mask, unpowered_acceleration: Array, thrust: Array, dt: float) -> Array:
        """Each signal's innovation. The thrust is a signal whose measurement is 0, and whose model is its negative."""
        integral, drift = self._integral, self._drift
        rates = np.concatenate([unpowered_acceleration, -thrust.reshape(len(thrust), -1)], axis=1)
        integral += dt * (rates + drift)
        innovations = -integral
        innovations[:, :6] += twist
        innovations[~measured] = 0.0
        np.copyto(innovations, 0.0, where=np.isnan(innovations))  # odometry may have a rate and no velocity

        starting = measured & ~self._started
        if starting.any():
            integral[starting] += innovations[starting]
            drift[starting] = 0.0
            innovations[starting] = 0.0
            self._started |= starting
        step = min(_BANDWIDTH * dt / self._time_scale, _MAX_STEP)
        integral += 2 * _DAMPING * step / (1 + _DAMPING * step) * innovations
        drift += step * step / (1 + _DAMPING * step) / dt * innovations
        return innovations

    def _add_to_sums(self, z: Array, phi: Array, counted: Mask, dt: float) -> None:
        weight = min(1.0, dt / (_CORRELATION_TIME * self._time_scale)) * counted[:, None, None]
        weighted_phi = weight * phi
        self._samples += weight
        self._zz += weight * z * z
        self._z_phi += weighted_phi * z
        self._phi_phi += weighted_phi * phi

    def _fit(self, elapsed: float) -> None:
        for running_sum in (self._samples, self._zz, self._z_phi, self._phi_phi):
            running_sum *= math.exp(-elapsed / (_MEMORY * self._time_scale))

        # The prior on the gains is worth as much as the noise is large. The noise is first judged with gains of 1.
        least_noise = (_RATE_NOISE / self._time_scale) ** 2
        misfit = (self._zz - 2 * self._z_phi + self._phi_phi).min(1, keepdims=True)
        prior = (misfit / (self._samples + 1) + least_noise) / _GAIN_SPREAD**2
        gains = np.clip((self._z_phi + prior) / (self._phi_phi + prior), MIN_GAIN, MAX_GAIN)
        residual = self._zz + gains * (gains * self._phi_phi - 2 * self._z_phi) + least_noise * (self._samples + 1)
        # The law answers a tether's jerk, so there the thrust follows the motion, and the longest delay fits best. An
        # axis therefore counts only as far as the thrust explains its motion.
        explained = np.maximum(1 - residual.min(1, keepdims=True) / (self._zz + least_noise), 0.0)
        log_likelihood = -0.5 * self._samples[:, 0] * (explained * np.log(residual)).sum(-1)
        self.weights = _normalized(self._log_prior + log_likelihood)
        self.gains = mix(self.weights, gains)


def _normalized(log_weights: Array) -> Array:
    weights = np.exp(log_weights - log_weights.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)
