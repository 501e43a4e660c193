"""A training run: experience from the batched task, SAC updates, checkpoints and the export."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.torch
import torch
from tqdm import tqdm

from auv_core import files
from auv_core.features import Observations
from auv_core.files import InputError
from auv_core.vehicle import Vehicle
from auv_lab.export import export_policy
from auv_lab.recipe import Recipe
from auv_lab.replay import Replay
from auv_lab.sac import Sac
from auv_sac_controller.card import Fingerprint
from auv_sac_controller.policy import Policy
from auv_sim.episodes import Ending
from auv_sim.protocol import load_protocol
from auv_sim.task import MissionTask

CHECKPOINT, POLICY = "checkpoint.safetensors", "policy.onnx"
_CHECKPOINT_PERIOD = 60.0


class Trainer:
    """Nothing here depends on the time, so a seed and a number of updates repeat a run exactly."""

    def __init__(self, vehicle: Vehicle, recipe: Recipe, seed: int = 0, device: str = "cpu") -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise InputError("--device cuda: this build of torch finds no CUDA device")
        torch.manual_seed(seed)
        torch.set_flush_denormal(True)
        np.empty(31 << 20, np.uint8)  # once it has freed a block this large, glibc stops unmapping our batches
        torch.set_num_threads(recipe.threads)
        if recipe.precision == "auto":
            native = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
            recipe = recipe.model_copy(update={"precision": "bfloat16" if native else "float32"})
        self.vehicle, self.recipe, self.seed = vehicle, recipe, seed
        self.seconds, self.mean_reward = 0.0, 0.0
        self._device = device
        self._task = MissionTask(
            vehicle, load_protocol(recipe.protocol), recipe.vehicles, seed,
            features=recipe.features, rewards=recipe.rewards,
        )  # fmt: skip
        self._state = self._look()
        states, gamma = self._state.shape[1], 1 - vehicle.policy_period / (recipe.horizon * vehicle.time_scale)
        self._reward_scale = 5 * (1 - gamma)  # keeps values near one at any horizon
        self.sac = Sac(recipe, self._task.observe().shape[1], states, vehicle.thrusters, device)
        self._replay = Replay(recipe.replay, states, vehicle.thrusters, recipe.n_step, gamma, device)

    def advance(self) -> None:
        """One step of every vehicle, and the updates that go with it."""
        self._gather()
        # A resumed run refills its buffer with some whole flights before it learns from it.
        enough = 20 * self.recipe.batch + min(64 * self.sac.updates, self.recipe.replay // 2)
        while self._replay.added < min(enough, self.recipe.replay):
            self._gather()
        for _ in range(self.recipe.updates_per_step):
            self.sac.update(self._replay.sample(self.recipe.batch))

    def export(self, path: Path) -> Policy:
        return export_policy(
            self.sac.average, self.vehicle, path, features=self.recipe.features, training=self._history()
        )

    def save(self, path: Path) -> None:
        notes = {"history": json.dumps(self._history()), "vehicle": Fingerprint.of(self.vehicle).model_dump_json()}
        draft = path.with_suffix(".partial")
        safetensors.torch.save_file(self.sac.state_dict(), draft, notes)
        draft.replace(path)

    @classmethod
    def resume(cls, path: Path, vehicle: Vehicle, recipe: Recipe | None, device: str) -> "Trainer":
        """Carry on from a checkpoint, under its own recipe unless given another."""
        with files.place(path):
            try:
                with safetensors.safe_open(path, "pt") as file:
                    history, trained_for = json.loads(file.metadata()["history"]), file.metadata()["vehicle"]
            except (OSError, safetensors.SafetensorError, KeyError, TypeError) as error:
                raise InputError(f"is not a checkpoint to resume from ({error})") from None
            if mismatch := Fingerprint.model_validate_json(trained_for).mismatch(vehicle):
                raise InputError(f"is for another vehicle: {mismatch}")
            trainer = cls(vehicle, recipe or files.validate(Recipe, history["recipe"]), history["seed"], device)
            try:
                trainer.sac.load_state_dict(safetensors.torch.load_file(path))
            except RuntimeError:
                raise InputError("has other features or network sizes than this recipe") from None
        trainer.sac.updates, trainer.seconds = history["updates"], history["seconds"]
        trainer._task.reset(trainer.seed + trainer.sac.updates)  # new episodes, not the first again
        trainer._state = trainer._look()
        return trainer

    def _history(self) -> dict[str, Any]:
        run = {"algorithm": "SAC", "seed": self.seed, "updates": self.sac.updates, "seconds": round(self.seconds, 1)}
        return run | {"recipe": self.recipe.model_dump()}

    def _look(self) -> Observations:
        return np.concatenate([self._task.observe(), self._task.truth()], axis=1)

    def _gather(self) -> None:
        action = self.sac.explore(torch.from_numpy(self._state).to(self._device)).cpu().numpy()
        reward, ending = self._task.step(action)
        after, ended = self._look(), ending != Ending.FLYING
        self._replay.add(self._state, action, self._reward_scale * reward, after, ended)
        self.mean_reward += 0.01 * (reward.mean() - self.mean_reward)
        if ended.any():
            self._task.restart(ended)
            after = self._look()
        self._state = after


def train(trainer: Trainer, out: Path, progress: Callable[[], float]) -> Policy:
    """Train until `progress` reaches 1. A checkpoint and the policy are written every minute, at
    the end and on an interrupt."""
    out.mkdir(parents=True, exist_ok=True)
    began, saved = time.monotonic() - trainer.seconds, time.monotonic()

    def store() -> Policy:
        trainer.seconds = time.monotonic() - began
        trainer.save(out / CHECKPOINT)
        return trainer.export(out / POLICY)

    shape = "training {percentage:3.0f}% |{bar}| {elapsed}<{remaining}{postfix}"
    with tqdm(total=1.0, bar_format=shape, mininterval=1.0) as bar:
        try:
            while True:
                trainer.advance()
                bar.set_postfix_str(f"{trainer.sac.updates} updates, reward {trainer.mean_reward:.3f}", refresh=False)
                bar.update(min(1.0, done := progress()) - bar.n)
                if done >= 1.0:
                    break
                if time.monotonic() - saved > _CHECKPOINT_PERIOD:
                    store()
                    saved = time.monotonic()
        except KeyboardInterrupt:
            store()
            raise
    return store()
