"""The odometry's timing, and its sources."""

import random

import pytest

from auv_core.estimation.odometry import OdometrySample
from auv_core.faults import Fault
from auv_core.safety.navigation.latency_monitor import LatencyMonitor
from support.files import HOVER
from support.supervision import Rig


@pytest.mark.parametrize("rate", [3, 50])
@pytest.mark.parametrize("pace", [0.96, 0.98, 1.0, 1.04])
def test_stamps_a_few_percent_off_are_accepted_for_an_hour_of_jitter_and_bursts(rate, pace):
    monitor, draw = LatencyMonitor(), random.Random(0)
    received = 0.0
    for step in range(3600 * 3):
        received = max(received, 500 + step / rate + draw.uniform(0, 0.1) + 0.2 * (draw.random() < 0.01))
        monitor.update(OdometrySample(pace * step / rate, pace / rate if step else 0.0, []), received, 0.4)
        assert monitor.added_latency < 0.4 and not monitor.wrong_drift


@pytest.mark.parametrize(("pace", "text"), [(0.9, "10% slow"), (0.5, "50% slow"), (1.2, "20% fast")])
def test_worse_stamps_refuse_arming_by_name_until_they_are_right(pace, text):
    rig = Rig(arm=False)
    rig.stamp_pace = pace
    rig.run(8)
    blocker = rig.supervision.arming_blocker(rig.now)
    assert blocker.code is Fault.ODOMETRY_RATE and text in blocker.text
    rig.stamp_pace = 1.0
    rig.run(12)
    assert rig.supervision.arming_blocker(rig.now) is None


@pytest.mark.parametrize(("pace", "within"), [(0.5, 1.5), (0.9, 9)])
def test_a_queue_that_keeps_growing_is_never_flown_by(pace, within):
    rig = Rig()
    rig.run(60)
    rig.stamp_pace = pace
    rig.run(within)
    assert {rig.tick().source for _ in range(1000)} == {"no_odometry"}
    assert rig.codes == [Fault.ODOMETRY_LOST, Fault.NAVIGATION_TIMEOUT] and "later than it did" in rig.log[0].text


def test_odometry_that_stays_late_is_used_only_for_the_way_up():
    rig = Rig()
    rig.run(10)
    rig.now += 0.7
    assert {rig.tick().source for _ in range(90)} == {"no_odometry"}
    assert rig.run(2).source == "pid" and rig.supervision.response_code is Fault.NAVIGATION_TIMEOUT


def test_a_queue_that_drains_and_a_clock_that_goes_back_are_no_drift():
    rig = Rig()
    rig.run(10)
    rig.stamp += 3.0
    assert {rig.tick().source for _ in range(300)} == {"sac"}
    rig.stamp = 1.0
    rig.odometry(dt=0.0)
    assert {rig.tick().source for _ in range(300)} == {"sac"} and not rig.log


@pytest.mark.parametrize(
    ("vehicle", "rate", "refusal"),
    [
        ("rexrov2", 2, "rate is 2 Hz, and an odometry_timeout of 0.4 s needs 2.87 Hz"),
        ("rexrov2", 3, None),
        ("rexrov2", 200, None),
        ("bluerov2-heavy", 4, "rate is 4 Hz, and bluerov2-heavy needs"),
        (HOVER, 10, None),
    ],
)
def test_too_low_a_rate_refuses_arming_by_name_and_quietly(vehicle, rate, refusal):
    rig = Rig(vehicle, period=1 / rate, arm=False)
    rig.run(5)
    blocker = rig.supervision.arming_blocker(rig.now)
    assert (refusal in blocker.text and blocker.code is Fault.ODOMETRY_RATE) if refusal else blocker is None
    assert len(rig.log) <= 1
    rig.silence(2)
    assert rig.supervision.arming_blocker(rig.now).code is Fault.ODOMETRY_LOST


def test_a_good_rate_with_gaps_past_the_timeout_refuses_arming():
    rig = Rig(arm=False)
    for rig.period in [0.1, 0.1, 0.5] * 3:
        rig.tick()
    assert "with gaps of 0.5 s" in rig.supervision.arming_blocker(rig.now).text


@pytest.mark.parametrize(("every", "surfaces"), [(0.1, True), (2, True), (15, False)])
def test_each_dropout_is_an_event_and_frequent_ones_end_the_dive(every, surfaces):
    rig = Rig()
    for _ in range(30):
        rig.silence(0.6)
        rig.run(every)
    assert rig.codes.count(Fault.ODOMETRY_LOST) == 30 and rig.supervision.surfacing is surfaces


@pytest.mark.parametrize(("period", "source"), [(0.25, "sac"), (0.3, "no_odometry")])
def test_odometry_that_slows_in_flight_is_flown_by_only_while_that_is_stable(period, source):
    rig = Rig("bluerov2-heavy")
    rig.run(2)
    rig.period = period
    assert rig.run(3).source == source and rig.run(15).source == source
    assert rig.supervision.surfacing is (source == "no_odometry")
    rig.period = 0.1
    assert rig.run(1).source in ("sac", "pid")
