import math

import numpy as np

from auv_core.control.loop import ControlLoop
from auv_sim.closed_loop import ClosedLoop
from auv_sim.physics.plant import level_states


class Scripted:
    """Gives the next of its answers, on every thruster, at each decision."""

    filtered = False

    def __init__(self, answers, period=0.0):
        self.period = period
        self._answers = iter(answers)

    def act(self, state, reference, applied, dt):
        return np.full(applied.shape, next(self._answers))


REFERENCE = np.zeros((2, 10))


def closed_loop(vehicle, law, sent, loses_odometry=(False, False)):
    """Two vehicles that stay still. What their first thrusters are given is appended to `sent`."""

    def advance(thrust):
        sent.append(thrust[:, 0].tolist())
        measured = level_states(2)
        measured[np.array(loses_odometry), 0] = math.nan
        return measured

    loop = ClosedLoop(ControlLoop(vehicle, law, 2, protected=False), advance, 0.1)
    loop.restart(np.ones(2, dtype=bool), level_states(2))
    return loop


def test_a_vehicle_whose_odometry_is_lost_keeps_its_last_thrust(rexrov):
    sent = []
    loop = closed_loop(rexrov, Scripted([10.0, 20.0, 30.0]), sent, loses_odometry=(False, True))
    for _ in range(3):
        loop.step(REFERENCE)
    assert sent == [[10, 10], [20, 10], [30, 10]]


def test_an_answer_that_is_not_finite_gives_no_thrust(rexrov):
    sent = []
    loop = closed_loop(rexrov, Scripted([10.0, math.nan, math.inf]), sent)
    for _ in range(3):
        loop.step(REFERENCE)
    assert sent == [[10, 10], [0, 0], [0, 0]]


def test_it_steps_from_one_decision_to_the_next(rexrov):
    sent = []
    loop = closed_loop(rexrov, Scripted([10.0, 20.0], period=0.3), sent)
    loop.step_to_next_decision(REFERENCE)
    loop.step_to_next_decision(REFERENCE)
    assert sent == [[10, 10]] * 3 + [[20, 20]] * 3
