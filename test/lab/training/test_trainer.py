import numpy as np
import pytest
import torch

from auv_core.errors import InputError
from auv_lab.algorithms.learner import Problem, Transition
from auv_lab.algorithms.replay import Replay
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import Trial
from auv_lab.export import export_policy
from auv_lab.recipe import load_recipe
from auv_lab.reports.flight_log import read_log
from auv_lab.training.runs import CHECKPOINT
from auv_lab.training.trainer import Trainer
from auv_sac_controller.controller import PolicyLaw
from auv_sim.protocol import load_protocol
from support.files import auv_json, write

QUICK = load_recipe("quick")


def trained(vehicle, updates, seed=0, recipe=QUICK):
    trainer = Trainer(vehicle, recipe, seed)
    while trainer.learner.updates < updates:
        trainer.advance()
    return trainer


def weights(trainer):
    return torch.nn.utils.parameters_to_vector(trainer.learner.average.parameters())


def test_it_learns_to_reach_the_papers_goals(rexrov, tmp_path):
    policy = trained(rexrov, 2000).export(tmp_path / "policy.onnx")
    found = evaluate(lambda count: PolicyLaw(rexrov, policy, count), Trial(rexrov, load_protocol("paper"), 100))
    assert found["success_rate"] >= 0.99 and found["mean_steps"] < 200 and found["mean_deviation"] < 1.5


def test_a_seed_repeats(rexrov):
    first, again, other = (weights(trained(rexrov, 40, seed)) for seed in (3, 3, 4))
    assert torch.equal(first, again) and not torch.equal(first, other)


def test_a_checkpoint_resumes_with_its_networks_optimizers_and_recipe(rexrov, bluerov, tmp_path):
    trainer, path = trained(rexrov, 40, seed=5), tmp_path / CHECKPOINT
    trainer.save(path)
    resumed = Trainer.resume(path, rexrov, None, "cpu")
    assert (resumed.learner.updates, resumed.seed, resumed.recipe) == (40, 5, trainer.recipe)
    saved, loaded = trainer.learner.state_dict(), resumed.learner.state_dict()
    assert any("optimizer" in name for name in saved) and all(torch.equal(saved[name], loaded[name]) for name in saved)
    resumed.advance()
    assert resumed.learner.updates == 44 and not torch.equal(weights(resumed), weights(trainer))
    with pytest.raises(InputError, match="another vehicle"):
        Trainer.resume(path, bluerov, None, "cpu")
    with pytest.raises(InputError, match="not a checkpoint"):
        Trainer.resume(write(tmp_path, "x.safetensors", b"\x80\x04pickle"), rexrov, None, "cpu")


@pytest.mark.parametrize("terminal", [False, True])
def test_n_step_returns_stop_at_the_end_of_an_episode(terminal):
    replay = Replay(100, Problem(1, 1, 1, 0.5, "cpu"), steps=3)
    for step in range(5):
        state = np.full((1, 1), step, np.float32)
        replay.add(
            Transition(
                state, -state, np.array([8.0]), state + 1, np.array([step == 3]), np.array([terminal and step == 3])
            )
        )
    goes_on = not terminal
    assert replay.rows[: len(replay)].tolist() == [
        [0, 0, 14, 0.125, 3],
        [1, -1, 14, 0.125 * goes_on, 4],
        [2, -2, 12, 0.25 * goes_on, 4],
    ]


def test_onnx_equals_torch_on_raw_observations_with_normalisation_and_scaling(bluerov, tmp_path):
    torch.manual_seed(0)
    actor, draw = torch.nn.Sequential(torch.nn.Linear(37, 8), torch.nn.Tanh()), np.random.default_rng(1)
    mean, std = draw.normal(size=37), draw.uniform(0.5, 2, 37)
    policy = export_policy(actor, bluerov, tmp_path / "policy.onnx", mean=mean, std=std, clip=2)
    raw = draw.normal(0, 3, (1000, 37)).astype(np.float32)
    action = actor(torch.tensor(np.clip((raw - mean) / std, -2, 2), dtype=torch.float32)).detach().numpy()
    np.testing.assert_allclose(policy(raw), action * np.where(action > 0, 51.4, 39.9), atol=1e-3)


def test_a_feature_of_ones_own_trains_and_runs(rexrov, tmp_path, monkeypatch):
    write(tmp_path, "my_features.py", "def lean(vehicle, estimate, reference, thrust):\n    return estimate[:, 3:5]\n")
    (info := tmp_path / "my_features-1.dist-info").mkdir()
    write(info, "METADATA", "Name: my-features\nVersion: 1\n")
    write(info, "entry_points.txt", "[auv.features]\nlean = my_features:lean\n")
    monkeypatch.syspath_prepend(tmp_path)
    recipe = QUICK.model_copy(update={"features": ["velocity_error", "lean"]})
    policy = trained(rexrov, 4, recipe=recipe).export(tmp_path / "policy.onnx")
    assert policy(np.zeros((1, 5), np.float32)).shape == (1, 6) and PolicyLaw(rexrov, policy).period == 0.2
    monkeypatch.undo()
    with pytest.raises(InputError, match="feature 'lean' is neither built in nor"):
        PolicyLaw(rexrov, policy)


def test_a_stable_baselines3_policy_under_vecnormalize_exports_and_flies(rexrov, tmp_path):
    from stable_baselines3 import SAC
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import VecNormalize

    from auv_sim.gym_env import WaypointEnv

    env = VecNormalize(
        make_vec_env(lambda: WaypointEnv(protocol="training", missions=True), 4, seed=0), norm_reward=False
    )
    model = SAC("MlpPolicy", env, seed=0, policy_kwargs={"net_arch": [32]}).learn(600)
    actor = torch.nn.Sequential(model.actor.latent_pi, model.actor.mu, torch.nn.Tanh())
    statistics = {"mean": env.obs_rms.mean, "std": np.sqrt(env.obs_rms.var + env.epsilon), "clip": env.clip_obs}
    policy = export_policy(actor, rexrov, tmp_path / "sb3.onnx", **statistics)
    raw = np.random.default_rng(0).normal(size=(1000, 35)).astype(np.float32)
    np.testing.assert_allclose(
        policy(raw), 1540 * model.predict(env.normalize_obs(raw), deterministic=True)[0], atol=0.05
    )

    # It has hardly learnt, so the PID will have to finish; what counts is that it was the one flying.
    flown = auv_json(
        "fly", write(tmp_path, "m.csv", "x,y,z\n9,0,-30\n"), "--controller", policy.path, "--out", tmp_path
    )
    sources = [command.source for _, command in read_log(tmp_path / "flight.mcap").messages("/thruster_command")]
    assert flown["reached"] == 1 and sources.count("sac") > 20
