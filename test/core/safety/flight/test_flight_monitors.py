"""The monitors on made-up states. The RexROV 2's scales are 2.6 m, 2 m/s and 1.3 s."""

import math

import numpy as np
import pytest

from auv_core import frames
from auv_core.faults import Fault
from auv_core.guidance.reference import Leg
from auv_core.safety.flight.limits import PATIENT, STRICT
from auv_core.safety.flight.monitors import FlightMonitors

DT = 0.1
START = (0.0, 0.0, -20.0)
LEG = Leg(START, (500.0, 0.0, -20.0), 1.0)
CHATTERING = STRICT._replace(reversals=math.inf)
IDLE = np.zeros(6)


def estimate(x=0.0, y=0.0, z=-20.0, roll_deg=0.0, surge=0.0, sway=0.0, heave=0.0, yaw_rate=0.0):
    return [x, y, z, *frames.from_euler(math.radians(roll_deg), 0.0, 0.0), surge, sway, heave, 0.0, 0.0, yaw_rate]


def under_way(t, **others):
    return estimate(x=t, surge=1.0, **others)


def first_fault(monitors, state_at, thrust_at=lambda t: IDLE, leg_at=lambda t, state: LEG, seconds=120):
    """The time and the code of the first fault, or None."""
    for step in range(1, round(seconds / DT)):
        t = step * DT
        state = state_at(t)
        if fault := monitors.check_flying(state, leg_at(t, state), thrust_at(t), DT):
            return t, fault.code
    return None


