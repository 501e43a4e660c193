"""The paper's own SAC, and our policies that see as little."""

import math

import numpy as np
import pytest
import torch

from auv_core import frames
from auv_core.guidance.reference import Leg
from auv_core.observations.builder import Features
from auv_lab.algorithms.learner import Problem, Transition
from auv_lab.algorithms.value_sac import ValueSac
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import Trial
from auv_lab.recipe import load_recipe
from auv_lab.training.trainer import Trainer
from auv_sac_controller.controller import PolicyLaw
from auv_sim.protocol import Protocol, load_protocol
from auv_sim.tasks.episodes import Ending
from auv_sim.tasks.sola_task import SolaTask
from support.closed_loop import CALM

LEG = Leg((0.0, 0.0, -20.0), (4.0, 14.0, -30.0), 1.0).row()


def state(position=(1.0, 10.0, -18.0), angles=(0.0, 0.0, math.pi / 2), twist=(1, 0, 0, 0, 0, 0.2)):
    return np.array([[*position, *frames.from_euler(*angles), *twist, *[0.0] * 6]])


def test_the_four_state_vectors_are_the_papers(rexrov):
    thrust = np.array([[1540, -1540, 0, 385, 0, 0.0]])
    found = {
        n: Features(rexrov, 1, load_recipe(f"sola-{n}").features)(state(), LEG, thrust)[0] for n in (23, 16, 10, 4)
    }
    four, action = [math.atan2(4, 3) - math.pi / 2, 3, 4, -12], [1, 0, 0.5, 0.75, 0.5, 0.5]
    twist = [0, 1, 0, 0, 0, 0.2]
    assert found[4] == pytest.approx(four) and found[10] == pytest.approx(four + action)
    assert found[16] == pytest.approx(twist + four + action, abs=1e-6)
    pose = [1, 10, -18, 0, 0, math.pi / 2]
    assert found[23] == pytest.approx([*pose, *twist, math.atan2(12, 13), *four, *action], abs=1e-6)


def test_the_papers_reward_and_only_a_collision_is_terminal(rexrov):
    task = SolaTask(rexrov, Protocol(**CALM), 4, senses="raw", period=0.1)
    task.world.state[:, 3:10] = 0, 0, 0, 1, 1, 0, 0
    task.reference[:, 3:6] = [(20, 0, -20), (-20, 0, -20), (3, 0, -20), (20, 0, -20)]
    task.world.state[3, 2] = -61
    reward, ending = task.step(np.full((4, 6), 1e-3))
    assert reward == pytest.approx([40 * math.exp(-19.9 / 20), -10, 500, -550], rel=1e-3)
    assert ending.tolist() == [0, 0, Ending.SUCCESS, Ending.COLLISION] and task.terminal == (Ending.COLLISION,)
    task.step(np.full((4, 6), 0.5))
    assert task.world.actuators.rotor_command == pytest.approx(np.full((4, 6), 120), rel=0.01)


def test_value_sac_finds_the_soft_optimum_of_a_one_step_task():
    """With a reward of -25 (a - s)^2 and temperature 1, the best policy is Gaussian about s with a sigma of 0.14."""
    torch.manual_seed(0)
    sizes = {
        "actor": [32],
        "critic": [64, 64],
        "replay": 1024,
        "learning_rate": 0.01,
        "decay_updates": 300,
        "precision": "float32",
    }
    learner = ValueSac(load_recipe("sola-4").model_copy(update=sizes), Problem(1, 1, 1, 0.99, "cpu"))
    random, ended = np.random.default_rng(0), np.ones(64, bool)
    for _ in range(900):
        seen = random.uniform(-0.5, 0.5, (64, 1)).astype(np.float32)
        action = learner.explore(seen)
        learner.remember(Transition(seen, action, -25 * (action - seen)[:, 0] ** 2, seen, ended, ended))
        learner.update()
    actions = learner.explore(np.full((2000, 1), 0.3, np.float32))
    assert actions.mean() == pytest.approx(0.3, abs=0.05) and actions.std() == pytest.approx(0.02**0.5, abs=0.03)


def test_the_papers_policy_samples_and_runs_in_the_sac_node(rexrov, tmp_path):
    from auv_bringup.simulation.ros_evaluation import fly_episodes

    trainer = Trainer(rexrov, load_recipe("sola-23").model_copy(update={"warm_up": 300}))
    trainer.advance()
    policy = trainer.export(tmp_path / "policy.onnx")
    law, idle = PolicyLaw(rexrov, policy), np.zeros((1, 6))
    assert (law.period, law.filtered) == (0.1, False)
    assert np.abs(law.act(state(), LEG, idle, 0.1) - law.act(state(), LEG, idle, 0.1)).max() > 100
    (short := tmp_path / "short.yaml").write_text("duration: 8")
    trial = Trial(rexrov, load_protocol(short), 1)
    watched, free = (
        fly_episodes(trial, "rexrov2", str(policy.path), str(short), "", ["-p", f"watch_conduct:={watch}"])
        for watch in ("true", "false")
    )
    assert watched["ending"] == Ending.FALLBACK and free["ending"] == Ending.TIMEOUT and free["energy"] > 4


@pytest.mark.parametrize(("name", "least"), [("sac-compass", 0.995), ("sac-four-values", 0.95)])
def test_a_shipped_small_policy_succeeds_on_odometry_with_no_twist(rexrov, name, least):
    trial = Trial(rexrov, load_protocol("paper").changed(twist=False), 1000, 11)
    assert evaluate(find_controller(name, rexrov), trial)["success_rate"] >= least


def answers(rexrov, name, states, applied=0.0):
    law = find_controller(name, rexrov)(1)
    return np.array([law.act(each[:, :13], LEG, np.full((1, 6), applied), 0.2) for each in states])


def test_the_compass_policy_reads_neither_twist_nor_roll_nor_pitch(rexrov):
    random = np.random.default_rng(0)
    poses = [((1, 10 + 0.1 * step, -18), 1.5 + 0.02 * step) for step in range(20)]
    plain = [state(at, (0, 0, yaw), [math.nan] * 6) for at, yaw in poses]
    shaken = [state(at, (*random.uniform(-0.5, 0.5, 2), yaw), random.normal(size=6)) for at, yaw in poses]
    assert answers(rexrov, "sac-compass", shaken) == pytest.approx(answers(rexrov, "sac-compass", plain), abs=0.01)


def test_the_four_value_policy_reads_nothing_else(rexrov):
    plain = answers(rexrov, "sac-four-values", [state()])
    other = [state((9, 9, -9)), state(angles=(0.3, -0.4, math.pi / 2), twist=[2] * 6)]
    moved, shaken = answers(rexrov, "sac-four-values", other, applied=500.0)
    assert shaken == pytest.approx(plain[0], abs=0.01) and np.abs(moved - plain[0]).max() > 50
