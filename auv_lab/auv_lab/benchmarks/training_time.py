"""The training-time benchmark: how long our trainer and other libraries take to a good policy, on the same task.

Each run is a new process on one core, timed from its launch. The other libraries run with their default settings.
Every trainer's policy is evaluated at the same growing intervals, with the clock stopped.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from auv_core.arrays import Array, Observations
from auv_core.errors import InputError
from auv_core.observations.builder import Features
from auv_core.vehicle.loading import load_vehicle
from auv_core.vehicle.underwater import Vehicle
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_sim.protocol import load_protocol

# The module that each trainer needs.
TRAINERS = {"ours": "torch", "sb3": "stable_baselines3", "sbx": "sbx", "rltools": "rltools"}

# A good policy has the best success rate that Sola et al. published, at less than their least effort, 0.72e5.
_TARGET_SUCCESS_RATE = 0.994
_TARGET_U_SUM = 0.65e5
_EVALUATION_EPISODES = 1000
# Most evaluations fail, so a short one comes first. It allows more effort, because a mean over few episodes is noisy.
_SCREENING_EPISODES = 30
_SCREENING_U_SUM = 1.15 * _TARGET_U_SUM

_MIN_EVALUATION_INTERVAL = 0.25  # s
_EVALUATION_INTERVAL_FRACTION = 0.1  # Of the training time so far, so a result is at most about 10% late.
_STEPS_PER_ADVANCE = 100  # That another library takes between two looks at the clock.
_RLTOOLS_EPISODE_STEPS = 125  # RLtools ignores truncation, and ends episodes by this limit alone.

Predict = Callable[[Observations], Any]  # From a batch of observations to deterministic actions.


class _Training(NamedTuple):
    advance: Callable[[], object]  # Train a little.
    predict: Predict


def measure(names: Sequence[str], seeds: int, limit: float, log: Callable[[str], None]) -> dict[str, Any]:
    """For each trainer, the seconds that each seed took and their median. None means that the limit came first."""
    for name in names:
        if name not in TRAINERS or not find_spec(TRAINERS[name]):
            raise InputError(
                f"trainer '{name}' should be one of {', '.join(TRAINERS)}, installed: pip install '.[train,bench]'"
            )
    times: dict[str, list[float | None]] = {name: [] for name in names}
    for seed in range(seeds):
        for name in names:
            seconds = _time_in_new_process(name, seed, limit)
            times[name].append(seconds)
            shown = f"over {limit:g}" if seconds is None else seconds
            log(f"{name}, seed {seed}: {shown} s")
    return {name: {"seconds": runs, "median": _median(runs)} for name, runs in times.items()}


def _median(runs: list[float | None]) -> float | None:
    median = statistics.median(math.inf if seconds is None else seconds for seconds in runs)
    return median if math.isfinite(median) else None


def _time_in_new_process(name: str, seed: int, limit: float) -> float | None:
    arguments = {"name": name, "seed": seed, "launched": time.time(), "limit": limit}
    command = [sys.executable, "-m", __name__, json.dumps(arguments)]
    process = subprocess.run(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, stdout=subprocess.PIPE, check=True)
    return json.loads(process.stdout.splitlines()[-1])  # A library may print lines of its own before it.


def _time_to_good_policy(name: str, seed: int, launched: float, limit: float) -> float | None:
    vehicle = load_vehicle("rexrov2")
    training = _start_training(name, vehicle, seed)
    start_up_time = time.time() - launched
    evaluation_time = 0.0
    next_evaluation = 0.0
    while (elapsed := time.time() - launched - evaluation_time) < limit:
        if elapsed >= next_evaluation:
            evaluation_began = time.time()
            if _is_good(vehicle, training.predict):
                return elapsed
            evaluation_time += time.time() - evaluation_began
            interval = _EVALUATION_INTERVAL_FRACTION * (elapsed - start_up_time)
            next_evaluation = elapsed + max(_MIN_EVALUATION_INTERVAL, interval)
        training.advance()
    return None


def _is_good(vehicle: Vehicle, predict: Predict) -> bool:
    def passes(episodes: int, max_u_sum: float) -> bool:
        trial = UnderwaterTrial(vehicle, load_protocol("paper"), episodes, seed=1)
        metrics = evaluate(lambda count: _PredictorLaw(vehicle, predict, count), trial)
        return (metrics["success_rate"] or 0) >= _TARGET_SUCCESS_RATE and (metrics["mean_u_sum"] or 0) < max_u_sum

    return passes(_SCREENING_EPISODES, _SCREENING_U_SUM) and passes(_EVALUATION_EPISODES, _TARGET_U_SUM)


class _PredictorLaw:
    """A policy that is still in training, as a `Controller`."""

    filtered = True

    def __init__(self, vehicle: Vehicle, predict: Predict, count: int) -> None:
        self.period = vehicle.policy_period
        self._vehicle = vehicle
        self._predict = predict
        self._features = Features(vehicle, count)

    def reset(self) -> None:
        """It has no memory."""

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        action = self._predict(self._features(state, reference, applied))
        return self._vehicle.from_fraction(np.asarray(action, dtype=float))


def _start_training(name: str, vehicle: Vehicle, seed: int) -> _Training:
    if name == "ours":
        return _start_ours(vehicle, seed)
    if name == "rltools":
        return _start_rltools(seed)
    return _start_stable_baselines(TRAINERS[name], seed)


def _start_ours(vehicle: Vehicle, seed: int) -> _Training:
    import torch

    from auv_lab.recipe import load_recipe
    from auv_lab.training.trainer import Trainer

    trainer = Trainer(vehicle, load_recipe("quick"), seed)
    return _Training(
        advance=trainer.advance,
        predict=lambda observations: trainer.learner.policy()(torch.from_numpy(observations)).numpy(),
    )


def _start_stable_baselines(module: str, seed: int) -> _Training:
    """SBX has the interface of Stable-Baselines3."""
    model = import_module(module).SAC("MlpPolicy", _make_env(), seed=seed, device="cpu")
    return _Training(
        advance=lambda: model.learn(_STEPS_PER_ADVANCE, reset_num_timesteps=False),
        predict=lambda observations: model.predict(observations, deterministic=True)[0],
    )


def _start_rltools(seed: int) -> _Training:
    def make_seeded_env() -> Any:
        env = _make_env(max_episode_steps=_RLTOOLS_EPISODE_STEPS)
        env.reset(seed=seed)
        return env

    state = import_module("rltools").SAC(make_seeded_env, STEP_LIMIT=1_000_000, enable_evaluation=False).State(seed)
    return _Training(
        advance=lambda: [state.step() for _ in range(_STEPS_PER_ADVANCE)],
        predict=lambda observations: [state.action(observation) for observation in observations],
    )


def _make_env(**options: Any) -> Any:
    return gymnasium.make("auv/Waypoint-v0", protocol="training", missions=True, **options)


if __name__ == "__main__":
    one_core = max(os.sched_getaffinity(0))
    os.sched_setaffinity(0, [one_core])
    print(json.dumps(_time_to_good_policy(**json.loads(sys.argv[1]))))
