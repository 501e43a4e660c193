"""A study's folder. It keeps each finished run and flight, so a study that is started again does only the rest."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from auv_core.errors import InputError
from auv_core.io import files
from auv_lab.evaluation.trials import Flight, Totals, fly_all
from auv_lab.recipe import Recipe
from auv_lab.reports import pages
from auv_lab.training.runs import CURVE, POLICY, Run, store
from auv_lab.workers import Workers
from auv_sac_controller.policy import Policy

EVALUATION_SEED = 2027  # added to the study's seed; no tuning used it


@dataclass(frozen=True)
class Study:
    out: Path
    workers: Workers
    seed: int = 0
    quick: bool = False
    say: Callable[[str], None] = lambda _: None

    def folder(self, run: str) -> Path:
        return self.out / "runs" / run

    def train(self, runs: Mapping[str, Run]) -> None:
        """A run that was cut short is begun again, so the result is that of an unbroken study."""
        wanted = [name for name, run in runs.items() if not self._holds(name, run)]
        self.say(f"{len(wanted)} of {len(runs)} training runs to do")
        for index, written in self.workers([runs[name] for name in wanted]):
            store(self.folder(wanted[index]), written)
            self.say(f"trained {wanted[index]}")

    def history(self, run: str) -> dict[str, Any]:
        """How it was trained, with its learning curve."""
        training = Policy(self.folder(run) / POLICY).metadata.training
        return training | {"curve": json.loads((self.folder(run) / CURVE).read_bytes())}

    def fly(self, flights: Sequence[Flight]) -> dict[int, Totals]:
        paths = [self.out / "flights" / f"{_digest(flight)}.json" for flight in flights]
        wanted = list({path: index for index, path in enumerate(paths) if not path.exists()}.values())
        (self.out / "flights").mkdir(parents=True, exist_ok=True)
        self.say(f"{len(wanted)} of {len(flights)} evaluations to do")
        for index, totals in fly_all([flights[index] for index in wanted], self.workers, progress=True):
            files.write_atomically(
                paths[wanted[index]], json.dumps({k: v.tolist() for k, v in totals.items()}).encode()
            )
        return {
            index: {k: np.array(v) for k, v in json.loads(path.read_bytes()).items()}
            for index, path in enumerate(paths)
        }

    def report(
        self, title: str, note: str, facts: dict[str, Any], results: dict[str, Any],
        figures: Mapping[tuple[str, str], Figure], tables: Mapping[str, list[list[str]]],
    ) -> None:  # fmt: skip
        """`figures` go by their file's stem and their heading."""
        pictures = {heading: pages.png(figure) for (_, heading), figure in figures.items()}
        for stem, heading in figures:
            (self.out / f"{stem}.png").write_bytes(pictures[heading])
        rounded = json.loads(json.dumps(results), parse_float=lambda text: float(f"{float(text):.5g}"))
        (self.out / "results.json").write_text(json.dumps({"quick": self.quick, "seed": self.seed} | rounded) + "\n")
        warning = (
            "A quick run: it shows that the study works, and its figures say nothing about the paper. " * self.quick
        )
        pages.write_page(
            self.out / "report.html", "page.html.jinja", pictures,
            title=title, note=warning + note, facts=facts | {"Seed": self.seed}, tables=tables,
        )  # fmt: skip

    def _holds(self, name: str, run: Run) -> bool:
        if not (self.folder(name) / POLICY).exists():
            return False
        assert run.recipe
        found = self.history(name)
        recipe = files.validate(Recipe, found["recipe"]).model_copy(update={"precision": run.recipe.precision})
        blocks = (run.episodes or 0) // run.recipe.curve_every
        finished = found["updates"] >= (run.updates or 0) and len(found["curve"]) >= blocks
        if (recipe, found["seed"]) != (run.recipe, run.seed) or not finished:
            raise InputError(f"{self.folder(name)}: holds a run with other settings; choose another --out")
        return True


def _digest(flight: Flight) -> str:
    """Of all that decides its result: the law with any policy's content, the vehicle and the episodes."""
    make, trial = flight
    policies = [each.model for each in make.args if isinstance(each, Policy)]  # type: ignore[attr-defined]
    named = make.func.__name__, trial.vehicle.name, trial.protocol.model_dump_json(), trial.episodes, trial.seed  # type: ignore[attr-defined]
    return hashlib.sha256(b"".join(policies) + repr((*named, getattr(trial, "speed", None))).encode()).hexdigest()[:20]
