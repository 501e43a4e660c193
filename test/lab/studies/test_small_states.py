"""The paper's own SAC, and our policies that see as little."""

import math

import numpy as np
import pytest

from auv_core import frames
from auv_core.control.loop import ControlLoop
from auv_core.guidance.reference import Leg
from auv_core.observations.builder import Features
from auv_core.state import STATE_SIZE
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_lab.recipe import load_recipe
from auv_lab.training.trainer import Trainer
from auv_sac_controller.controller import PolicyLaw
from auv_sim.protocol import load_protocol
from auv_sim.tasks.episodes import Ending
from support.files import write

LEG = Leg((0.0, 0.0, -20.0), (4.0, 14.0, -30.0), 1.0).row()


def state(position=(1.0, 10.0, -18.0), angles=(0.0, 0.0, math.pi / 2), twist=(1, 0, 0, 0, 0, 0.2)):
    return np.array([[*position, *frames.from_euler(*angles), *twist, *[0.0] * 6]])


def test_the_four_state_vectors_are_the_papers(rexrov):
    thrust = np.array([[1540, -1540, 0, 385, 0, 0.0]])
    observations = {
        n: Features(rexrov, 1, load_recipe(f"sola-{n}").features)(state(), LEG, thrust)[0] for n in (23, 16, 10, 4)
    }
    four = [math.atan2(4, 3) - math.pi / 2, 3, 4, -12]
    action = [1, 0, 0.5, 0.75, 0.5, 0.5]
    twist = [0, 1, 0, 0, 0, 0.2]
    assert observations[4] == pytest.approx(four) and observations[10] == pytest.approx(four + action)
    assert observations[16] == pytest.approx(twist + four + action, abs=1e-6)
    pose = [1, 10, -18, 0, 0, math.pi / 2]
    assert observations[23] == pytest.approx([*pose, *twist, math.atan2(12, 13), *four, *action], abs=1e-6)


def test_the_papers_policy_samples_and_runs_in_the_sac_node(rexrov, tmp_path):
    from auv_bringup.simulation.ros_evaluation import run_episodes

    trainer = Trainer(rexrov, load_recipe("sola-23").model_copy(update={"warm_up": 300}))
    trainer.advance()
    policy = trainer.export(tmp_path / "policy.onnx")
    law = PolicyLaw(rexrov, policy)
    idle = np.zeros((1, 6))
    assert (law.period, law.filtered) == (0.1, False)
    assert np.abs(law.act(state(), LEG, idle, 0.1) - law.act(state(), LEG, idle, 0.1)).max() > 100
    short = write(tmp_path, "short.yaml", "duration: 8")
    trial = UnderwaterTrial(rexrov, load_protocol(short), 1)
    with_viewer, free = (
        run_episodes(trial, "rexrov2", str(policy.path), str(short), "", ["-p", f"watch_conduct:={watch}"])
        for watch in ("true", "false")
    )
    assert with_viewer["ending"] == Ending.FALLBACK and free["ending"] == Ending.TIMEOUT and free["energy"] > 4


@pytest.mark.parametrize(("name", "min_success_rate"), [("sac-compass", 0.995), ("sac-four-values", 0.95)])
def test_a_shipped_small_policy_succeeds_on_odometry_with_no_twist(rexrov, name, min_success_rate):
    trial = UnderwaterTrial(rexrov, load_protocol("paper").changed(twist=False), 1000, 11)
    assert evaluate(find_controller(name, rexrov), trial)["success_rate"] >= min_success_rate


def thrusts(rexrov, name, states, applied=0.0):
    loop = ControlLoop(rexrov, find_controller(name, rexrov)(1), protected=False)
    applied = np.full((1, 6), applied)
    answers = []
    for row in states:
        loop.observe(row[:, :STATE_SIZE], applied, 0.2)
        answers.append(loop.act(LEG, applied))
    return np.array(answers)


def test_the_compass_policy_reads_neither_twist_nor_roll_nor_pitch(rexrov):
    rng = np.random.default_rng(0)
    poses = [((1, 10 + 0.1 * step, -18), 1.5 + 0.02 * step) for step in range(20)]
    plain = [state(at, (0, 0, yaw), [math.nan] * 6) for at, yaw in poses]
    perturbed = [state(at, (*rng.uniform(-0.5, 0.5, 2), yaw), rng.normal(size=6)) for at, yaw in poses]
    assert thrusts(rexrov, "sac-compass", perturbed) == pytest.approx(thrusts(rexrov, "sac-compass", plain), abs=0.01)


def test_the_four_value_policy_reads_nothing_else(rexrov):
    plain = thrusts(rexrov, "sac-four-values", [state()])
    other = [state((9, 9, -9)), state(angles=(0.3, -0.4, math.pi / 2), twist=[2] * 6)]
    moved, perturbed = thrusts(rexrov, "sac-four-values", other, applied=500.0)
    assert perturbed == pytest.approx(plain[0], abs=0.01) and np.abs(moved - plain[0]).max() > 50
