import math

import pytest

from auv_core.guidance.route import Route, RouteSettings, Waypoint

SETTINGS = RouteSettings(cruise_speed=0.8, max_speed=1.5, radius=0.5)
START = (0.0, 0.0, -20.0)


def route_of(vehicle, *waypoints):
    return Route(vehicle, waypoints, START)


def at(x, y=0.0):
    return (x, y, -20.0)


def test_a_waypoint_is_reached_well_inside_its_radius_and_the_next_leg_starts_at_it(rexrov):
    route = route_of(rexrov, Waypoint(at(10)), Waypoint(at(10, 5)))
    route.advance(at(9.65), 0.0, 0.1, SETTINGS)
    assert route.reached == 0 and route.remaining_length(at(9.65)) == pytest.approx(5.35)
    route.advance(at(9.75), 0.0, 0.1, SETTINGS)
    assert route.reached == 1 and route.leg(SETTINGS)[:2] == (at(10), at(10, 5))


@pytest.mark.parametrize(("offset", "reached"), [(0.35, 1), (0.4, 0)])
def test_a_near_pass_counts_once_the_vehicle_moves_away(rexrov, offset, reached):
    route = route_of(rexrov, Waypoint(at(10)), Waypoint(at(20)))
    for x in (9.8, 10.0, 10.2):
        route.advance(at(x, offset), 0.0, 0.1, SETTINGS)
    assert route.reached == reached


def test_a_dwell_holds_the_heading_of_arrival_and_goes_on_though_the_vehicle_drifts(rexrov):
    route = route_of(rexrov, Waypoint(at(10), dwell=2.0))
    route.advance(at(10), 1.2, 0.1, SETTINGS)
    route.advance(at(12), -2.0, 1.5, SETTINGS)
    leg = route.leg(SETTINGS)
    assert not route.finished and (leg.start, leg.end, leg.heading) == (at(10), at(10), 1.2)
    route.advance(at(12), -2.0, 0.5, SETTINGS)
    assert route.finished and route.remaining_length(at(12)) == 0


def test_repeated_waypoints_are_reached_in_one_step(rexrov):
    route = route_of(rexrov, *[Waypoint(at(1))] * 3, Waypoint(at(9)))
    route.advance(at(1), 0.0, 0.1, SETTINGS)
    assert route.reached == 3


def test_a_leg_has_its_waypoints_speed_or_the_cruise_speed_under_the_limit(rexrov):
    speeds = [route_of(rexrov, Waypoint(at(10), speed)).leg(SETTINGS).speed for speed in (0.0, 0.3, 9.0)]
    assert speeds == [0.8, 0.3, 1.5]


def test_a_sharper_corner_is_slower_and_the_last_waypoint_is_a_stop(rexrov):
    def end_speed(*following, dwell=0.0):
        return route_of(rexrov, Waypoint(at(50), 1.5, dwell=dwell), *following).leg(SETTINGS).end_speed

    straight, square, reversal = (end_speed(Waypoint(point, 1.5)) for point in (at(100), at(50, 50), at(0)))
    assert (straight, square, reversal) == pytest.approx((1.0, 0.3, 0.2))
    assert end_speed() == end_speed(Waypoint(at(100)), dwell=1.0) == 0
    assert end_speed(Waypoint(at(50.1), 1.5)) == pytest.approx(math.sqrt(0.2 * 2.0 / 1.3 * 0.1))
