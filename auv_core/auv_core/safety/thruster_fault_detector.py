"""Detects a thruster that gives no thrust.

Two tests must agree, because either alone raises many false alarms:

- The disturbance test: the state filter's disturbance is the opposite of the wrench that the thruster should give.
  A current can look like that too.
- The multiple-model test: a filter that assumes the thruster dead follows the measured twist better than the nominal
  filter, which assumes that all work. A long delay can bring that about too.

Evidence builds up while both hold, and the thruster is declared dead when there is enough. Times are in the vehicle's
time scale T. The thresholds are tuned, and trade the speed of detection against false alarms.
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.estimation.state_filter import StateFilter
from auv_core.state import DISTURBANCE, STATE_SIZE, VELOCITY
from auv_core.vehicle.underwater import Vehicle

_MIN_STEP = 0.07  # T; quicker odometry is skipped, since running the filters on it would only cost time
_MAX_STEP = 0.5  # T; a gap counts as no longer than this, so that the low-pass filters do not overshoot
_SETTLING_TIME = 4.0  # T; after a start nothing is judged, while the filters converge

# The multiple-model test.
_LEVER_ARM = 0.4  # of the hull's length; a rate is multiplied by it, to be comparable with a speed
_RESIDUAL_TIME_CONSTANT = 0.6  # T; smooths out the sensor noise, which is the same for every filter
_MISFIT_TIME_CONSTANT = 15.0  # T; long, so that one manoeuvre does not decide
_MISFIT_RATIO = 0.72  # a hypothesis must bring the misfit below this fraction of the nominal filter's

# The disturbance test.
_SMOOTHING_TIME_CONSTANT = 1.0  # T; the same for the thrust and the disturbance, since they are compared
_MIN_THRUST = 0.08  # of full thrust; a thruster that is asked for less shows too little to be judged
_MIN_EXPLAINED = 0.7  # the fraction of the squared disturbance that this one thruster must account for
_THRUST_TOLERANCE = 0.4  # the missing thrust must equal the commanded thrust to within this fraction

# The evidence against a thruster, and its rates of change in 1/T.
_DETECTION_THRESHOLD = 1.0  # dead above this; the thruster is cleared only at 0, so the verdict does not flicker
_MAX_EVIDENCE = 1.5  # bounds the time that it takes to clear a thruster that works again
_EVIDENCE_RISE = 0.35  # while both tests hold, so detection takes about 3 T of agreement
_EVIDENCE_DECAY = 0.15  # while they do not; slower than the rise, so that agreement need not be unbroken
_EVIDENCE_RECOVERY = 0.5  # while a thruster that was declared dead is in use, and the nominal filter fits better

# Withdrawing a false alarm. Both fractions are of the thrust that was missing at the detection.
_IDLE_FRACTION = 0.15  # below this, the controller has stopped using the thruster
_PERSISTING_FRACTION = 0.45  # above this, the disturbance has stayed
_BASELINE_GROWTH = 0.3  # 1/T; raises the bar while the thruster is idle, so that a later current does not clear it
_FALSE_ALARM_MISFIT = 2.0  # the hypothesis restarts at this multiple of the nominal misfit, so it does not win at once
_TINY = 1e-9  # N; keeps a baseline of zero from dividing by zero


class ThrusterFaultDetector:
    """Watches `count` vehicles. `dead` is the verdict, as vehicles x thrusters."""

    def __init__(self, vehicle: Vehicle, count: int = 1) -> None:
        per_thruster = (count, vehicle.thrusters)
        self.dead = np.zeros(per_thruster, dtype=bool)
        self._vehicle = vehicle
        self._running_time = 0.0  # s since the start or the last reset
        self._skipped_time = 0.0  # s since the filters last ran

        # Each vehicle has a filter for each hypothesis: first the nominal one, then one for each thruster being dead.
        self._thruster_health = np.vstack([np.ones(vehicle.thrusters), 1 - np.eye(vehicle.thrusters)])
        hypotheses = len(self._thruster_health)
        self._filters = StateFilter(vehicle, count * hypotheses)
        self._lever_arms = np.repeat([1.0, _LEVER_ARM * vehicle.length_scale], 3)
        self._residuals = np.zeros((count, hypotheses, 6))  # measured less estimated twist, low-passed
        self._misfit = np.zeros((count, hypotheses))  # the running mean of the squared residuals

        # With M = S S^T, an acceleration times S has a norm that weights the six axes as kinetic energy does.
        # A thruster's signature is the acceleration that one newton of its thrust gives, in those coordinates.
        self._mass_root = np.linalg.cholesky(vehicle.total_mass)
        self._signatures = np.linalg.solve(self._mass_root, vehicle.allocation)
        self._squared_signatures = (self._signatures**2).sum(0)
        self._disturbance = np.zeros((count, 6))  # the nominal filter's, low-passed, in those coordinates
        self._thrust = np.zeros(per_thruster)  # N, as commanded, low-passed

        self._evidence = np.zeros(per_thruster)
        self._baseline = np.zeros(per_thruster)  # N; the thrust that was missing at the detection

    def reset(self) -> None:
        """Clear the verdicts and the evidence. The filters restart from the next measurement."""
        if self._running_time == 0.0:
            return
        self._running_time = 0.0
        self.dead = np.zeros_like(self.dead)
        self._evidence[:] = 0.0
        self._misfit[:] = 0.0
        self._residuals[:] = 0.0

    def update(self, measured: Array, applied: Array, dt: float) -> None:
        """Take state rows, and the thrust (N) of the `dt` seconds before them. Detection needs a measured twist."""
        time_scale = self._vehicle.time_scale
        self._skipped_time += dt
        if self._skipped_time < _MIN_STEP * time_scale:
            return
        elapsed = self._skipped_time
        self._skipped_time = 0.0

        estimates = self._run_filters(measured, applied, elapsed)
        self._running_time += elapsed
        step = min(elapsed / time_scale, _MAX_STEP)
        self._update_misfit(measured, estimates, step)
        self._smooth_thrust_and_disturbance(applied, estimates, step)
        if self._running_time > _SETTLING_TIME * time_scale:
            self._judge(step)

    def _run_filters(self, measured: Array, applied: Array, dt: float) -> Array:
        """The estimates, as vehicles x hypotheses x estimate row."""
        hypotheses, thrusters = self._thruster_health.shape
        thrust = (applied[:, None] * self._thruster_health).reshape(-1, thrusters)
        time_steps = np.full(len(thrust), dt if self._running_time > 0.0 else 0.0)  # a step of 0 restarts a filter
        estimates = self._filters.update(measured.repeat(hypotheses, 0), thrust, time_steps)
        return estimates.reshape(len(measured), hypotheses, -1)

    def _update_misfit(self, measured: Array, estimates: Array, step: float) -> None:
        twist_error = np.nan_to_num(measured[:, None, VELOCITY:] - estimates[:, :, VELOCITY:STATE_SIZE])
        smoothing = 1 - math.exp(-step / _RESIDUAL_TIME_CONSTANT)
        self._residuals += smoothing * (twist_error * self._lever_arms - self._residuals)
        squared_residuals = np.einsum("ijk,ijk->ij", self._residuals, self._residuals)
        self._misfit += step / _MISFIT_TIME_CONSTANT * (squared_residuals - self._misfit)

    def _smooth_thrust_and_disturbance(self, applied: Array, estimates: Array, step: float) -> None:
        smoothing = step / _SMOOTHING_TIME_CONSTANT
        nominal_disturbance = estimates[:, 0, DISTURBANCE:] @ self._mass_root
        self._thrust += smoothing * (applied - self._thrust)
        self._disturbance += smoothing * (nominal_disturbance - self._disturbance)

    @property
    def _nominal_misfit(self) -> Array:
        """As vehicles x 1."""
        return self._misfit[:, :1]

    @property
    def _misfit_if_dead(self) -> Array:
        """A view, as vehicles x thrusters."""
        return self._misfit[:, 1:]

    def _judge(self, step: float) -> None:
        # For each thruster, the loss of thrust (N) that best explains the disturbance, by least squares.
        missing_thrust = -(self._disturbance @ self._signatures) / self._squared_signatures
        in_use = np.abs(self._thrust) > _MIN_THRUST * self._vehicle.max_thrust
        suspect = in_use & self._disturbance_test(missing_thrust) & self._multiple_model_test()
        self._accumulate_evidence(suspect, in_use, step)
        self._withdraw_false_alarms(missing_thrust, in_use, step)
        self.dead = np.where(self.dead, self._evidence > 0.0, self._evidence > _DETECTION_THRESHOLD)

    def _disturbance_test(self, missing_thrust: Array) -> Mask:
        """The thrusters whose loss would explain most of the disturbance, and at the thrust that was commanded."""
        explained = missing_thrust**2 * self._squared_signatures
        right_direction = explained > _MIN_EXPLAINED * (self._disturbance**2).sum(1, keepdims=True)
        right_size = np.abs(missing_thrust - self._thrust) < _THRUST_TOLERANCE * np.abs(self._thrust)
        return right_direction & right_size

    def _multiple_model_test(self) -> Mask:
        """The thruster whose hypothesis fits best, if it fits clearly better than the nominal one."""
        misfit = self._misfit_if_dead
        return (misfit == misfit.min(1, keepdims=True)) & (misfit < _MISFIT_RATIO * self._nominal_misfit)

    def _accumulate_evidence(self, suspect: Mask, in_use: Mask, step: float) -> None:
        recovering = in_use & (self._misfit_if_dead > self._nominal_misfit)
        rate_if_dead = np.where(recovering, -_EVIDENCE_RECOVERY, 0.0)
        rate_if_healthy = np.where(suspect, _EVIDENCE_RISE, -_EVIDENCE_DECAY)
        rate = np.where(self.dead, rate_if_dead, rate_if_healthy)
        self._evidence = np.clip(self._evidence + rate * step, 0.0, _MAX_EVIDENCE)

    def _withdraw_false_alarms(self, missing_thrust: Array, in_use: Mask, step: float) -> None:
        """A dead thruster's disturbance goes once the controller stops using it. One that stays was the water's."""
        growth = np.where(in_use, 1.0, 1 + _BASELINE_GROWTH * step)
        self._baseline = np.where(self.dead, self._baseline * growth, missing_thrust)
        idle = np.abs(self._thrust) < _IDLE_FRACTION * np.abs(self._baseline)
        persisting = missing_thrust / (self._baseline + _TINY) > _PERSISTING_FRACTION
        false_alarm = self.dead & idle & persisting
        self._evidence[false_alarm] = 0.0
        np.copyto(self._misfit_if_dead, _FALSE_ALARM_MISFIT * self._nominal_misfit, where=false_alarm)
