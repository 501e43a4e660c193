import numpy as np
import pytest

from auv_sim.protocol import load_protocol
from auv_sim.tasks.waypoint_task import WaypointTask


@pytest.mark.parametrize("senses", ["filtered", "compass", "raw"])
@pytest.mark.parametrize(("period", "ticks"), [(0.01, 1), (0.2, 2), (0.33, 3)])
def test_every_step_lasts_the_same_whole_number_of_odometry_periods(rexrov, senses, period, ticks):
    task = WaypointTask(rexrov, load_protocol("harsh"), 2, senses=senses, period=period)
    for _ in range(50):
        task.step(np.zeros((2, 6)))
    assert task.period == ticks / 10 and task.world.ticks.tolist() == [50 * ticks] * 2


@pytest.mark.parametrize("senses", ["filtered", "compass", "raw"])
def test_restarting_one_vehicle_does_not_disturb_another(rexrov, senses):
    restarted, untouched = (WaypointTask(rexrov, load_protocol("harsh"), 2, senses=senses) for _ in range(2))
    for _ in range(5):
        restarted.restart(np.array([True, False]))
        restarted.step(np.full((2, 6), 0.3))
        untouched.step(np.full((2, 6), 0.3))
    np.testing.assert_array_equal(restarted.observe()[1], untouched.observe()[1])
    assert restarted.world.ticks.tolist() == [2, 10]
