import numpy as np

from auv_lab.training.learning_curve import LearningCurve
from auv_sim.tasks.episodes import Ending


def test_a_point_is_a_block_of_whole_episodes_and_the_rest_wait_for_the_next():
    curve = LearningCurve(vehicles=2, episodes_per_point=2)
    curve.add(np.array([1.0, 10.0]), np.array([Ending.SUCCESS, Ending.RUNNING]))
    assert curve.points == []
    curve.add(np.array([2.0, 20.0]), np.array([Ending.COLLISION, Ending.SUCCESS]))
    assert curve.points == [{"episodes": 2, "steps": 4, "success": 0.5, "return": 1.5}]
    curve.add(np.array([4.0, 0.0]), np.array([Ending.SUCCESS, Ending.RUNNING]))
    assert curve.points[1:] == [{"episodes": 4, "steps": 6, "success": 1.0, "return": 17.0}]
