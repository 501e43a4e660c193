"""Decides which thruster is tested, when, and whether the control law must do without it meanwhile.

A test takes a part of a thruster's range away from the law, or all of it. So these rules also see to it that a test
never capsizes the vehicle. T is the vehicle's time scale.
"""

import math

import numpy as np
from numpy.typing import NDArray

from auv_core.arrays import Array, Mask
from auv_core.estimation.actuation.thrust_response import twist_units
from auv_core.estimation.water_filter import WaterFilter
from auv_core.faults import Fault
from auv_core.frames import quat_at, tilt_ahead, vec_at
from auv_core.guidance.speed_governor import TILT_LOOK_AHEAD
from auv_core.kernel import Row, Rows, kernel
from auv_core.safety.thrusters.probe import ThrusterProbe
from auv_core.safety.thrusters.steady_signs import SteadySigns
from auv_core.safety.thrusters.suspicion import ThrusterSuspicion
from auv_core.safety.thrusters.urgency import THRESHOLD, Urgency
from auv_core.state import ATTITUDE, DISTURBANCE, ESTIMATE_SIZE, RATE
from auv_core.vehicle.underwater import Vehicle

# Two thrusters opposite each other can look alike, and doing without the wrong one loses an axis. So the gentle part of
# a test is skipped only for one whose urgency leads every other's by this much.
_CLEAR_LEAD = 4.0
_OVERWHELMING_LEAD = 12.0  # for a thruster without which an axis is lost
_ALIKE = 0.6  # the cosine between two thrusters' effects, from which one can be mistaken for the other
_OVERTAKE = 6.0  # the lead at which another thruster takes the place of one that is being driven alone

_TILTED = math.radians(20)  # well above what a test causes by itself
_LEANING = math.radians(12)  # from here on, the law does without a spare thruster whose failure would tilt the vehicle
_LIKELIER = 1.4  # times the resemblance of the latest motion to one thruster, from which it is another's doing
_LOSING = math.radians(33)  # few flights with one thruster gone tilt this far
_SPENT = 0.9  # of its limit; a thruster that is asked for this has no more to give
_HOLDING_UP = 0.5  # of its limit; a spare thruster that gives this in a tilt is left at its work


