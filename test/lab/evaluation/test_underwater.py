import numpy as np
import pytest

from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.trials import evaluate, run_episodes
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_sim import rng
from auv_sim.protocol import load_protocol


class Constant:
    period = 0.0
    filtered = True

    def __init__(self, thrust):
        self._thrust = thrust

    def act(self, state, reference, applied, dt):
        return np.tile(self._thrust, (len(state), 1))


def test_metrics_match_hand_calculation(rexrov):
    """At a quarter of full thrust on one thruster, for 3 s, with no noise."""
    trial = UnderwaterTrial(rexrov, load_protocol("paper").changed(duration=3, action_noise=0, goal_y=20), 5)
    metrics = evaluate(lambda _: Constant([385.0, 0, 0, 0, 0, 0]), trial)
    assert (metrics["timeout_rate"], metrics["mean_steps"], metrics["success_mean_steps"]) == (1, 30, None)
    assert (metrics["mean_u_norm"], metrics["mean_u_sum"]) == pytest.approx((120.427, 3612.8), rel=1e-4)
    assert metrics["mean_energy"] == pytest.approx(3 * 0.25**1.5)
    surfacing = evaluate(
        lambda _: Constant([0, 900.0, 500, -500, 0, 0]),
        UnderwaterTrial(rexrov, trial.protocol.changed(duration=100), 5),
    )
    assert surfacing["collision_rate"] == 1


def test_an_episode_is_the_same_alone_as_in_a_batch(rexrov):
    alone, among = (
        run_episodes(find_controller("pid", rexrov), UnderwaterTrial(rexrov, load_protocol("harsh"), n)) for n in (1, 9)
    )
    assert all(alone[name][0] == pytest.approx(among[name][0], rel=1e-6) for name in alone)


def test_every_law_meets_the_same_odometry_whatever_its_period_or_filter(rexrov):
    class Idle:
        estimator_kind = None

        def __init__(self, period, filtered):
            self.period, self.filtered, self.seen = period, filtered, []

        def reset(self):
            pass

        def act(self, state, reference, applied, dt):
            self.seen.append(state.copy())
            return np.zeros((len(state), 6))

    trial = UnderwaterTrial(rexrov, load_protocol("paper").changed(duration=3), 2)
    laws = [Idle(0.0, True), Idle(0.0, False), Idle(0.05, False)]
    for law in laws:
        trial.run(law, rng.episode_keys(0, np.arange(2)))
        np.testing.assert_array_equal(law.seen, laws[0].seen)
    assert len(laws[0].seen) == 30
