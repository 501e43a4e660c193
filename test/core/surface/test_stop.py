import numpy as np
import pytest

from auv_core.state import YAW_RATE
from auv_core.surface.stop import Stop
from auv_sim.port.world import SURGE
from support.ports import OPEN, VESSEL, port_world


@pytest.mark.parametrize("liveliness", [0.1, 1, 10])
def test_stop_brings_any_such_vessel_to_rest(liveliness):
    world, law = port_world(1, **OPEN, mass=175000 / liveliness, turn_rate=70 * liveliness), Stop(VESSEL)
    world.state[0, [0, 1, SURGE, YAW_RATE]] = 0, 0, 4.0, 0.1
    for _ in range(900):
        world.step(law.act(world.state, None, None, 0.2))
    assert np.abs(world.state[0, [SURGE, YAW_RATE]]).max() < 0.02
