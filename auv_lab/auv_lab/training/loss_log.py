"""A learner's losses as a series against its updates."""

import csv
import io
from collections import defaultdict
from typing import NamedTuple

import torch
from torch import Tensor

from auv_lab.algorithms.learner import Losses

UPDATES_PER_ROW = 100  # Averages out the noise of single batches, and keeps a long run to some thousands of rows.


class LossRow(NamedTuple):
    updates: int
    means: dict[str, float]  # Over the updates since the row before.


class LossLog:
    """It reads tensors only once for each row, so that an update need not wait for its device."""

    def __init__(self) -> None:
        self.rows: list[LossRow] = []
        self._pending: dict[str, list[Tensor]] = defaultdict(list)
        self._updates = 0

    def add(self, updates: int, losses: Losses) -> None:
        """`updates` counts the update that gave `losses`. Not every update need give every loss."""
        self._updates = updates
        for name, value in losses.items():
            self._pending[name].append(value)
        if updates % UPDATES_PER_ROW == 0:
            self.flush()

    def flush(self) -> None:
        """Make a row of the updates that are in none yet."""
        if self._pending:
            means = {name: torch.stack(values).mean().item() for name, values in self._pending.items()}
            self.rows.append(LossRow(self._updates, means))
            self._pending.clear()

    @property
    def latest(self) -> dict[str, float]:
        return self.rows[-1].means if self.rows else {}

    def to_csv(self) -> str:
        """A cell is empty where none of the row's updates gave that loss."""
        names = dict.fromkeys(name for row in self.rows for name in row.means)
        text = io.StringIO()
        writer = csv.DictWriter(text, ["updates", *names], lineterminator="\n")
        writer.writeheader()
        for row in self.rows:
            writer.writerow({"updates": row.updates} | {name: f"{mean:.6g}" for name, mean in row.means.items()})
        return text.getvalue()
