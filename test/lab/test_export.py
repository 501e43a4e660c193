import numpy as np
import pytest
import torch

from auv_lab.export import export_policy
from auv_lab.reports.flight_log import read_log
from support.files import auv_json, write


def test_onnx_equals_torch_on_raw_observations_with_normalisation_and_scaling(bluerov, tmp_path):
    torch.manual_seed(0)
    actor = torch.nn.Sequential(torch.nn.Linear(37, 8), torch.nn.Tanh())
    rng = np.random.default_rng(1)
    mean, std = rng.normal(size=37), rng.uniform(0.5, 2, 37)
    policy = export_policy(actor, bluerov, tmp_path / "policy.onnx", mean=mean, std=std, clip=2)
    raw = rng.normal(0, 3, (1000, 37)).astype(np.float32)
    action = actor(torch.tensor(np.clip((raw - mean) / std, -2, 2), dtype=torch.float32)).detach().numpy()
    np.testing.assert_allclose(policy(raw), action * np.where(action > 0, 51.4, 39.9), atol=1e-3)


def test_an_actor_that_gives_nan_leaves_no_file(rexrov, tmp_path):
    actor = torch.nn.Linear(35, 6)
    torch.nn.init.constant_(actor.bias, torch.nan)
    with pytest.raises(ValueError):
        export_policy(actor, rexrov, tmp_path / "policy.onnx")
    assert not (tmp_path / "policy.onnx").exists()


@pytest.mark.slow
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
