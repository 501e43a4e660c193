import cmath

import pytest

from auv_core.safety.thrusters.hypotheses import weigh


@pytest.mark.parametrize(
    ("gain", "answer"),
    [(1.0, "works"), (0.5, "works"), (cmath.rect(2.5, -0.8), "works"), (0.03j, "no_response"), (-0.9, "reversed")],
)
def test_a_precise_gain_has_one_clear_answer(gain, answer):
    odds = weigh(gain, 0.03)._asdict()
    assert odds.pop(answer) > 5 and max(odds.values()) < -5


@pytest.mark.parametrize("gain", [0.0, 1.0, -1.0])
def test_a_gain_with_a_large_error_settles_nothing(gain):
    assert max(weigh(gain, 1.5)) < 1