class ProbeScheduler:
    """Starts and stops the tests of `probe`. `signatures` has each thruster's acceleration for one newton."""

    def __init__(self, vehicle: Vehicle, signatures: Array, water_filter: WaterFilter, probe: ThrusterProbe) -> None:
        count = len(water_filter.estimate)
        self._vehicle, self._filter, self._probe = vehicle, water_filter, probe
        self._rows = np.arange(count)
        self._units = twist_units(vehicle)
        self._is_spare = vehicle.spare_thrusters
        self._can_tilt = np.linalg.norm(signatures[:, 3:5], axis=1) > np.abs(signatures[:, 5])
        directions = signatures / np.linalg.norm(signatures, axis=1, keepdims=True)
        self._are_alike = np.abs(directions @ directions.T) > _ALIKE

        self.suspicion = ThrusterSuspicion(signatures, count)
        self.signs = SteadySigns(vehicle, signatures, self._is_spare, count)
        self.urgency = Urgency(signatures, vehicle.time_scale, count)
        # Why each vehicle's latest test began.
        self._for_a_steady_push = np.zeros(count, dtype=bool)
        self._by_overtaking = np.zeros(count, dtype=bool)

    def answer_jolts(self, culprits: Mask, may_start: Mask) -> None:
        """A spare thruster that is throwing the vehicle over is taken from the law at once, and then tested."""
        culprits = culprits & self._is_spare
        # The law is not using one that is driven alone, so a jolt that seems to come from it comes from its twin.
        culprits[self._rows, self._probe.thruster] &= ~(self._probe.alone & self._probe.is_well_under_way)
        if not culprits.any():
            return
        starting = may_start & culprits.any(1) & (self._tilts() > _TILTED) & ~self._probe.distrusted
        self._probe.start_distrusted(starting, culprits.argmax(1))

    def review(self, faults: Array, may_start: Mask, resemblance: Array, step: float) -> None:
        """Look over the tests and the suspicions, `step` time scales after the last look.

        `resemblance` is as `JoltTracer` has it.
        """
        failed, tilts = faults != Fault.NONE, self._tilts()
        thrust_fraction = self._vehicle.fraction(self._filter.acting_thrust)
        self.urgency.advance(thrust_fraction, step)
        self.suspicion.fit()
        is_tilted = tilts > _TILTED
        all_work = ~failed.any(1, keepdims=True)  # otherwise a lasting push is explained, and no thruster is spare
        spare = self._is_spare & all_work
        self._keep_upright(failed, spare, tilts, resemblance)
        self._relieve_twins(failed, tilts, thrust_fraction)

        disturbance = self._filter.estimate[:, DISTURBANCE:ESTIMATE_SIZE] / self._units
        looks_stuck = self.signs.looks_stuck(disturbance) & all_work & (self.urgency.untested | is_tilted[:, None])
        looks_idle = self.signs.looks_idle(disturbance, self.urgency.work) & all_work
        urgency = self.urgency.rank(self.suspicion.log_ratio, failed, spare, looks_stuck, looks_idle)
        urgency[spare & is_tilted[:, None] & (np.abs(thrust_fraction) > _HOLDING_UP) & ~looks_stuck] = -np.inf

        thrusters = urgency.argmax(1)
        chosen = (self._rows, thrusters)
        starting = may_start & (urgency[chosen] >= THRESHOLD) & (~self._probe.active | self._is_overtaken(thrusters))
        # A vehicle that is holding a stuck thruster, or is tilted with one gone, needs all of the rest.
        is_holding = ((faults == Fault.THRUSTER_STUCK) | (failed & self._filter.stuck.is_certain)).any(1)
        needs_the_rest = is_holding | (failed.any(1) & is_tilted)
        starting &= failed[chosen] | ~needs_the_rest
        if starting.any():
            alone = failed[chosen] | self._stands_out(urgency, spare[chosen] | self.suspicion.looks_reversed[chosen])
            starting &= alone | spare[chosen] | ~(is_tilted & self._can_tilt[thrusters])
            self._for_a_steady_push[starting] = looks_stuck[chosen][starting]
            self._by_overtaking[starting] = self._probe.active[starting]
            self._probe.start(starting, thrusters, alone)
            self._probe.strict |= starting & (faults[chosen] == Fault.THRUSTER_STUCK)
            self._probe.distrusted |= starting & alone & is_tilted & looks_stuck[chosen] & spare[chosen]

    def _keep_upright(self, failed: Mask, spare: Mask, tilts: Array, resemblance: Array) -> None:
        """Change or break off the tests of the vehicles that are tilting."""
        probe, is_tilted = self._probe, tilts > _TILTED
        tested = (self._rows, probe.thruster)
        # One that has lost a thruster may capsize without a second.
        at_risk = failed.any(1) & is_tilted
        probe.stop(at_risk & ~failed[tested])
        self.urgency.give_credit(at_risk, self.suspicion.log_ratio)
        # If the tested one is what tilts it, the law is better off without. If that cannot be spared, and no failure is
        # likely yet, the law gets its whole range back.
        can_tilt = self._can_tilt[probe.thruster]
        # But to do without the twin of one that has failed would lose an axis.
        twin_is_likelier = (resemblance * self._are_alike[probe.thruster]).max(1) > _LIKELIER * resemblance[tested]
        probe.alone |= probe.active & can_tilt & spare[tested] & (tilts > _LEANING) & ~twin_is_likelier
        probe.stop(~probe.alone & can_tilt & is_tilted)

    def _relieve_twins(self, failed: Mask, tilts: Array, thrust_fraction: Array) -> None:
        """Give the law back a thruster that is driven alone, if its twin is at its limit and not holding the vehicle.

        Either the twin is the one that has failed, or the tested one gives nothing, which does no harm.
        """
        probe = self._probe
        is_tested = np.arange(failed.shape[1]) == probe.thruster[:, None]
        twin_is_spent = (self._are_alike[probe.thruster] & ~is_tested & (np.abs(thrust_fraction) > _SPENT)).any(1)
        is_losing = twin_is_spent & (tilts > _LOSING) & self._can_tilt[probe.thruster] & self._is_spare[probe.thruster]
        relieved = is_losing & probe.alone & ~probe.distrusted & ~failed.any(1)
        probe.stop(relieved)
        self.urgency.give_credit(relieved[:, None] & is_tested, self.suspicion.log_ratio)

    def _is_overtaken(self, thrusters: NDArray[np.intp]) -> Mask:
        """If the wrong one is being done without, the failed one is left with more work, and soon stands out."""
        probe, ratio = self._probe, self.suspicion.log_ratio
        lead = ratio[self._rows, thrusters] - np.maximum(ratio[self._rows, probe.thruster], 0.0)
        # After a jolt, or against a steady push, the ratios only show the others at work against it.
        ratios_can_tell = ~probe.distrusted & ~self._for_a_steady_push
        # One that works has mostly passed its first look. Its wave casts suspicion on its twin, so the two could also
        # overtake each other for ever.
        may_be_wrong = probe.alone & ~probe.has_had_first_look & ~self._by_overtaking
        return np.asarray(
            may_be_wrong & (lead > _OVERTAKE) & self._are_alike[probe.thruster, thrusters] & ratios_can_tell
        )

    @staticmethod
    def _stands_out(urgency: Array, can_be_spared: Mask) -> Mask:
        """Whether each vehicle's most urgent thruster has the lead that skips the gentle part."""
        runner_up, first = np.sort(np.column_stack([urgency, np.zeros(len(urgency))]), axis=1)[:, -2:].T
        return np.asarray(first > runner_up + np.where(can_be_spared, _CLEAR_LEAD, _OVERWHELMING_LEAD))

    def _tilts(self) -> Array:
        tilts = np.zeros(len(self._rows))
        _tilts_ahead(tilts, self._filter.estimate, TILT_LOOK_AHEAD * self._vehicle.time_scale)
        return tilts


@kernel(outputs=1)
def _tilts_ahead(tilts: Row, estimates: Rows, seconds: float) -> None:
    for i in range(len(estimates)):
        tilts[i] = tilt_ahead(quat_at(estimates[i], ATTITUDE), vec_at(estimates[i], RATE), seconds)
