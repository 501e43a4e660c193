"""The detector watches a PID that is never told its verdict, so a dead thruster stays in use."""

import numpy as np
import pytest

from auv_core.control.loop import ControlLoop
from auv_core.guidance.reference import Leg
from auv_core.safety.thruster_fault_detector import ThrusterFaultDetector
from auv_pid_baseline.pid import Pid
from support.closed_loop import world_of

# It runs ahead, sideways and down at once, so that every thruster has work to do.
LEG = Leg((0.0, 0.0, -20.0), (400.0, 300.0, -220.0), speed=0.8, heading=0.0)


class WatchedFlight:
    def __init__(self, vehicle, count, **conditions):
        self.world = world_of(vehicle, count, **conditions)
        self.detector = ThrusterFaultDetector(vehicle, count)
        self._loop = ControlLoop(vehicle, Pid(vehicle, count), count)

    def fly(self, seconds):
        """Returns the thrusters that were declared dead at any time."""
        accused = np.zeros_like(self.detector.dead)
        references = LEG.row().repeat(len(accused), 0)
        for _ in range(round(seconds / self.world.dt)):
            thrust = self._loop.thrust
            measured = self.world.step(thrust)
            self.detector.update(measured, thrust, self.world.dt)
            accused |= self.detector.dead
            self._loop.observe(measured, thrust, self.world.dt)
            self._loop.act(references, thrust)
        return accused


@pytest.fixture
def damaged(rexrov):
    """A flight in still water, in which vehicle i has thruster i dead."""
    flight = WatchedFlight(rexrov, rexrov.thrusters, current_speed=0.0)
    flight.world.actuators.health[:] = 1 - np.eye(rexrov.thrusters)
    return flight


def test_each_dead_thruster_is_found_and_no_other(rexrov, damaged):
    np.testing.assert_array_equal(damaged.fly(60), np.eye(rexrov.thrusters))


@pytest.mark.parametrize("current_speed", [0.0, 0.5])
def test_a_healthy_vehicle_is_not_accused(rexrov, current_speed):
    flight = WatchedFlight(rexrov, 8, current_speed=current_speed, current_azimuth=(-3.14, 3.14))
    assert not flight.fly(60).any()


def test_a_thruster_that_works_again_is_cleared(damaged):
    damaged.fly(60)
    assert damaged.detector.dead.any()
    damaged.world.actuators.health[:] = 1.0
    damaged.fly(60)
    assert not damaged.detector.dead.any()


def test_reset_clears_the_verdict_and_the_evidence(damaged):
    damaged.fly(60)
    assert damaged.detector.dead.any()
    damaged.detector.reset()
    assert not damaged.detector.dead.any()
    damaged.world.actuators.health[:] = 1.0
    assert not damaged.fly(20).any()
