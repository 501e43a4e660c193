"""A training run as a job, which may be done in another process or on another machine."""

import math
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from auv_core.io import files
from auv_core.vehicle.base import VehicleBase
from auv_lab.recipe import Recipe

CHECKPOINT, POLICY, CURVE = "checkpoint.safetensors", "policy.onnx", "curve.json"


@dataclass(frozen=True)
class Run:
    """It stops at whichever of its limits comes first."""

    vehicle: VehicleBase
    recipe: Recipe | None  # None keeps the checkpoint's
    seed: int = 0
    updates: int | None = None
    episodes: int | None = None
    seconds: float = math.inf
    device: str = "cpu"
    checkpoint: tuple[Path, bytes] | None = None  # to carry on from
    label: str = "training"

    def perform(self, out: Path, began: float | None = None) -> None:
        """`began` is when the clock started, if that was before now."""
        start = time.monotonic() if began is None else began
        from auv_lab.training.trainer import Trainer, train

        if self.checkpoint:
            trainer = Trainer.resume(self.checkpoint[0], self.vehicle, self.recipe, self.device, self.checkpoint[1])
        else:
            assert self.recipe
            trainer = Trainer(self.vehicle, self.recipe, self.seed, self.device)

        def progress() -> float:
            return max(
                (time.monotonic() - start) / self.seconds,
                trainer.learner.updates / (self.updates or math.inf),
                trainer.curve.episodes / (self.episodes or math.inf),
            )

        train(trainer, out, progress, self.label)

    def __call__(self) -> dict[str, bytes]:
        """The files that it writes, by name."""
        with tempfile.TemporaryDirectory(prefix="auv") as folder:
            self.perform(Path(folder))
            return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def store(out: Path, written: dict[str, bytes]) -> None:
    """The policy goes last, so where there is one the run is whole."""
    out.mkdir(parents=True, exist_ok=True)
    for name in sorted(written, key=lambda name: name == POLICY):
        files.write_atomically(out / name, written[name])
