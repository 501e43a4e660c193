import numpy as np
import pytest

from auv_core.surface import observations
from auv_sim.port.protocol import PortProtocol
from auv_sim.port.task import PortTask
from support.ports import OPEN, VESSEL, port_world


def test_training_never_draws_an_evaluations_port():
    assert not set(PortTask(VESSEL, PortProtocol(), 200, seed=0).world.goal[:, 0]) & set(port_world(200).goal[:, 0])


def test_the_response_feature_finds_the_vessel():
    task = PortTask(
        VESSEL, PortProtocol(**OPEN, mass=700000, turn_rate=210), 1, features=[*observations.FEATURES, "response"]
    )
    for action in np.random.default_rng(0).uniform(-1, 1, (5, 1, 2)):
        task.step(action)
    assert np.exp(task.observe()[0, -2:]) == pytest.approx([0.25, 3.0], rel=0.01)
