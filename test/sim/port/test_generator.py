import math

import numpy as np
import shapely

from auv_sim.port.layout import HALF_LENGTH, OBSTACLES, QUAYS, SHIPS
from support.ports import VESSEL, polygons, port_world


def test_every_port_is_furnished_and_has_a_way_to_its_goal_that_is_often_not_straight():
    world, blocked = port_world(60), 0
    used = world.boxes[:, :, HALF_LENGTH] > 0
    assert used[:, QUAYS:OBSTACLES].sum(1).min() >= 3 and used[:, OBSTACLES:SHIPS].sum(1).mean() > 4
    assert used[:, SHIPS:].sum(1).mean() > 2.5
    for boxes, start, goal in zip(world.boxes, world.state[:, :2], world.goal, strict=True):
        solid = shapely.union_all(polygons(boxes[:SHIPS])).buffer(2 * VESSEL.radius)
        waters = shapely.get_parts(shapely.box(-300, -300, 300, 300) - solid)
        assert shapely.contains(waters, shapely.MultiPoint([start, goal])).any() and math.dist(start, goal) > 150
        blocked += solid.intersects(shapely.LineString([start, goal]))
    assert blocked > 30


def test_ships_move_and_keep_off_what_is_fixed():
    world = port_world(8, duration=7200)
    before = world.boxes.copy()
    for _ in range(20):
        world.step(np.zeros((8, 2)), 50, world.all_rows)
        for boxes in world.boxes:
            assert not shapely.intersects_xy(
                shapely.union_all(polygons(boxes[:SHIPS])), boxes[SHIPS:][boxes[SHIPS:, HALF_LENGTH] > 0, :2]
            ).any()
    assert (world.boxes[:, :SHIPS] == before[:, :SHIPS]).all() and (world.boxes[:, SHIPS] != before[:, SHIPS]).any()
