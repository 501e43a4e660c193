"""RLlib's PPO on the port task. It needs ray[rllib], and joins the cluster that RAY_ADDRESS names."""

import argparse
import json

import gymnasium
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.tune import register_env

from auv_sim.port.task import PRIZE


def port(options: dict[str, object]) -> gymnasium.Env:
    env = gymnasium.make("auv_sim:auv/Port-v0", **options)  # the prefix imports auv_sim on each worker
    return gymnasium.wrappers.TransformReward(env, lambda reward: 10 * reward / PRIZE)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--iterations", type=int, default=100)
parser.add_argument("--runners", type=int, default=2)
arguments = parser.parse_args()

torch.set_num_threads(1)  # the network is too small for more
register_env("port", port)
algorithm = (
    PPOConfig()
    .environment("port")
    .env_runners(num_env_runners=arguments.runners, num_envs_per_env_runner=16, batch_mode="complete_episodes")
    .training(lr=1e-3, gamma=0.97, lambda_=0.9, train_batch_size_per_learner=4000, minibatch_size=256, num_epochs=6)
    .rl_module(model_config={"fcnet_hiddens": [64, 64]})
    .debugging(seed=0)
    .build_algo()
)
for _ in range(arguments.iterations):
    found = algorithm.train()["env_runners"]
    steps, gained = int(found["num_env_steps_sampled_lifetime"]), float(found["episode_return_mean"]) * PRIZE / 10
    print(json.dumps({"steps": steps, "return": round(gained)}), flush=True)
algorithm.stop()
