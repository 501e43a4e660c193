"""Joins a learner to its task: collects transitions, updates the learner, and saves and restores both."""

from pathlib import Path
from typing import Any, cast

import numpy as np
import torch

from auv_core.arrays import Array
from auv_core.errors import InputError, error_context
from auv_core.io import files
from auv_core.vehicle.base import VehicleBase
from auv_lab.algorithms.learner import Learner, Problem, Transition
from auv_lab.algorithms.muzero.learner import MuZero
from auv_lab.algorithms.sac import Sac
from auv_lab.algorithms.value_sac import ValueSac
from auv_lab.recipe import Recipe
from auv_lab.training.checkpoint import Checkpoint, CheckpointMetadata, stored_tensors
from auv_lab.training.learning_curve import LearningCurve
from auv_lab.training.loss_log import LossLog, LossRow
from auv_lab.training.task_adapters import make_task_adapter
from auv_sac_controller.metadata import Fingerprint
from auv_sac_controller.policy import Policy
from auv_sim.tasks.episodes import Ending

_LEARNERS: dict[str, type[Learner]] = {"sac": Sac, "value-sac": ValueSac, "muzero": MuZero}

_WARM_UP_BATCHES = 20  # Collected before the first update, unless the recipe says otherwise, so that batches differ.
# A resumed run starts with an empty replay buffer. It collects this many transitions for each update so far, up to
# half the buffer, so that a trained network does not learn from the starts of episodes alone.
_REFILL_PER_UPDATE = 64
_REWARD_SMOOTHING = 0.01  # The reward on the progress bar is a moving average over about 100 steps.
# glibc raises its threshold for mmap to the size of the largest block freed, up to 32 MiB. Above that threshold, each
# batch would be mapped and unmapped anew.
_MMAP_THRESHOLD_BYTES = 31 << 20


class Trainer:
    """Nothing here depends on the time, so a seed and a number of updates repeat a run exactly."""

    def __init__(self, vehicle: VehicleBase, recipe: Recipe, seed: int = 0, device: str = "cpu") -> None:
        _set_up_torch(seed, recipe.threads, device)
        self.vehicle = vehicle
        self.recipe = _with_resolved_precision(recipe, device)
        self.seed = seed
        self.seconds = 0.0  # The training time so far, which the caller keeps up to date.
        self.mean_reward = 0.0
        self.curve = LearningCurve(recipe.vehicles, recipe.curve_every)
        self.losses = LossLog()

        self._adapter = make_task_adapter(vehicle, self.recipe, seed)
        self._task = self._adapter.task
        self._state = self._adapter.state()
        self._transitions_collected = 0
        self._updates_at_resume = 0
        problem = Problem(
            observation_size=self._task.observe().shape[1],
            state_size=self._state.shape[1],
            action_size=self._task.action_size,
            discount=self._adapter.discount,
            device=device,
        )
        self.learner = _LEARNERS[recipe.algorithm](self.recipe, problem)

    def advance(self) -> None:
        """One step of every vehicle, and the updates that go with it. The first call also does the warm-up."""
        self._collect_step()
        while self._transitions_collected < self._warm_up_transitions():
            self._collect_step()
        for _ in range(self.recipe.updates_per_step):
            losses = self.learner.update()
            self.losses.add(self.learner.updates, losses)

    def export(self, path: Path) -> Policy:
        return self._adapter.export(self.learner, path, self._history())

    def save(self, path: Path) -> None:
        metadata = CheckpointMetadata.model_validate(
            {
                "vehicle": Fingerprint.of(self.vehicle),
                "history": self._history() | {"curve": self.curve.points},
                "losses": [{"updates": row.updates, "means": row.means} for row in self.losses.rows],
            }
        )
        files.write_atomically(path, Checkpoint(metadata, stored_tensors(self.learner)).to_bytes())

    @classmethod
    def resume(
        cls, path: Path, vehicle: VehicleBase, recipe: Recipe | None, device: str, content: bytes | None = None
    ) -> "Trainer":
        """Carry on from a checkpoint, under its own recipe unless given another.

        `content` stands in for the file on a machine that does not have it.
        """
        with error_context(path):
            try:
                checkpoint = Checkpoint.from_bytes(path.read_bytes() if content is None else content)
            except OSError as error:
                raise InputError(f"is not a checkpoint to resume from ({error})") from None
            if mismatch := checkpoint.metadata.vehicle.mismatch(vehicle):
                raise InputError(f"is for another vehicle: {mismatch}")
            history = checkpoint.metadata.history
            trainer = cls(vehicle, recipe or files.validate(Recipe, history.recipe), history.seed, device)
            trainer._restore(checkpoint)
        return trainer

    def _restore(self, checkpoint: Checkpoint) -> None:
        history = checkpoint.metadata.history
        checkpoint.load_into(self.learner)
        self.seconds = history.seconds
        self.curve.restore([point.model_dump(by_alias=True) for point in history.curve])
        self.losses.rows = [LossRow(row.updates, row.means) for row in checkpoint.metadata.losses]
        self._updates_at_resume = history.updates
        self._task.reset(self.seed + history.updates)  # The run's own seed would repeat its first episodes.
        self._state = self._adapter.state()

    def _history(self) -> dict[str, Any]:
        """How the policy was trained, as its file and the checkpoint record it."""
        return {
            "algorithm": self.learner.name,
            "seed": self.seed,
            "updates": self.learner.updates,
            "seconds": round(self.seconds, 1),
            "episodes": self.curve.episodes,
            "steps": self.curve.steps,
            "recipe": self.recipe.model_dump(),
        }

    def _warm_up_transitions(self) -> int:
        """How many transitions must have been collected before an update."""
        recipe = self.recipe
        warm_up = recipe.warm_up or _WARM_UP_BATCHES * recipe.batch
        refill = min(_REFILL_PER_UPDATE * self._updates_at_resume, recipe.replay // 2)
        awaiting_n_step_return = (recipe.n_step - 1) * recipe.vehicles
        needed = min(warm_up + refill, recipe.replay) + awaiting_n_step_return
        return max(needed, self.learner.steps_per_sample * recipe.vehicles)

    def _collect_step(self) -> None:
        action = self.learner.sample_action(self._state)
        reward, ending = self._task.step(cast(Array, action))
        next_state = self._adapter.state()
        done = ending != Ending.RUNNING
        terminated = (ending[:, None] == self._task.terminal).any(1)
        scaled_reward = reward / self._adapter.reward_unit
        self.learner.store(Transition(self._state, action, scaled_reward, next_state, done, terminated))

        self._transitions_collected += len(action)
        self.curve.add(reward, ending)
        self.mean_reward += _REWARD_SMOOTHING * (reward.mean() - self.mean_reward)
        if done.any():
            self._task.restart(done)
            next_state = self._adapter.state()
        self._state = next_state


def _set_up_torch(seed: int, threads: int, device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda: this build of torch finds no CUDA device")
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # Arithmetic on denormal numbers is slow, and Adam's moments decay into them.
    np.empty(_MMAP_THRESHOLD_BYTES, np.uint8)  # Allocated only to be freed.
    torch.set_num_threads(threads)


def _with_resolved_precision(recipe: Recipe, device: str) -> Recipe:
    if recipe.precision != "auto":
        return recipe
    has_bfloat16 = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return recipe.model_copy(update={"precision": "bfloat16" if has_bfloat16 else "float32"})
