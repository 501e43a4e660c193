import math

import numpy as np
import pytest

from auv_core.errors import InputError
from auv_sim import rewards
from auv_sim.protocol import load_protocol
from auv_sim.tasks import episodes
from auv_sim.tasks.waypoint_task import WaypointTask
from support.files import write


def step_with(vehicle, action=0.0, **scores):
    """A step of one vehicle, whose scores are zero but for those that are named."""
    row = np.zeros((1, episodes.SCORE_SIZE))
    for name, value in scores.items():
        row[0, getattr(episodes, name.upper())] = value
    idle = np.zeros((1, vehicle.thrusters))
    return rewards.Step(vehicle, np.zeros((1, 13)), row, idle + action, idle)


def test_a_cost_of_ones_own_plugs_in(rexrov, tmp_path, monkeypatch):
    write(tmp_path, "my_costs.py", "def depth(step):\n    return -step.state[:, 2]\n")
    monkeypatch.syspath_prepend(tmp_path)
    tasks = [WaypointTask(rexrov, load_protocol("paper"), 3, rewards=extra) for extra in ({}, {"my_costs:depth": 0.5})]
    plain, deep = (task.step(np.zeros((3, 6))).reward for task in tasks)
    np.testing.assert_allclose(plain - deep, 10, atol=0.01)
    with pytest.raises(InputError, match="reward 'speeed'"):
        WaypointTask(rexrov, load_protocol("paper"), 3, rewards={"speeed": 1})


def test_a_perfect_hold_costs_nothing(rexrov):
    assert {name: cost(step_with(rexrov))[0] for name, cost in rewards.COSTS.items()} == dict.fromkeys(rewards.COSTS, 0)


def test_tilt_is_free_up_to_17_degrees_and_steep_past_24(rexrov):
    free, gentle, steep = (rewards.tilt(step_with(rexrov, tilt=math.radians(angle)))[0] for angle in (17, 24, 31))
    assert free == 0 and 0 < 5 * gentle < steep


def test_energy_goes_with_thrust_to_the_power_of_one_and_a_half_and_counts_less_flat_out(rexrov):
    assert rewards.energy(step_with(rexrov, action=-0.25)) == pytest.approx(0.125)
    assert rewards.energy(step_with(rexrov, action=-0.25, desired_speed=rexrov.speed_scale)) == pytest.approx(0.0625)
