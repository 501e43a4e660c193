"""Runs trials, under water or in ports, batch by batch. The results are the same whichever workers run them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from auv_core.arrays import Array
from auv_lab.evaluation.controllers import MakeController
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_lab.workers import Workers, in_process
from auv_sim import rng

Totals = dict[str, Array]  # by name, with an entry for each episode


class Evaluation(NamedTuple):
    """One controller on one trial."""

    make_law: MakeController
    trial: UnderwaterTrial | PortTrial


def _run_batch(evaluation: Evaluation, first_episode: int) -> Totals:
    trial = evaluation.trial
    numbers = np.arange(first_episode, min(first_episode + trial.batch_size, trial.episodes))
    return trial.run(evaluation.make_law(len(numbers)), rng.episode_keys(trial.seed, numbers))


def join(batches: Sequence[Totals]) -> Totals:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def run_all(
    evaluations: Sequence[Evaluation], workers: Workers = in_process, progress: bool = False
) -> Iterator[tuple[int, Totals]]:
    """The index and the totals of each flight, as it finishes."""
    # A batch is known by its flight's index and its first episode. Workers may finish them in any order.
    first_episodes = [range(0, evaluation.trial.episodes, evaluation.trial.batch_size) for evaluation in evaluations]
    batches = [(index, first) for index in range(len(evaluations)) for first in first_episodes[index]]
    jobs = [partial(_run_batch, evaluations[index], first) for index, first in batches]
    finished: list[dict[int, Totals]] = [{} for _ in evaluations]

    episodes = sum(evaluation.trial.episodes for evaluation in evaluations)
    hide_bar = None if progress else True  # None hides it only where there is no terminal
    with tqdm(total=episodes, unit=" episodes", disable=hide_bar, leave=False) as bar:
        for job_index, totals in workers(jobs):
            index, first = batches[job_index]
            finished[index][first] = totals
            bar.update(len(totals["ending"]))
            if len(finished[index]) == len(first_episodes[index]):
                yield index, join([finished[index].pop(first) for first in first_episodes[index]])


def run_episodes(
    make_law: MakeController, trial: UnderwaterTrial | PortTrial, workers: Workers = in_process, progress: bool = False
) -> Totals:
    totals_by_flight = dict(run_all([Evaluation(make_law, trial)], workers, progress))
    return totals_by_flight[0]


def evaluate(make_law: MakeController, trial: UnderwaterTrial | PortTrial) -> dict[str, float | None]:
    return trial.summarise(run_episodes(make_law, trial))
