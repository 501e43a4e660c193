import numpy as np
import pytest

from auv_core.errors import InputError
from auv_sim.scenes.factory import make_scene
from auv_sim.scenes.settings import SceneSettings


def test_live_parameters_reach_the_world_only_once_they_are_applied(rexrov):
    scene = make_scene(rexrov, SceneSettings())
    changes = {"current": [0.0, 0.5, 0.0], "delay": 0.3, "thruster_health": [0.0, 1, 1, 1, 1, 1]}
    apply = scene.prepare(SceneSettings(**changes), set(changes))
    assert scene.world.actuators.delay[0] == 0
    apply()
    scene.step(np.zeros((1, 6)))
    assert scene.world.current[0] == pytest.approx([0, 0.5, 0])
    assert (scene.world.actuators.delay[0], scene.world.actuators.health[0, 0]) == (0.3, 0)
    assert scene.range_scan() is None and scene.diagnostics() == {}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"turn_rate": 7.0}, "turn_rate: is for a vessel"),
        ({"thruster_health": [3.0] * 6}, "6 numbers from -2 to 2"),
        ({"current": [5.0, 0.0, 0.0]}, "at most 4 m/s"),
    ],
)
def test_a_parameter_that_does_not_suit_the_vehicle_is_refused(rexrov, changes, cause):
    with pytest.raises(InputError, match=cause):
        make_scene(rexrov, SceneSettings()).prepare(SceneSettings(**changes), set(changes))
