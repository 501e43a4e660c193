import math

import numpy as np
import pytest
import shapely

from auv_core.state import YAW_RATE
from auv_sim.port.world import CLEARANCE, SURGE, YAW
from auv_sim.tasks.episodes import Ending
from support.ports import OPEN, polygons, port_world


@pytest.mark.parametrize(("mass", "turn_rate"), [(175000, 70), (350000, 7)])
def test_the_vessel_moves_by_the_papers_equations(mass, turn_rate):
    world, commands = (
        port_world(1, **OPEN, mass=mass, turn_rate=turn_rate),
        np.random.default_rng(0).uniform(-1, 1, (50, 2)),
    )
    world.state[0, :2] = x, y = 0.0, 0.0
    heading, speed, yaw_rate = math.pi / 2 - world.progress[0, YAW], 0.0, 0.0  # theirs is clockwise from north
    for thrust, rudder in commands * [70000, 1]:
        world.step(np.array([[thrust, rudder]]))
        speed, yaw_rate = speed + thrust / mass * 0.2, yaw_rate - rudder * turn_rate * 1e-3 * 0.2
        x, y, heading = (
            x + math.sin(heading) * speed * 0.2,
            y + math.cos(heading) * speed * 0.2,
            heading + yaw_rate * 0.2,
        )
    assert world.state[0, [0, 1, SURGE, YAW_RATE]] == pytest.approx([x, y, speed, -yaw_rate])


def test_drag_gives_its_terminal_speed():
    world = port_world(1, **OPEN, drag=70000 / 4)
    world.state[0, :2] = 0.0
    world.step(np.array([[70000.0, 0.0]]), 300)
    assert world.state[0, SURGE] == pytest.approx(2.0, rel=1e-3)


def test_ranges_and_clearance_agree_with_shapely_as_the_traffic_moves():
    world = port_world(12)
    world.step(np.tile([3000.0, 0.02], (12, 1)), 60)
    for boxes, state, progress, ranges in zip(world.boxes, world.state, world.progress, world.ranges, strict=True):
        solid, here = shapely.union_all(polygons(boxes)), shapely.Point(state[:2])
        angles = progress[YAW] + np.arange(45) * 2 * math.pi / 45
        rays = [shapely.LineString([state[:2], state[:2] + 150 * np.array([math.cos(a), math.sin(a)])]) for a in angles]
        assert ranges == pytest.approx(
            np.nan_to_num(shapely.distance(here, shapely.intersection(rays, solid)), nan=150)
        )
        assert progress[CLEARANCE] == pytest.approx(here.distance(solid) - 5)


@pytest.mark.parametrize("mass", [175000, 1])
def test_full_ahead_ends_in_a_collision_however_fast(mass):
    world = port_world(50, mass=mass, goal_radius=0.01)
    world.step(np.tile([70000.0, 0.0], (50, 1)), 1000)
    assert (world.ending == Ending.COLLISION).all()
