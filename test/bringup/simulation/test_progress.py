from types import SimpleNamespace

import pytest

from auv_bringup.simulation.progress import StallDetector
from auv_core.guidance.route import Waypoint

ROUTE = [Waypoint((10, 0, -5)), Waypoint((20, 0, -5), dwell=100)]


def feedback(remaining=20.0, reached=0, paused=False):
    return SimpleNamespace(remaining=remaining, reached=reached, paused=paused)


@pytest.mark.parametrize(
    ("later_feedback", "stalled"),
    [(feedback(remaining=19.99), True), (feedback(remaining=19.0), False), (feedback(paused=True), False)],
)
def test_a_minute_without_progress_is_a_stall(bluerov, later_feedback, stalled):
    detector = StallDetector(bluerov, ROUTE)
    detector.update(feedback(), now=0)
    detector.update(later_feedback, now=50)
    assert not detector.stalled(now=59)
    assert detector.stalled(now=61) == stalled


def test_a_dwell_is_waited_for(bluerov):
    detector = StallDetector(bluerov, ROUTE)
    detector.update(feedback(reached=1), now=0)
    assert not detector.stalled(now=159) and detector.stalled(now=161)
