"""A training run: experience from the batched task, SAC updates, checkpoints and the export."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np
import safetensors
import safetensors.torch
import torch
from tqdm import tqdm

from auv_core.arrays import Array
from auv_core.errors import InputError, error_context
from auv_core.io import files
from auv_core.vehicle.base import VehicleBase
from auv_lab.algorithms.learner import Learner, Problem, Transition
from auv_lab.algorithms.muzero.learner import MuZero
from auv_lab.algorithms.sac import Sac
from auv_lab.algorithms.value_sac import ValueSac
from auv_lab.recipe import Recipe
from auv_lab.training.learning_curve import Curve
from auv_lab.training.runs import CHECKPOINT, CURVE, POLICY
from auv_lab.training.task_adapters import make_task_adapter
from auv_sac_controller.metadata import Fingerprint
from auv_sac_controller.policy import Policy
from auv_sim.tasks.episodes import Ending

_LEARNERS: dict[str, type[Learner]] = {"sac": Sac, "value-sac": ValueSac, "muzero": MuZero}
_CHECKPOINT_PERIOD = 60.0


class Trainer:
    """Nothing here depends on the time, so a seed and a number of updates repeat a run exactly."""

    def __init__(self, vehicle: VehicleBase, recipe: Recipe, seed: int = 0, device: str = "cpu") -> None:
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
        self.seconds, self.mean_reward, self._resumed_at = 0.0, 0.0, 0
        self.curve = Curve(recipe.vehicles, recipe.curve_every)
        self._lesson = make_task_adapter(vehicle, recipe, seed)
        self._task, self._state, self._gathered = self._lesson.task, self._lesson.look(), 0
        widths = self._task.observe().shape[1], self._state.shape[1], self._task.actions
        self.learner = _LEARNERS[recipe.algorithm](recipe, Problem(*widths, self._lesson.discount, device))

    def advance(self) -> None:
        """One step of every vehicle, and the updates that go with it."""
        recipe = self.recipe
        self._gather()
        # A resumed run refills its buffer with some whole flights before it learns from it.
        enough = (recipe.warm_up or 20 * recipe.batch) + min(64 * self._resumed_at, recipe.replay // 2)
        enough = min(enough, recipe.replay) + (recipe.n_step - 1) * recipe.vehicles
        while self._gathered < max(enough, self.learner.span * recipe.vehicles):
            self._gather()
        for _ in range(recipe.updates_per_step):
            self.learner.update()

    def export(self, path: Path) -> Policy:
        return self._lesson.export(self.learner, path, self._history())

    def save(self, path: Path) -> None:
        history = self._history() | {"curve": self.curve.points}
        notes = {"history": json.dumps(history), "vehicle": Fingerprint.of(self.vehicle).model_dump_json()}
        files.write_atomically(path, safetensors.torch.save(self.learner.state_dict(), notes))

    @classmethod
    def resume(
        cls, path: Path, vehicle: VehicleBase, recipe: Recipe | None, device: str, content: bytes | None = None
    ) -> "Trainer":
        """Carry on from a checkpoint, under its own recipe unless given another. `content` is that of `path`."""
        with error_context(path):
            try:
                content = content or path.read_bytes()
                tensors = safetensors.torch.load(content)
                notes = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])["__metadata__"]
                history, trained_for = json.loads(notes["history"]), notes["vehicle"]
            except (OSError, safetensors.SafetensorError, KeyError, TypeError) as error:
                raise InputError(f"is not a checkpoint to resume from ({error})") from None
            if mismatch := Fingerprint.model_validate_json(trained_for).mismatch(vehicle):
                raise InputError(f"is for another vehicle: {mismatch}")
            trainer = cls(vehicle, recipe or files.validate(Recipe, history["recipe"]), history["seed"], device)
            try:
                trainer.learner.load_state_dict(tensors)
            except RuntimeError:
                raise InputError("has other features or network sizes than this recipe") from None
        trainer.learner.updates, trainer.seconds = history["updates"], history["seconds"]
        trainer._resumed_at = trainer.learner.updates
        trainer.curve.restore(history.get("curve", []))
        trainer._task.reset(trainer.seed + trainer.learner.updates)  # new episodes, not the first again
        trainer._state = trainer._lesson.look()
        return trainer

    def _history(self) -> dict[str, Any]:
        run = {
            "algorithm": self.learner.name,
            "seed": self.seed,
            "updates": self.learner.updates,
            "seconds": round(self.seconds, 1),
        }
        return run | {"episodes": self.curve.episodes, "steps": self.curve.steps, "recipe": self.recipe.model_dump()}

    def _gather(self) -> None:
        action = self.learner.explore(self._state)
        reward, ending = self._task.step(cast(Array, action))
        after, ended = self._lesson.look(), ending != Ending.FLYING
        terminal = (ending[:, None] == self._task.terminal).any(1)
        self.learner.remember(
            Transition(self._state, action, reward / self._lesson.reward_unit, after, ended, terminal)
        )
        self._gathered += len(action)
        self.curve.add(reward, ending)
        self.mean_reward += 0.01 * (reward.mean() - self.mean_reward)
        if ended.any():
            self._task.restart(ended)
            after = self._lesson.look()
        self._state = after


def train(trainer: Trainer, out: Path, progress: Callable[[], float], label: str = "training") -> Policy:
    """Train until `progress` reaches 1. A checkpoint and the policy are written every minute, at
    the end and on an interrupt."""
    out.mkdir(parents=True, exist_ok=True)
    began, saved = time.monotonic() - trainer.seconds, time.monotonic()

    def store() -> Policy:
        trainer.seconds = time.monotonic() - began
        trainer.save(out / CHECKPOINT)
        files.write_atomically(out / CURVE, json.dumps(trainer.curve.points).encode())
        return trainer.export(out / POLICY)

    shape = "{desc} {percentage:3.0f}% |{bar}| {elapsed}<{remaining}{postfix}"
    with tqdm(total=1.0, desc=label, bar_format=shape, mininterval=1.0) as bar:
        try:
            while True:
                points = len(trainer.curve.points)
                trainer.advance()
                if trainer.recipe.keep_policies and len(trainer.curve.points) > points:
                    trainer.export(out / f"policy-{trainer.curve.points[-1]['episodes']}.onnx")
                bar.set_postfix_str(
                    f"{trainer.learner.updates} updates, reward {trainer.mean_reward:.3f}", refresh=False
                )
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
