"""Flies trials, under water or in ports, batch by batch on any workers. The batches do not depend on the workers."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from auv_core.arrays import Array
from auv_lab.evaluation.controllers import MakeController
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.underwater import Trial
from auv_lab.workers import Workers, in_process
from auv_sim import rng

Totals = dict[str, Array]  # for each episode, by name


class Flight(NamedTuple):
    make: MakeController
    trial: Trial | PortTrial


def _fly_batch(flight: Flight, first: int) -> Totals:
    make, trial = flight
    numbers = np.arange(first, min(first + trial.batch, trial.episodes))
    return trial.fly(make(len(numbers)), rng.episode_keys(trial.seed, numbers))


def join(batches: Sequence[Totals]) -> Totals:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def fly_all(
    flights: Sequence[Flight], workers: Workers = in_process, progress: bool = False
) -> Iterator[tuple[int, Totals]]:
    """The index and the totals of each flight, as it finishes."""
    firsts = [range(0, trial.episodes, trial.batch) for _, trial in flights]
    batches = [(index, first) for index, each in enumerate(firsts) for first in each]
    flown: list[dict[int, Totals]] = [{} for _ in flights]
    total = sum(trial.episodes for _, trial in flights)
    with tqdm(total=total, unit=" episodes", disable=None if progress else True, leave=False) as bar:
        for job, totals in workers([partial(_fly_batch, flights[index], first) for index, first in batches]):
            index, first = batches[job]
            flown[index][first] = totals
            bar.update(len(totals["ending"]))
            if len(flown[index]) == len(firsts[index]):
                yield index, join([flown[index].pop(first) for first in firsts[index]])


def fly_episodes(
    make: MakeController, trial: Trial | PortTrial, workers: Workers = in_process, progress: bool = False
) -> Totals:
    ((_, totals),) = fly_all([Flight(make, trial)], workers, progress)
    return totals


def evaluate(make: MakeController, trial: Trial | PortTrial) -> dict[str, float | None]:
    return trial.summarise(fly_episodes(make, trial))