def streamed(period):
    """A goal that moves 1 mm a second. It is sent every `period` seconds, and each leg starts at the vehicle."""
    legs = {}
    return lambda t, state: legs.setdefault(t // period, Leg(tuple(state[:3]), (500.0, 1e-3 * t, -20.0), 1.0))


REFERENCES = {
    "fixed": lambda: lambda t, state: LEG,
    "creeping end": lambda: lambda t, state: LEG._replace(end=(500.0, 1e-3 * t, -20.0)),
    "streamed at 10 Hz": lambda: streamed(DT / 2),
    "streamed every 3 s": lambda: streamed(3.0),
}
any_reference = pytest.mark.parametrize("make_reference", REFERENCES.values(), ids=REFERENCES)


@pytest.fixture
def monitors(rexrov):
    return FlightMonitors(rexrov)


@pytest.mark.parametrize(
    ("name", "inside", "outside", "text"),
    [("roll_deg", 64, 66, "tilted 66"), ("surge", 3.5, 3.7, "moving at 3.7"), ("yaw_rate", 3.0, 3.2, "turning at 3.2")],
)
def test_a_policys_envelope_limits_tilt_speed_and_turn_rate_in_shadow_too(monitors, name, inside, outside, text):
    assert monitors.check_in_shadow(estimate(**{name: inside}), LEG) is None
    fault = monitors.check_in_shadow(estimate(**{name: outside}), LEG)
    assert fault.code is Fault.OUTSIDE_ENVELOPE and text in fault.text


def test_the_last_resort_is_excused_a_knock_but_not_lying_over_or_tumbling(rexrov):
    def fault_of(roll_at):
        return first_fault(FlightMonitors(rexrov, PATIENT), lambda t: under_way(t, roll_deg=roll_at(t)))

    assert fault_of(lambda t: 100 if t % 20 < 2 else 0) is None
    assert fault_of(lambda t: 80) == (pytest.approx(3.9, abs=0.15), Fault.OUTSIDE_ENVELOPE)
    assert fault_of(lambda t: 100 * t)[0] < 10
    monitors = FlightMonitors(rexrov, PATIENT)
    assert not any(monitors.check_in_shadow(estimate(roll_deg=120), LEG) for _ in range(100))


@pytest.mark.parametrize(
    ("newtons", "period", "chatters", "oscillates"),
    [(700, 0.4, False, True), (500, 0.4, False, False), (1400, 4.0, False, False), (700, 0.4, True, False)],
)
def test_only_strong_and_quick_reversals_are_oscillation(rexrov, newtons, period, chatters, oscillates):
    def thrust(t):
        return np.eye(6)[3] * math.copysign(newtons, math.sin(2 * math.pi * (t + 0.01) / period))

    found = first_fault(FlightMonitors(rexrov, CHATTERING if chatters else STRICT), under_way, thrust)
    if oscillates:
        assert found[0] < 4 and found[1] is Fault.OSCILLATION
    else:
        assert found is None


def test_spinning_on_is_oscillation_and_a_half_turn_is_not(rexrov):
    assert first_fault(FlightMonitors(rexrov, CHATTERING), lambda t: under_way(t, yaw_rate=1))[1] is Fault.OSCILLATION
    assert first_fault(FlightMonitors(rexrov), lambda t: under_way(t, yaw_rate=float(t < math.pi))) is None


@pytest.mark.parametrize(
    ("peak_rate", "period", "seconds", "wobbles"),
    [(0.3, 1.3, 20, True), (0.1, 1.3, 120, False), (0.3, 5.0, 120, False), (0.3, 1.3, 8, False)],
    ids=["lasting", "tiny", "slow as waves", "brief"],
)
def test_a_quick_and_lasting_swing_is_a_wobble_and_no_fault(monitors, peak_rate, period, seconds, wobbles):
    def state(t):
        return under_way(t, yaw_rate=peak_rate * math.sin(2 * math.pi * t / period))

    assert first_fault(monitors, state, seconds=seconds) is None
    assert str(monitors.wobble) == "keeps wobbling in yaw" if wobbles else monitors.wobble is None


def test_a_vehicle_that_lacks_a_thruster_may_spin(monitors):
    monitors.lacks_thrusters = True
    assert first_fault(monitors, lambda t: under_way(t, yaw_rate=1.5)) is None


@any_reference
def test_standing_still_is_no_progress_after_fifteen_time_scales(monitors, make_reference):
    found = first_fault(monitors, lambda t: estimate(), leg_at=make_reference())
    assert found == (pytest.approx(19.5, abs=0.15), Fault.NO_PROGRESS)


@any_reference
@pytest.mark.parametrize(("surge", "sway"), [(1.0, 0.8), (-0.8, 0.0)], ids=["sideways", "backwards"])
def test_running_away_is_noticed_within_three_lengths(monitors, make_reference, surge, sway):
    def state(t):
        return estimate(x=surge * t, y=sway * t, surge=surge, sway=sway)

    time, code = first_fault(monitors, state, leg_at=make_reference())
    assert code is Fault.OFF_TRACK and 2.4 < 0.8 * time / 2.6 < 3


@any_reference
def test_a_crawl_a_biased_velocity_and_position_fixes_are_no_fault(rexrov, make_reference):
    def with_fixes(t):
        jumps = t // 30
        return estimate(x=t - 25 * jumps, y=12.0 * (jumps % 2), surge=1.0, sway=0.03)

    for state in (with_fixes, lambda t: estimate(x=0.05 * t, surge=0.05)):
        assert first_fault(FlightMonitors(rexrov), state, leg_at=make_reference(), seconds=400) is None


def test_leaving_the_leg_counts_from_the_nearest_that_it_has_been(monitors):
    found = first_fault(monitors, lambda t: under_way(t, y=abs(10 - t) + 2, sway=math.copysign(1, t - 10)))
    assert found == (pytest.approx(10 + 2.5 * 2.6, abs=0.15), Fault.OFF_TRACK)


def test_rocking_to_and_fro_is_no_progress(monitors):
    assert first_fault(monitors, lambda t: estimate(x=0.5 * math.sin(t)))[1] is Fault.NO_PROGRESS


def test_a_hold_and_drifting_on_a_depth_hold_a_rise_or_a_float_are_no_fault(rexrov):
    hold = Leg.hold((0.5, 0.0, -20.0), 0.0, 1.0)
    assert first_fault(FlightMonitors(rexrov), lambda t: estimate(), leg_at=lambda *_: hold, seconds=600) is None
    depth_hold = hold._replace(depth_only=True)
    for leg in (depth_hold, depth_hold._replace(end=(0.5, 0.0, 0.0)), depth_hold._replace(lift_only=True)):
        monitors = FlightMonitors(rexrov)
        assert first_fault(monitors, lambda t: estimate(x=4 * t, surge=4), leg_at=lambda *_, leg=leg: leg) is None
    sinking = first_fault(FlightMonitors(rexrov), lambda t: estimate(z=-20 - t, heave=-1), leg_at=lambda *_: depth_hold)
    assert sinking[1] is Fault.OFF_TRACK


@pytest.mark.parametrize("limit", [1.0, 0.5])
def test_saturation_is_a_fault_when_heeled_and_not_when_flat_out(rexrov, limit):
    def fault_of(roll_deg, duty):
        monitors = FlightMonitors(rexrov)
        monitors.thrust_limit = limit
        full = np.eye(6)[2] * rexrov.forward_limit * limit
        return first_fault(monitors, lambda t: under_way(t, roll_deg=roll_deg), lambda t: full * (t % 2 < 2 * duty))

    assert fault_of(roll_deg=10, duty=1) is None and fault_of(roll_deg=29, duty=0.6) is None
    assert fault_of(roll_deg=29, duty=1) == (pytest.approx(22.5, abs=1), Fault.SATURATION)


def test_the_last_resort_has_longer_to_outlast_a_current_but_not_to_stay_heeled(rexrov):
    full = np.eye(6)[2] * rexrov.forward_limit
    assert first_fault(FlightMonitors(rexrov, PATIENT), lambda t: estimate(), lambda t: full)[0] > 50
    assert first_fault(FlightMonitors(rexrov, PATIENT), lambda t: under_way(t, roll_deg=29), lambda t: full)[0] < 23


def test_a_fault_clears_with_its_cause_or_a_reset_and_a_gap_counts_little(monitors):
    def stand(seconds):
        return [monitors.check_flying(estimate(), LEG, IDLE, DT) for _ in range(round(seconds / DT))][-1]

    assert stand(20).code is Fault.NO_PROGRESS
    monitors.reset()
    assert stand(15) is None and monitors.check_flying(estimate(), LEG, IDLE, 60.0) is None
    assert stand(5).code is Fault.NO_PROGRESS
    assert monitors.check_flying(estimate(x=1.0), LEG, IDLE, DT) is None


def test_with_a_thruster_gone_sinking_is_a_fault_sooner_than_straying_and_rising_is_not(rexrov):
    def fault_of(heave, lacks_thrusters):
        monitors = FlightMonitors(rexrov, PATIENT)
        monitors.lacks_thrusters = lacks_thrusters
        return first_fault(monitors, lambda t: under_way(t, z=-20 + heave * t, heave=heave))

    assert fault_of(-0.5, lacks_thrusters=True) == (pytest.approx(7.9, abs=0.15), Fault.SINKING)
    assert fault_of(-0.5, lacks_thrusters=False) == fault_of(0.5, lacks_thrusters=True)
    assert fault_of(0.5, lacks_thrusters=True) == (pytest.approx(20.9, abs=0.15), Fault.OFF_TRACK)


def test_neither_a_dive_along_the_leg_nor_a_position_fix_is_sinking(monitors):
    monitors.lacks_thrusters = True
    dive = Leg(START, (500.0, 0.0, -270.0), 1.0)
    assert not first_fault(monitors, lambda t: under_way(t, z=-20 - t / 2, heave=-0.5), leg_at=lambda t, state: dive)
    monitors.reset()
    assert not first_fault(monitors, lambda t: under_way(t, z=-20 if t < 5 else -26))
