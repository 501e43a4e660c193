"""A training run as a job: when it stops, what it shows, and the files that it writes.

The job may be done in another process or on another machine. The process that hands it out needs no torch, so this
module imports the trainer only when a run begins.
"""

import json
import math
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from auv_core.io import files
from auv_core.vehicle.base import VehicleBase
from auv_lab.recipe import Recipe

if TYPE_CHECKING:
    from auv_lab.training.trainer import Trainer

# The files in a run's folder.
CHECKPOINT = "checkpoint.safetensors"
POLICY = "policy.onnx"
CURVE = "curve.json"
LOSSES = "losses.csv"

_SAVE_PERIOD = 60.0  # s; the most training that a crash can lose
_BAR_FORMAT = "{desc} {percentage:3.0f}% |{bar}| {elapsed}<{remaining}{postfix}"


@dataclass(frozen=True)
class Run:
    """It stops at whichever comes first of `updates`, `episodes` and `seconds`."""

    vehicle: VehicleBase
    recipe: Recipe | None  # None keeps the checkpoint's.
    seed: int = 0
    updates: int | None = None
    episodes: int | None = None
    seconds: float = math.inf
    device: str = "cpu"
    checkpoint: tuple[Path, bytes] | None = None  # The path and the content of a checkpoint to resume from.
    label: str = "training"

    def perform(self, out: Path, began: float | None = None) -> None:
        """Train, and write the files into `out` every minute, at the end and on an interrupt.

        `began` is the monotonic time from which `seconds` counts, if that is earlier than this call.
        """
        if began is None:
            began = time.monotonic()
        trainer = self._make_trainer()
        out.mkdir(parents=True, exist_ok=True)
        writer = _RunWriter(trainer, out)
        with tqdm(total=1.0, desc=self.label, bar_format=_BAR_FORMAT, mininterval=1.0) as bar:
            try:
                progress = 0.0
                while progress < 1.0:
                    trainer.advance()
                    writer.write_what_is_due()
                    progress = self._progress(trainer, time.monotonic() - began)
                    bar.set_postfix_str(_status_line(trainer), refresh=False)
                    bar.update(min(1.0, progress) - bar.n)
            except KeyboardInterrupt:
                writer.finish()
                raise
            writer.finish()
            bar.set_postfix_str(_status_line(trainer), refresh=False)

    def __call__(self) -> dict[str, bytes]:
        """Do the run on a worker. Returns the content of each file that it wrote, by name, for `store`."""
        with tempfile.TemporaryDirectory(prefix="auv") as folder:
            self.perform(Path(folder))
            return {path.name: path.read_bytes() for path in Path(folder).iterdir()}

    def _make_trainer(self) -> "Trainer":
        from auv_lab.training.trainer import Trainer

        if self.checkpoint:
            path, content = self.checkpoint
            return Trainer.resume(path, self.vehicle, self.recipe, self.device, content)
        assert self.recipe
        return Trainer(self.vehicle, self.recipe, self.seed, self.device)

    def _progress(self, trainer: "Trainer", elapsed: float) -> float:
        """The fraction reached of the nearest limit."""
        return max(
            elapsed / self.seconds,
            trainer.learner.updates / (self.updates or math.inf),
            trainer.curve.episodes / (self.episodes or math.inf),
        )


def write_run_files(out: Path, contents: dict[str, bytes]) -> None:
    """Write the files that a worker returned. The policy goes last, so a folder that has one holds a whole run."""
    out.mkdir(parents=True, exist_ok=True)
    for name in sorted(contents, key=lambda name: name == POLICY):
        files.write_atomically(out / name, contents[name])


class _RunWriter:
    """Keeps a run's folder up to date with its trainer."""

    def __init__(self, trainer: "Trainer", out: Path) -> None:
        self._trainer = trainer
        self._out = out
        self._saved_at = time.monotonic()
        self._training_began = self._saved_at - trainer.seconds  # A resumed run's time includes its earlier parts.
        self._curve_length = len(trainer.curve.points)

    def write_what_is_due(self) -> None:
        points = self._trainer.curve.points
        if self._trainer.recipe.keep_policies and len(points) > self._curve_length:
            self._trainer.export(self._out / f"policy-{points[-1]['episodes']}.onnx")
        self._curve_length = len(points)
        if time.monotonic() - self._saved_at > _SAVE_PERIOD:
            self._save()

    def finish(self) -> None:
        # Only the last save cuts a row of losses short, so that the rows do not depend on the machine's speed.
        self._trainer.losses.flush()
        self._save()

    def _save(self) -> None:
        trainer = self._trainer
        trainer.seconds = time.monotonic() - self._training_began
        trainer.save(self._out / CHECKPOINT)
        files.write_atomically(self._out / CURVE, json.dumps(trainer.curve.points).encode())
        files.write_atomically(self._out / LOSSES, trainer.losses.to_csv().encode())
        trainer.export(self._out / POLICY)
        self._saved_at = time.monotonic()


def _status_line(trainer: "Trainer") -> str:
    parts = [f"{trainer.learner.updates} updates", f"reward {trainer.mean_reward:.3f}"]
    parts += [f"{name.replace('_', ' ')} {mean:.3g}" for name, mean in trainer.losses.latest.items()]
    return ", ".join(parts)
