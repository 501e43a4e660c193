"""Time to a good policy: our trainer beside others, on the same task and reward.

Each run is a new process on one core, timed from its launch. The peers run with their default
settings. Every trainer is tested at the same growing intervals, with the clock stopped.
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
from typing import Any

import gymnasium
import numpy as np

from auv_core.arrays import Array, Observations
from auv_core.errors import InputError
from auv_core.observations.builder import Features
from auv_core.vehicle.loading import load_vehicle
from auv_core.vehicle.underwater import Vehicle
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import Trial
from auv_sim.protocol import load_protocol

TRAINERS = {"ours": "torch", "sb3": "stable_baselines3", "sbx": "sbx", "rltools": "rltools"}
SUCCESS, U_SUM = 0.994, 0.65e5

Act = Callable[[Observations], Any]


class _Law:
    filtered = True

    def __init__(self, vehicle: Vehicle, act: Act, count: int) -> None:
        self.period, self._vehicle, self._act = vehicle.policy_period, vehicle, act
        self._features = Features(vehicle, count)

    def reset(self) -> None:
        """It has no memory."""

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        return self._vehicle.from_fraction(
            np.asarray(self._act(self._features(state, reference, applied)), dtype=float)
        )


def _ours(vehicle: Vehicle, seed: int) -> tuple[Callable[[], Any], Act]:
    import torch

    from auv_lab.recipe import load_recipe
    from auv_lab.training.trainer import Trainer

    trainer = Trainer(vehicle, load_recipe("quick"), seed)
    return trainer.advance, lambda observations: trainer.learner.policy()(torch.from_numpy(observations)).numpy()


def _task(**options: Any) -> Any:
    return gymnasium.make("auv/Waypoint-v0", protocol="training", missions=True, **options)


def _peer(module: str, seed: int) -> tuple[Callable[[], Any], Act]:
    if module == "rltools":
        return _rltools(seed)
    model = import_module(module).SAC("MlpPolicy", _task(), seed=seed, device="cpu")
    return lambda: model.learn(100, reset_num_timesteps=False), lambda rows: model.predict(rows, deterministic=True)[0]


def _rltools(seed: int) -> tuple[Callable[[], Any], Act]:
    def task() -> Any:
        made = _task(max_episode_steps=125)  # it ignores truncation, and ends episodes by this alone
        made.reset(seed=seed)
        return made

    state = import_module("rltools").SAC(task, STEP_LIMIT=1_000_000, enable_evaluation=False).State(seed)
    return lambda: [state.step() for _ in range(100)], lambda rows: [state.action(row) for row in rows]


def _run(name: str, seed: int, launched: float, limit: float) -> float | None:
    vehicle = load_vehicle("rexrov2")
    advance, act = _ours(vehicle, seed) if name == "ours" else _peer(TRAINERS[name], seed)
    started, stopped, due = time.time() - launched, 0.0, 0.0
    while (spent := time.time() - launched - stopped) < limit:
        if spent >= due:
            paused = time.time()
            for episodes in (30, 1000):  # most tests can fail early
                found = evaluate(lambda n: _Law(vehicle, act, n), Trial(vehicle, load_protocol("paper"), episodes, 1))
                if not (
                    float(found["success_rate"] or 0) >= SUCCESS
                    and float(found["mean_u_sum"] or 0) < U_SUM * (1.15 if episodes == 30 else 1)
                ):
                    break
            else:
                return spent
            stopped, due = stopped + time.time() - paused, spent + max(0.25, 0.1 * (spent - started))
        advance()
    return None


def measure(names: Sequence[str], seeds: int, limit: float, say: Callable[[str], None]) -> dict[str, Any]:
    """Seconds for each seed; None where the limit came first."""
    for name in names:
        if name not in TRAINERS or not find_spec(TRAINERS[name]):
            raise InputError(
                f"trainer '{name}' should be one of {', '.join(TRAINERS)}, installed: pip install '.[train,bench]'"
            )
    times: dict[str, list[float | None]] = {name: [] for name in names}
    for seed in range(seeds):
        for name in names:
            command = [sys.executable, "-m", __name__, json.dumps([name, seed, time.time(), limit])]
            output = subprocess.run(
                command, env=os.environ | {"OMP_NUM_THREADS": "1"}, stdout=subprocess.PIPE, check=True
            ).stdout
            times[name].append(json.loads(output.splitlines()[-1]))
            say(f"{name}, seed {seed}: {times[name][-1] or f'over {limit:g}'} s")
    medians = {name: statistics.median(each or math.inf for each in runs) for name, runs in times.items()}
    return {
        name: {"seconds": times[name], "median": median if median < math.inf else None}
        for name, median in medians.items()
    }


if __name__ == "__main__":
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    print(json.dumps(_run(*json.loads(sys.argv[1]))))
