import numpy as np
import pytest

from auv_sim.port.world import SURGE
from auv_sim.scenes.factory import make_scene
from auv_sim.scenes.settings import SceneSettings
from support.ports import VESSEL


def test_it_offers_a_scan_with_no_echo_as_infinity_and_its_goal_as_a_diagnostic():
    scene = make_scene(VESSEL, SceneSettings())
    scan = scene.range_scan()
    assert scan.max_range == 150 and np.isinf(scan.ranges).any()
    np.testing.assert_array_equal(np.minimum(scan.ranges, 150), scene.world.ranges[0])
    assert scene.diagnostics()["goal"] == pytest.approx(scene.world.goal[0], abs=0.05)


def test_a_collision_stops_the_vessel_for_good():
    scene = make_scene(VESSEL, SceneSettings())
    for _ in range(500):
        scene.step(np.array([[70000.0, 0.0]]))
    assert scene.problem and scene.measured[0, SURGE] == 0


def test_a_parameter_of_zero_gives_the_vessel_its_own_figure_back():
    scene = make_scene(VESSEL, SceneSettings())
    scene.prepare(SceneSettings(vessel_mass=9000.0), {"vessel_mass"})()
    assert scene.world.hull[0].tolist() == [9000, 70, 0]
    scene.prepare(SceneSettings(), {"vessel_mass"})()
    assert scene.world.hull[0].tolist() == [175000, 70, 0]
