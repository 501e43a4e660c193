"""A study's folder. It keeps each finished run and evaluation, so a study that is started again does only the rest."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from auv_core.errors import InputError
from auv_core.io import files
from auv_lab.evaluation.trials import Evaluation, Totals, run_all
from auv_lab.recipe import Recipe
from auv_lab.reports import pages
from auv_lab.training.runs import CURVE, POLICY, Run, write_run_files
from auv_lab.workers import Workers
from auv_sac_controller.policy import Policy

EVALUATION_SEED = 2027  # It is added to the study's seed. No tuning used it.

_SIGNIFICANT_DIGITS = 5  # In results.json. The intervals are far wider than this.
_DIGEST_LENGTH = 20  # Hexadecimal digits in the name of an evaluation's file.
_QUICK_WARNING = "A quick run: it shows that the study works, and its figures say nothing about the paper. "

History = dict[str, Any]  # A policy's `training` metadata, with its learning curve under "curve".


class StudyFigure(NamedTuple):
    file_stem: str
    heading: str
    figure: Figure


@dataclass(frozen=True)
class Study:
    out: Path
    workers: Workers
    seed: int = 0
    quick: bool = False
    log: Callable[[str], None] = lambda _: None

    def folder(self, run_name: str) -> Path:
        return self.out / "runs" / run_name

    def policy_path(self, run_name: str) -> Path:
        return self.folder(run_name) / POLICY

    def train(self, runs: Mapping[str, Run]) -> None:
        """A run that was cut short is begun again, so the result is that of an unbroken study."""
        missing = [name for name, run in runs.items() if not self._has_finished(name, run)]
        self.log(f"{len(missing)} of {len(runs)} training runs to do")
        for index, contents in self.workers([runs[name] for name in missing]):
            write_run_files(self.folder(missing[index]), contents)
            self.log(f"trained {missing[index]}")

    def history(self, run_name: str) -> History:
        training = Policy(self.policy_path(run_name)).metadata.training
        return training | {"curve": json.loads((self.folder(run_name) / CURVE).read_bytes())}

    def run(self, evaluations: Sequence[Evaluation]) -> dict[int, Totals]:
        """Each flight's totals, by its index. Only those that the folder lacks are flown, and equal ones only once."""
        folder = self.out / "flights"
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"{_digest(evaluation)}.json" for evaluation in evaluations]
        missing = {path: evaluation for path, evaluation in zip(paths, evaluations, strict=True) if not path.exists()}
        self.log(f"{len(missing)} of {len(evaluations)} evaluations to do")
        missing_paths = list(missing)
        for index, totals in run_all(list(missing.values()), self.workers, progress=True):
            _write_totals(missing_paths[index], totals)
        return {index: _read_totals(path) for index, path in enumerate(paths)}

    def report(
        self,
        *,
        title: str,
        note: str,
        facts: dict[str, Any],
        results: dict[str, Any],
        figures: Sequence[StudyFigure],
        tables: Mapping[str, pages.Table],
    ) -> None:
        """Write report.html, results.json and a PNG for each figure."""
        pictures = {}
        for file_stem, heading, figure in figures:
            pictures[heading] = pages.png(figure)
            (self.out / f"{file_stem}.png").write_bytes(pictures[heading])
        stored_results = {"quick": self.quick, "seed": self.seed} | _rounded(results)
        (self.out / "results.json").write_text(json.dumps(stored_results) + "\n")
        pages.write_page(
            self.out / "report.html",
            title=title,
            note=_QUICK_WARNING + note if self.quick else note,
            facts=facts | {"Seed": self.seed},
            pictures=pictures,
            tables=tables,
        )

    def _has_finished(self, name: str, run: Run) -> bool:
        """Whether the folder holds this run. Any other run under its name is an error."""
        if not self.policy_path(name).exists():
            return False
        assert run.recipe
        history = self.history(name)
        # The stored recipe has the precision that `auto` turned out to be.
        stored_recipe = files.validate(Recipe, history["recipe"]).model_copy(update={"precision": run.recipe.precision})
        same_settings = stored_recipe == run.recipe and history["seed"] == run.seed
        curve_points = (run.episodes or 0) // run.recipe.curve_every
        long_enough = history["updates"] >= (run.updates or 0) and len(history["curve"]) >= curve_points
        if not (same_settings and long_enough):
            raise InputError(f"{self.folder(name)}: holds a run with other settings; choose another --out")
        return True


def _digest(evaluation: Evaluation) -> str:
    """A hash of all that decides a flight's result: the law with any policy's content, the vehicle and the episodes.

    It names the result's file, so a change here or to a law's name makes existing studies fly everything again.
    """
    make, trial = evaluation
    assert isinstance(make, partial), "a study's controllers come from find_controller"
    policies = b"".join(argument.model for argument in make.args if isinstance(argument, Policy))
    settings = (
        make.func.__name__,
        trial.vehicle.name,
        trial.protocol.model_dump_json(),
        trial.episodes,
        trial.seed,
        getattr(trial, "speed", None),  # A port trial has none.
    )
    return hashlib.sha256(policies + repr(settings).encode()).hexdigest()[:_DIGEST_LENGTH]


def _write_totals(path: Path, totals: Totals) -> None:
    files.write_atomically(path, json.dumps({name: values.tolist() for name, values in totals.items()}).encode())


def _read_totals(path: Path) -> Totals:
    return {name: np.array(values) for name, values in json.loads(path.read_bytes()).items()}


def _rounded(results: dict[str, Any]) -> dict[str, Any]:
    """A trip through JSON reaches every float, however deeply it is nested."""
    return json.loads(json.dumps(results), parse_float=lambda text: float(f"{float(text):.{_SIGNIFICANT_DIGITS}g}"))
