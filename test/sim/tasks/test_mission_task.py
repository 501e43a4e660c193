import numpy as np
import pytest

from auv_core.guidance.reference import END_SPEED, HEADING, SPEED, ends_of, starts_of
from auv_sim import rng
from auv_sim.tasks.mission_task import draw_legs


def test_legs_are_a_mix_of_holds_stops_and_headings(rexrov):
    count = 8000
    legs = draw_legs(rexrov, rng.episode_keys(0, np.arange(count)), np.zeros((count, 3)), np.zeros(count))
    is_hold = (starts_of(legs) == ends_of(legs)).all(axis=1)
    holds, moves = legs[is_hold], legs[~is_hold]
    assert is_hold.mean() == pytest.approx(0.25, abs=0.02)
    assert np.isfinite(holds[:, HEADING]).all() and not holds[:, END_SPEED].any()
    assert np.isfinite(moves[:, HEADING]).mean() == pytest.approx(0.3, abs=0.02)
    assert (moves[:, END_SPEED] == 0).mean() == pytest.approx(0.3, abs=0.02)
    assert (moves[:, SPEED] > rexrov.speed_scale).mean() == pytest.approx(0.3, abs=0.02)
