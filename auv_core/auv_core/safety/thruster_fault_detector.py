"""Finds a thruster that gives no thrust.

Two signs must agree, as either alone is often wrong. The filter's disturbance must be the opposite
of that thruster's wrench, which a current can also be. And a filter that assumes it dead must
predict the measured twist better than the usual one, which a long delay can also bring about.
"""

import math

import numpy as np

from auv_core.arrays import Array
from auv_core.estimation.state_filter import StateFilter
from auv_core.state import DISTURBANCE, STATE_SIZE, VELOCITY
from auv_core.vehicle.underwater import Vehicle


class ThrusterFaultDetector:
    def __init__(self, vehicle: Vehicle, count: int = 1) -> None:
        shape = (count, vehicle.thrusters)
        self.dead = np.zeros(shape, dtype=bool)
        self._vehicle = vehicle
        # For each vehicle: the usual filter, then one for each thruster taken as dead.
        self._filters = StateFilter(vehicle, count * (vehicle.thrusters + 1))
        self._working = 1 - np.eye(vehicle.thrusters + 1)[:, 1:]
        self._arms = np.repeat([1.0, 0.4 * vehicle.length_scale], 3)
        self._root = np.linalg.cholesky(vehicle.total_mass)  # compares accelerations by kinetic energy
        self._effects = np.linalg.solve(self._root, vehicle.allocation)
        self._strength = (self._effects**2).sum(0)
        self._residuals, self._misfit = (
            np.zeros((count, vehicle.thrusters + 1, 6)),
            np.zeros((count, vehicle.thrusters + 1)),
        )
        self._thrust, self._evidence, self._level = np.zeros((3, *shape))
        self._disturbance = np.zeros((count, 6))
        self._age = self._skipped = 0.0

    def reset(self) -> None:
        if self._age:
            self.dead, self._age = np.zeros_like(self.dead), 0.0
            self._evidence[:] = self._misfit[:] = self._residuals[:] = 0.0

    def update(self, measured: Array, applied: Array, dt: float) -> None:
        """Take a measurement, and the thrust that was on until it. It needs a measured twist."""
        time, hypotheses = self._vehicle.time_scale, len(self._working)
        self._skipped += dt
        if self._skipped < 0.07 * time:  # quicker odometry would only cost time
            return
        dt, self._skipped = self._skipped, 0.0
        thrust = (applied[:, None] * self._working).reshape(-1, hypotheses - 1)
        steps = np.full(len(thrust), dt if self._age else 0.0)
        estimates = self._filters.update(measured.repeat(hypotheses, 0), thrust, steps).reshape(
            len(measured), hypotheses, -1
        )
        self._age += dt
        dt = min(dt / time, 0.5)
        residuals = np.nan_to_num(measured[:, None, VELOCITY:] - estimates[:, :, VELOCITY:STATE_SIZE]) * self._arms
        self._residuals += (1 - math.exp(-dt / 0.6)) * (residuals - self._residuals)
        self._misfit += dt / 15 * (np.einsum("ijk,ijk->ij", self._residuals, self._residuals) - self._misfit)
        self._thrust += dt * (applied - self._thrust)
        self._disturbance += dt * (estimates[:, 0, DISTURBANCE:] @ self._root - self._disturbance)
        if self._age > 4 * time:
            self._judge(dt)

    def _judge(self, dt: float) -> None:
        usual, assumed = self._misfit[:, :1], self._misfit[:, 1:]
        explains = (assumed < 0.72 * usual) & (assumed == assumed.min(1, keepdims=True))
        lacking = -(self._disturbance @ self._effects) / self._strength  # newtons, if it were that one
        alone = lacking**2 * self._strength > 0.7 * (self._disturbance**2).sum(1, keepdims=True)
        used = np.abs(self._thrust) > 0.08 * self._vehicle.max_thrust
        matches = used & alone & (np.abs(lacking - self._thrust) < 0.4 * np.abs(self._thrust))
        change = np.where(self.dead, -1.0 * (used & (assumed > usual)), (explains & matches) - 0.3)
        self._evidence = np.clip(self._evidence + change * dt / 2, 0.0, 1.5)
        # Once a controller stops using it, the disturbance goes if it was dead. If that stays, it was
        # the water, and the case against the thruster is dropped.
        self._level = np.where(self.dead, self._level * np.where(used, 1.0, 1 + 0.3 * dt), lacking)
        wronged = (
            self.dead & (np.abs(self._thrust) < 0.15 * np.abs(self._level)) & (lacking / (self._level + 1e-9) > 0.45)
        )
        self._evidence[wronged] = 0.0
        self._misfit[:, 1:] = np.where(wronged, 2 * usual, assumed)
        self.dead = self._evidence > ~self.dead  # found above 1, and cleared only at 0
