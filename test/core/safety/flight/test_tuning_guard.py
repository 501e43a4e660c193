import pytest

from auv_core.faults import Fault, FaultReport
from auv_core.safety.flight.tuning_guard import TuningGuard

DEFAULTS = {"kp": 1.0, "kd": 2.0}
ROCKING = FaultReport(Fault.OSCILLATION, "")


@pytest.fixture
def guard(bluerov):
    return TuningGuard(bluerov, DEFAULTS)


def fly(guard, seconds, **changes):
    guard.on_tuning(DEFAULTS | changes)
    assert not any(guard.update(None, 1.0) for _ in range(seconds))


def test_the_defaults_are_good_to_begin_with_and_only_what_differs_is_put_back(guard):
    assert not guard.update(ROCKING, 0.1)
    fly(guard, 30, kp=9.0)
    assert not guard.update(FaultReport(Fault.NO_PROGRESS, ""), 0.1)
    fly(guard, 30, kp=9.0)
    assert guard.update(ROCKING, 0.1) == {"kp": 1.0}


def test_values_are_good_after_a_probation_of_their_own(guard):
    fly(guard, 45, kp=3.0)
    assert not guard.update(ROCKING, 0.1)
    fly(guard, 30, kp=4.0)
    fly(guard, 30, kp=5.0, kd=7.0)
    assert guard.update(ROCKING, 0.1) == {"kp": 3.0, "kd": 2.0}


@pytest.mark.parametrize(("wobbled_before", "restored"), [(False, {"kp": 1.0}), (True, {})])
def test_a_wobble_counts_only_against_a_tuning_that_brought_it(guard, wobbled_before, restored):
    assert not guard.update(None, 0.1, wobble=ROCKING if wobbled_before else None)
    guard.on_tuning(DEFAULTS | {"kp": 9.0})
    assert guard.update(None, 0.1, wobble=ROCKING) == restored
