import math

import pytest

from auv_core.faults import Response
from auv_core.guidance.reference import Leg
from auv_core.guidance.selector import ReferenceSelector
from auv_core.guidance.supervisor_state import SupervisorState
from auv_core.vehicle import load_any_vehicle

ARMED = SupervisorState(armed=True, arming=7)
LEG = Leg((0.0, 0.0, -20.0), (50.0, 0.0, -20.0), 1.0)


def estimate(x, z=-20.0):
    return [x, 0.0, z, 0.0, 0.0, 0.0, 1.0, *[0.0] * 12]


def is_hold_at(leg, x):
    return leg.start == leg.end == (x, 0.0, -20.0)


@pytest.fixture
def selector(rexrov):
    selector = ReferenceSelector(rexrov)
    selector.supervisor = ARMED
    selector.on_mission_leg(10.0, 7, LEG)
    return selector


def test_it_follows_the_mission_until_that_is_a_second_old_and_then_holds_one_point(selector):
    assert selector.select(11.0, estimate(1.0)) == LEG
    assert is_hold_at(selector.select(11.1, estimate(2.0)), 2.0)
    assert is_hold_at(selector.select(15.0, estimate(3.0)), 2.0)
    selector.on_mission_leg(15.0, 7, LEG)
    assert selector.select(15.1, estimate(3.0)) == LEG
    assert is_hold_at(selector.select(20.0, estimate(4.0)), 4.0)


def test_a_leg_from_another_arming_is_not_followed(selector):
    selector.supervisor = ARMED._replace(arming=8)
    assert is_hold_at(selector.select(10.0, estimate(1.0)), 1.0)


@pytest.mark.parametrize(
    "change", [{"end": (math.nan, 0.0, 0.0)}, {"start": (1e9, 0.0, 0.0)}, {"speed": -1.0}, {"heading": math.inf}]
)
def test_a_nonsensical_leg_gives_a_hold(selector, change):
    selector.on_mission_leg(10.0, 7, LEG._replace(**change))
    assert is_hold_at(selector.select(10.0, estimate(1.0)), 1.0)


def test_disarmed_the_hold_drifts_with_the_vehicle(selector):
    selector.supervisor = SupervisorState()
    assert is_hold_at(selector.select(10.0, estimate(1.0)), 1.0)
    assert is_hold_at(selector.select(10.1, estimate(2.0)), 2.0)


def test_a_response_overrules_the_mission_and_surfacing_follows_the_vehicle_up(selector):
    selector.supervisor = ARMED._replace(response=Response.HOLD)
    assert is_hold_at(selector.select(10.0, estimate(1.0)), 1.0)
    selector.supervisor = ARMED._replace(response=Response.SURFACE)
    for x, z in ((1.0, -20.0), (9.0, -0.1)):
        leg = selector.select(10.0, estimate(x, z))
        assert leg.depth_only and leg.start == (x, 0.0, z) and leg.end[:2] == (x, 0.0) and leg.end[2] > z + 5


def test_a_missions_way_up_outlasts_its_server_and_navigation_but_not_a_hold_or_an_arming(selector):
    selector.on_mission_leg(10.0, 7, LEG._replace(depth_only=True))
    selector.supervisor = ARMED._replace(navigation_lost=True)
    assert selector.select(30.0, estimate(1.0)).end[2] > -15
    for state in (ARMED._replace(response=Response.HOLD), ARMED._replace(arming=8)):
        selector.supervisor = state
        assert is_hold_at(selector.select(30.0, estimate(1.0)), 1.0)


def test_a_vessel_that_is_told_to_surface_holds():
    selector = ReferenceSelector(load_any_vehicle("port-vessel"))
    selector.supervisor = ARMED._replace(response=Response.SURFACE)
    assert selector.select(10.0, estimate(1.0, z=0.0))[:2] == ((1.0, 0.0, 0.0),) * 2


def test_without_navigation_only_depth_is_held(selector):
    selector.supervisor = ARMED._replace(navigation_lost=True)
    leg = selector.select(10.0, estimate(1.0))
    assert leg.depth_only and is_hold_at(leg, 1.0)


def test_a_moving_leg_is_carried_on_to_the_odometrys_time_but_not_for_long(rexrov):
    selector = ReferenceSelector(rexrov)
    selector.supervisor = SupervisorState(armed=True, arming=7)
    estimate = [0.0, 0.0, -20.0, 0.0, 0.0, 0.0, 1.0, *[0.0] * 12]
    selector.on_mission_leg(10.0, 7, Leg.hold((1.0, 0.0, -20.0), 0.0, 1.0)._replace(velocity=(0.5, 0.0, 0.0)))
    assert selector.select(10.2, estimate).end == pytest.approx((1.1, 0.0, -20.0))
    assert selector.select(10.6, estimate).end == (0.0, 0.0, -20.0)
