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
from auv_core.safety.thrusters.backup import Backup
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
_OVERTAKE = 6.0  # the lead at which another thruster takes the place of one that is being tested

_TILTED = math.radians(20)  # well above what a test causes by itself
_LEANING = math.radians(12)  # from here on, the law does without a spare thruster whose failure would tilt the vehicle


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
        self._backup = Backup(vehicle, self._can_tilt)

        self.suspicion = ThrusterSuspicion(signatures, count)
        self._signs = SteadySigns(vehicle, signatures)
        self.urgency = Urgency(signatures, vehicle.time_scale, count)
        # Why each vehicle's latest test began.
        self._for_a_steady_push = np.zeros(count, dtype=bool)
        self._by_overtaking = np.zeros(count, dtype=bool)

    def excite(self, thrust: Array, all_work: Mask, limit: float) -> tuple[Array, Array]:
        """As `ThrusterProbe.excite`. Where one has been named, the others are not in doubt and need no backup."""
        load = self._backup.load(self._probe.thruster, thrust, self._tilts())
        return self._probe.excite(thrust, load * all_work, limit)

    def answer_jolts(self, culprits: Mask, may_start: Mask) -> None:
        """A spare thruster that is throwing the vehicle over is taken from the law at once, and then tested."""
        culprits = culprits & self._is_spare
        if not culprits.any():
            return
        starting = may_start & culprits.any(1) & (self._tilts() > _TILTED) & ~self._probe.distrusted
        self._probe.start_distrusted(starting, culprits.argmax(1))

    def review(self, faults: Array, may_start: Mask, step: float) -> None:
        """Look over the tests and the suspicions, `step` time scales after the last look."""
        failed, tilts = faults != Fault.NONE, self._tilts()
        self.urgency.advance(self._vehicle.fraction(self._filter.acting_thrust), step)
        self.suspicion.fit()
        is_tilted = tilts > _TILTED
        all_work = ~failed.any(1, keepdims=True)  # otherwise a lasting push is explained, and no thruster is spare
        spare = self._is_spare & all_work
        self._keep_upright(failed, spare, tilts)

        disturbance = self._filter.estimate[:, DISTURBANCE:ESTIMATE_SIZE] / self._units
        looks_stuck = self._signs.looks_stuck(disturbance) & all_work & (self.urgency.untested | is_tilted[:, None])
        looks_idle = self._signs.looks_idle(disturbance, self.urgency.work) & all_work
        urgency = self.urgency.rank(self.suspicion.log_ratio, failed, spare, looks_stuck, looks_idle)

        thrusters = urgency.argmax(1)
        chosen = (self._rows, thrusters)
        is_free = ~self._probe.active | self._is_overtaken(thrusters, is_tilted)
        starting = may_start & is_free & (urgency[chosen] >= THRESHOLD)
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

    def _keep_upright(self, failed: Mask, spare: Mask, tilts: Array) -> None:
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
        probe.alone |= probe.active & can_tilt & spare[tested] & (tilts > _LEANING)
        probe.stop(~probe.alone & can_tilt & is_tilted)

    def _is_overtaken(self, thrusters: NDArray[np.intp], is_tilted: Mask) -> Mask:
        """If the wrong one is being tested, the failed one is left with more work, and soon stands out."""
        probe, ratio = self._probe, self.suspicion.log_ratio
        lead = ratio[self._rows, thrusters] - np.maximum(ratio[self._rows, probe.thruster], 0.0)
        # After a jolt, or against a steady push, the ratios only show the others at work against it.
        ratios_can_tell = ~probe.distrusted & ~self._for_a_steady_push
        # One that works has mostly passed its first look.
        was_mistaken = probe.alone & ~probe.has_had_first_look & self._are_alike[probe.thruster, thrusters]
        cannot_wait = is_tilted & self._can_tilt[thrusters]
        # A wave casts suspicion on the tested one's twin, so the two could otherwise overtake each other for ever.
        return np.asarray((lead > _OVERTAKE) & ratios_can_tell & (was_mistaken | cannot_wait) & ~self._by_overtaking)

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
