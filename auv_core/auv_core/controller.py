"""What a control law is, and the loop that runs one: the same in evaluation and on board."""

from typing import Protocol, runtime_checkable

import numpy as np

from auv_core.craft import Craft
from auv_core.kernel import Array, Mask
from auv_core.senses import estimator
from auv_core.thruster_watch import ThrusterWatch
from auv_core.vehicle import Vehicle


class Controller(Protocol):
    """A law for a batch of vehicles: state and reference in, thrust out."""

    period: float  # s between decisions; 0 decides on every odometry
    filtered: bool  # whether `state` is the filter's estimate, or the raw measurement

    def reset(self) -> None:
        """Forget the past."""

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        """Thrust in newtons, given the thrust `applied` lately and the time since the last call."""


@runtime_checkable
class Allocating(Protocol):
    """A law that can be told to do without thrusters."""

    def avoid(self, thrusters: Mask) -> None:
        """Leave out these thrusters, given as vehicles x thrusters."""


@runtime_checkable
class Ranging(Protocol):
    """A law that steers by a ranging sensor: so many rays, evenly all round from the bow, that reach so far."""

    rays: int
    reach: float

    def see(self, ranges: Array) -> None:
        """Take the latest ranges, as vehicles x rays."""


class ControlLoop:
    """Filters each measurement, lets the law decide at its own period, and holds thrust between."""

    def __init__(self, vehicle: Craft, law: Controller, count: int = 1) -> None:
        self.law = law
        self.filter = estimator("filtered", vehicle, count)
        self.thrust = np.zeros((count, vehicle.thrusters))
        self._watch = ThrusterWatch(vehicle, count) if isinstance(vehicle, Vehicle) else None
        self.decided = False
        self._vehicle = vehicle
        self._steps = np.zeros(count)
        self._measured = np.zeros(0)
        self._elapsed = 0.0  # since the last decision
        self._due = 0.0  # until the next

    @property
    def suspects(self) -> Mask:
        """The thrusters that seem dead."""
        return self._watch.dead if self._watch else np.zeros(self.thrust.shape, dtype=bool)

    def observe(self, measured: Array, applied: Array, dt: float) -> Array:
        """Take a measurement `dt` after the last; a `dt` of 0 starts afresh. Returns the estimate."""
        self._measured = measured
        self._steps[:] = dt
        self._elapsed += dt
        # The half step makes the nearest odometry the one that decides, whatever its rate or jitter.
        self._due = self._due - dt if dt > 0 else 0.0
        self.decided = self._due <= dt / 2
        return self.filter.update(measured, applied, self._steps)

    def act(self, reference: Array, applied: Array) -> Array:
        """The thrust that answers the last measurement."""
        if self.decided:
            state = self.filter.estimate if self.law.filtered else self._measured
            thrust = self.law.act(state, reference, applied, self._elapsed)
            # An infinite output is a fault, which clipping would pass off as full thrust.
            self.thrust = self._vehicle.limit(np.where(np.isinf(thrust), np.nan, thrust))
            self._due = max(self._due, -self.law.period / 2) + self.law.period
            self._elapsed = 0.0
        return self.thrust

    def review(self, applied: Array) -> None:
        """Look for dead thrusters, given what `observe` was. It can wait until the answer has gone."""
        before = self.suspects
        if self._watch:
            self._watch.update(self._measured, applied, float(self._steps[0]))
        if (self.suspects != before).any() and isinstance(self.law, Allocating):
            self.law.avoid(self.suspects)

    def rest(self) -> None:
        """Its output is not being used, so there is nothing to integrate or to find."""
        self.law.reset()
        if self._watch:
            self._watch.reset()
