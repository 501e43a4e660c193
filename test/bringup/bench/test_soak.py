import json
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from auv_bringup.bench.soak.truth_audit import TruthAudit
from auv_core import frames
from auv_core.guidance.reference import Leg
from support.files import HOVER, auv, auv_json, edited_vehicle


def only(*faults):
    return ["--hours", 0, "--faults", len(faults), *(word for fault in faults for word in ("--only", fault))]


@pytest.mark.slow
def test_a_short_soak_finds_nothing():
    faults = ["odometry corrupt", "emergency stop", "sac stops", "dvl lost", "abort in a strong current"]
    result = auv_json("bench", "soak", *only(*faults))
    assert result["commands"] > 3000 and result["faults"] == dict.fromkeys(faults, 1)
    assert result["up_at_end"] and not result["unsafe"] and not result["false_fallbacks"]


@pytest.mark.slow
@pytest.mark.parametrize("vehicle", ["bluerov2-heavy", HOVER], ids=["bluerov2-heavy", "hover"])
def test_a_small_vehicle_comes_through_the_faults_of_navigation(vehicle):
    faults = ["slow stamps", "unknown covariance", "repeated outages", "dvl lost", "depth lost", "attitude lost"]
    result = auv_json("bench", "soak", "--vehicle", vehicle, *only(*faults))
    assert result["up_at_end"] and not result["findings"] and len(result["faults"]) == len(faults)


@pytest.mark.slow
def test_a_vehicle_that_sinks_past_its_rating_fails_the_soak(tmp_path):
    heavy = edited_vehicle(tmp_path, "rexrov2", mass=2200, max_depth=12)  # too heavy to rise while level
    done = auv("bench", "soak", "--vehicle", heavy, *only("disarm"), "--json")
    assert done.returncode == 1 and "too deep" in json.loads(done.stdout)["unsafe"]


class Audited:
    """One step each second, in a current of 1 m/s, on a leg along x."""

    def __init__(self, vehicle):
        self.world = SimpleNamespace(dt=1.0, state=np.zeros((1, 13)), current=np.array([[0.0, 1.0, 0.0]]))
        mission = SimpleNamespace(leg=Leg((0, 0, -5), (9, 0, -5)), status=SimpleNamespace(navigation_lost=False))
        nodes = {"simulator": SimpleNamespace(world=self.world), "mission": mission}
        self.violations = Counter()
        self.audit = TruthAudit(nodes, vehicle, SimpleNamespace(deepest=10.0, is_in_command=True), self.violations)

    def stay(self, seconds, y=0.0, depth=5.0, roll=0.0):
        self.world.state[0, :7] = [0, y, -depth, *frames.from_euler(np.radians(roll), 0, 2)]
        for _ in range(seconds):
            self.audit.step()
        return dict(self.violations)


def test_an_upset_is_allowed_only_for_as_long_as_the_fault_says(bluerov):
    flight = Audited(bluerov)
    assert flight.stay(5, roll=59) == {}
    flight.audit.begin_fault()
    flight.audit.allow(upset=15)
    assert flight.stay(15, roll=170) == {} and flight.stay(1, roll=170) == {"not upright": 1}
    flight.audit.end_fault()
    assert flight.stay(1, roll=61) == {"not upright": 2} and flight.audit.max_tilt == pytest.approx(61)


def test_drifting_with_the_current_in_a_fault_is_within_bounds_and_running_away_is_not(bluerov):
    flight = Audited(bluerov)
    flight.audit.begin_fault()
    assert flight.stay(20) == flight.stay(1, y=25) == {} and flight.stay(1, y=40) == {"ran away": 1}
    flight.audit.end_fault()
    assert flight.stay(1, y=1) == {"ran away": 1} and flight.stay(1, y=8) == {"ran away": 2}
    assert flight.stay(1, depth=16) == {"ran away": 2, "too deep": 1}
