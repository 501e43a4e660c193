from types import SimpleNamespace

import numpy as np
import pytest

from auv_bringup.simulation.judge import Judge
from auv_core.guidance.reference import Leg
from auv_core.guidance.route import Waypoint
from auv_core.state import STATE_SIZE


def judged(vehicle, waypoints, track, leg=None):
    """The judge after a flight from the origin through the points of `track`, one each second."""
    actuators = SimpleNamespace(power=[0.5], rotor_command=np.zeros((1, vehicle.thrusters)))
    world = SimpleNamespace(dt=1.0, state=np.zeros((1, STATE_SIZE)), actuators=actuators)
    world.state[0, 6] = 1.0
    mission_node = SimpleNamespace(leg=leg, settings=SimpleNamespace(waypoint_radius=0.0))
    judge = Judge(vehicle, [Waypoint(position, radius=0.5) for position in waypoints], world, mission_node)
    for position in track:
        world.state[0, :3] = position
        judge.step()
    return judge


def test_a_waypoint_that_is_passed_between_two_steps_is_reached(rexrov):
    assert judged(rexrov, [(3, 0.4, 0), (6, 0, 0)], [(10, 0, 0)]).reached == 2


def test_no_waypoint_counts_after_one_that_was_missed(rexrov):
    assert judged(rexrov, [(3, 0.6, 0), (6, 0, 0)], [(10, 0, 0)]).reached == 0


def test_deviation_and_energy_are_taken_over_time(rexrov):
    judge = judged(rexrov, [(10, 0, 0)], [(2, 1, 0), (4, 0, -3)], Leg((0, 0, 0), (10, 0, 0)))
    assert (judge.duration, judge.energy, judge.watt_hours) == (2, 1, 0)
    assert judge.mean_deviation == pytest.approx(2)
    assert (judge.max_deviation, judge.depth, judge.max_tilt) == (3, 3, 0)


def test_a_waypoint_at_the_surface_is_reached_by_passing_under_it_and_coming_up_anywhere(bluerov):
    dive, under, drifted = (0, 0, -4), (5, 0, -4), (30, 9, -0.2)
    assert judged(bluerov, [(5, 0, 0)], [dive, under, drifted]).reached == 1
    assert judged(bluerov, [(5, 0, 0)], [dive, under, (5, 0, -0.5)]).reached == 0
    assert judged(bluerov, [(5, 0, 0)], [dive, drifted]).reached == 0


def test_the_way_up_is_no_deviation(bluerov):
    way_up = Leg((0, 0, -4), (0, 0, 0), depth_only=True)
    assert judged(bluerov, [(0, 0, 0)], [(9, 0, -2)], way_up).max_deviation == 0
