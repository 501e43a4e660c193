"""When the supervisor lifts a vehicle by itself, and when it must not."""

import math

import numpy as np
import pytest

from auv_core import frames
from auv_core.faults import Fault
from support.files import HOVER, SMALL_AUV
from support.supervision import HEALTHY, Rig

BLUEROV = "bluerov2-heavy"  # heavy by its file
VEHICLES = pytest.mark.parametrize("vehicle", [BLUEROV, HOVER, SMALL_AUV, "rexrov2"])


def lose_odometry(rig, seconds):
    rig.silence(seconds)
    return rig.supervision.safety_output()


def lose_attitude(rig, seconds):
    return rig.run(seconds, variances=HEALTHY._replace(tilt=math.inf))


def lose_controllers(rig, seconds):
    return rig.run(seconds, pid=None, sac=None)


@pytest.mark.parametrize("lose", [lose_odometry, lose_attitude, lose_controllers])
def test_after_ten_seconds_of_zero_a_heavy_vehicle_is_lifted_gently_until_a_controller_can_fly(lose):
    rig = Rig(BLUEROV)
    rig.supervision.surface()
    assert not any(lose(rig, 9.5).thrust)
    wrench = rig.vehicle.allocation @ lose(rig, 1.5).thrust
    assert wrench == pytest.approx([0, 0, 0.98 + 0.03 * rig.vehicle.weight, 0, 0, 0], abs=0.01)
    assert rig.run(5).source == "pid" and not any(lose(rig, 1).thrust)


@pytest.mark.parametrize(
    ("vehicle", "parameters"),
    [("rexrov2", {}), (BLUEROV, {"on_navigation_timeout": "hold"}), (BLUEROV, {"on_navigation_timeout": "disarm"})],
)
def test_a_buoyant_vehicle_gets_none_and_nor_does_one_that_is_not_to_surface(vehicle, parameters):
    assert not any(lose_odometry(Rig(vehicle, **parameters), 60).thrust)


@pytest.mark.parametrize("stop", ["disarm", "latch_emergency_stop"])
def test_the_operator_stops_it_at_once(stop):
    rig = Rig(BLUEROV)
    assert any(lose_odometry(rig, 15).thrust)
    getattr(rig.supervision, stop)()
    assert not any(rig.supervision.safety_output().thrust)


def ascend(vehicle, opposite_climb, opposite_tips=False, seconds=300):
    """It sinks at rest, and faster under its controller. Returns the rig, and the heights under the opposite thrust."""
    rig = Rig(vehicle, controller="pid")
    rig.supervision.surface()
    z, roll, pushed_at = -20.0, 0.0, []
    for _ in range(10 * seconds):
        output = rig.tick()
        is_opposite = output.source != "pid" and (rig.vehicle.allocation @ output.thrust)[2] < 0
        climb = opposite_climb if is_opposite else -0.3 if output.source == "pid" else -0.1
        z = min(z + 0.1 * climb, -rig.vehicle.floating_depth)
        roll = roll + 0.05 if is_opposite and opposite_tips else 0.9 * roll
        rig.state = [0.0, 0.0, z, *frames.from_euler(roll, 0, 0), *[0.0] * 6]
        pushed_at += [z] * int(is_opposite)
    return rig, pushed_at


@VEHICLES
def test_the_opposite_thrust_is_kept_if_it_helps_also_when_the_odometry_then_stops(vehicle):
    rig, pushed_at = ascend(vehicle, opposite_climb=0.2)
    assert pushed_at[-1] == -rig.vehicle.floating_depth and np.diff(pushed_at).min() >= 0
    assert rig.codes[1:] == [Fault.SURFACING_FAILED]
    assert not any(lose_odometry(rig, 1).thrust)
    assert (rig.vehicle.allocation @ lose_odometry(rig, 10).thrust)[2] < 0


@VEHICLES
@pytest.mark.parametrize(("climb", "tips"), [(-0.2, False), (-0.1, False), (0.2, True)], ids=["down", "same", "tips"])
def test_the_opposite_thrust_is_tried_only_once_if_it_does_not_help(vehicle, climb, tips):
    rig, pushed_at = ascend(vehicle, climb, tips)
    assert 0 < 0.1 * len(pushed_at) < 4.2 * max(2.0, 3 * rig.vehicle.time_scale)
