"""A vehicle that is only a depth and an attitude, and that the supervisor's thrust either helps or harms."""

import itertools
import math
import random

import pytest

from auv_core import frames
from auv_core.faults import Fault
from support.files import HOVER, SMALL_AUV
from support.supervision import HEALTHY, Rig

VEHICLES = pytest.mark.parametrize("vehicle", ["bluerov2-heavy", HOVER, SMALL_AUV, "rexrov2"])


def ascend(vehicle, pushed, resting, roll_rate=0.0, yaw_rate=0.0, seconds=300, climb=0.0, variances=HEALTHY):
    """The climbs and rates are those that it tends to with thrust and without. Returns whether each step had thrust."""
    rig, noise = Rig(vehicle, controller="pid"), random.Random(0)
    rig.supervision.surface()
    z, roll, history = -30.0, 0.0, [True]
    for _ in range(10 * seconds):
        on = history[-1]
        climb += ((pushed if on else resting) - climb) * 0.1 / rig.vehicle.time_scale
        z = min(z + 0.1 * climb, -rig.vehicle.floating_depth)
        roll = frames.wrap_angle(roll + 0.1 * roll_rate) if on else 0.9 * roll
        rates = (roll_rate * on, 0.0, yaw_rate * on)
        rig.state = [0.0, 0.0, z + noise.gauss(0, 0.05), *frames.from_euler(roll, 0, 0), 0.0, 0.0, 0.0, *rates]
        history.append(any(rig.tick(variances=variances).thrust))
    assert rig.supervision.armed
    return rig, history


def switches(history):
    return sum(before != after for before, after in itertools.pairwise(history))


@VEHICLES
def test_an_ascent_that_begins_as_a_dive_is_left_alone_and_so_is_floating(vehicle):
    rig, history = ascend(vehicle, pushed=0.3, resting=-0.05, climb=-1.0)
    assert all(history) and rig.codes == [Fault.SURFACE_REQUESTED]


@VEHICLES
@pytest.mark.parametrize(
    ("harm", "why"),
    [
        ({"pushed": -0.3}, "deeper"),
        ({"pushed": 0.0, "roll_rate": 1.0}, "capsized"),
        ({"pushed": 0.0, "yaw_rate": 3}, "spinning"),
    ],
)
def test_a_buoyant_vehicle_that_thrust_harms_floats_up_and_stays_at_rest(vehicle, harm, why):
    rig, history = ascend(vehicle, resting=0.2, **harm)
    assert switches(history) == 1 and history.index(False) < 150
    assert rig.codes[1:] == [Fault.SURFACING_FAILED] and why in rig.log[-1].text
    assert rig.tick().source == "surfacing_failed"
    rig.supervision.arm(rig.now)
    assert rig.tick().source == "pid"


@VEHICLES
@pytest.mark.parametrize("harm", [{"pushed": -0.1}, {"pushed": 0.1, "yaw_rate": 3}], ids=["sinks slower", "spins up"])
def test_thrust_is_kept_once_it_is_found_to_be_the_lesser_evil(vehicle, harm):
    _, history = ascend(vehicle, resting=-0.3, **harm)
    assert switches(history) == 2 and history.count(False) < 150


@VEHICLES
def test_a_heavy_vehicle_that_thrust_drives_down_is_tried_ever_more_seldom(vehicle):
    _, history = ascend(vehicle, pushed=-0.4, resting=-0.03, seconds=600)
    rests = [len(list(steps)) for on, steps in itertools.groupby(history) if not on][:-1]
    assert len(rests) >= 3 and rests == sorted(set(rests)) and history.count(True) < 0.15 * len(history)


def test_without_a_depth_only_the_attitude_is_judged():
    blind = HEALTHY._replace(depth=math.inf)
    assert all(ascend("bluerov2-heavy", pushed=-0.3, resting=0.0, variances=blind)[1])
    assert 2 <= switches(ascend("bluerov2-heavy", 0.3, 0.0, yaw_rate=4, variances=blind)[1]) <= 14
