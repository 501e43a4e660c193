import math

import numpy as np
import pytest

from auv_sim.protocol import Protocol
from auv_sim.tasks.episodes import Ending
from auv_sim.tasks.sola_task import SolaTask
from support.closed_loop import CALM


def test_the_papers_reward_and_only_a_collision_is_terminal(rexrov):
    task = SolaTask(rexrov, Protocol(**CALM), 4, senses="raw", period=0.1)
    task.world.state[:, 3:10] = 0, 0, 0, 1, 1, 0, 0
    task.reference[:, 3:6] = [(20, 0, -20), (-20, 0, -20), (3, 0, -20), (20, 0, -20)]
    task.world.state[3, 2] = -61
    reward, ending = task.step(np.full((4, 6), 1e-3))
    assert reward == pytest.approx([40 * math.exp(-19.9 / 20), -10, 500, -550], rel=1e-3)
    assert ending.tolist() == [0, 0, Ending.SUCCESS, Ending.COLLISION] and task.terminal == (Ending.COLLISION,)
    task.step(np.full((4, 6), 0.5))
    assert task.world.actuators.rotor_command == pytest.approx(np.full((4, 6), 120), rel=0.01)
