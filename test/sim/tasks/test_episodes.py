import math

import numpy as np

from auv_sim import rng
from auv_sim.protocol import load_protocol
from auv_sim.tasks import episodes
from auv_sim.tasks.episodes import Ending


def test_paper_goals_are_the_integers_of_the_coded_box():
    goals = episodes.draw_goals(load_protocol("paper"), rng.episode_keys(0, np.arange(20_000)))
    assert set(goals[:, 0]) == set(range(-20, 21)) and set(goals[:, 2]) == set(range(-40, -9))
    assert set(goals[:, 1]) == set(range(-20, 21)) - set(range(-4, 5))


def test_a_collision_overrides_a_success_and_a_success_overrides_a_timeout():
    state, scores = np.zeros((5, 13)), np.zeros((5, episodes.SCORE_SIZE))
    state[:, 2] = -20, -20, -20, -61, math.nan
    scores[:, episodes.DISTANCE] = 9, 9, 1, 1, 1
    ending = episodes.endings(load_protocol("paper"), state, scores, np.array([99, 100, 100, 100, 1.0]))
    assert ending.tolist() == [Ending.RUNNING, Ending.TIMEOUT, Ending.SUCCESS, Ending.COLLISION, Ending.COLLISION]
