import numpy as np
import pytest

from auv_core.estimation.agility import Agility
from auv_core.vehicle.loading import load_vehicle

VEHICLE = load_vehicle("bluerov2-heavy")


def factors_after(agility, velocity, seconds):
    for _ in range(round(seconds / 0.05)):
        agility.add_innovation(np.tile(velocity, (3, 1)), 0.05)
    return agility.noise_factor[:, 0]


def test_a_surprise_quickens_the_filter_for_a_while_and_most_under_a_load_with_little_delay():
    agility = Agility(VEHICLE, 3)
    heavy = 0.5 * VEHICLE.authority[0]
    agility.add_load(np.array([[0.0, 0, 0], [heavy, 0, 0], [heavy, 0, 0]]), np.array([0.05, 0.05, 0.4]), 0.1)
    quiet = factors_after(agility, (0.01, 0, 0), 1)
    assert (quiet < 0.5).all()
    unloaded, loaded, delayed = factors_after(agility, (0.3, 0, 0), 0.3)
    assert unloaded == delayed == 1 and loaded > 4
    assert factors_after(agility, (0, 0, 0), 8) == pytest.approx(quiet, abs=0.01)
