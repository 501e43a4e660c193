"""How fast the task steps and evaluation runs. Every measurement is made in a worker process."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np

from auv_core.vehicle.loading import load_vehicle
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_sim.protocol import load_protocol
from auv_sim.tasks.episodes import Ending
from auv_sim.tasks.waypoint_task import WaypointTask

_TIMING_DURATION = 2.0  # s of stepping for each rate; longer is steadier
_ACTION_RANGE = 0.3  # Of full thrust. The actions are gentle, so that restarts do not dominate the time.
_TRAINING_BATCH = 2048  # Vehicles, as in the default recipe.
_BATCHES = (1, 64, _TRAINING_BATCH, 20480)
_EVALUATIONS = (("sac", 10_000), ("pid", 10_000), ("sac", 100_000))  # The controller, and the number of episodes.


def measure(vehicle_name: str) -> dict[str, Any]:
    vehicle = load_vehicle(vehicle_name)
    spawn = multiprocessing.get_context("spawn")
    result: dict[str, Any] = {"odometry_steps_in_a_task_step": round(vehicle.policy_period / vehicle.odometry_period)}
    with ProcessPoolExecutor(2, spawn) as pool:

        def total_rate(cores: int, batch: int, period: float | None = None) -> float:
            jobs = [pool.submit(_task_rate, vehicle_name, batch, period) for _ in range(cores)]
            return sum(job.result() for job in jobs)

        result["task_steps_per_second_one_core"] = {batch: total_rate(1, batch) for batch in _BATCHES}
        result["task_steps_per_second_two_cores"] = total_rate(2, _TRAINING_BATCH)
        result["the_same_deciding_on_every_odometry"] = total_rate(2, _TRAINING_BATCH, vehicle.odometry_period)
    for controller, episodes in _EVALUATIONS:
        with ProcessPoolExecutor(1, spawn) as pool:  # A new process, so that the peak memory is this evaluation's.
            job = pool.submit(_time_evaluation, vehicle_name, controller, episodes)
            result[f"evaluate_{controller}_{episodes}"] = job.result()
    return result


def _task_rate(vehicle_name: str, batch: int, period: float | None) -> float:
    """Vehicle steps a second. A step is plant, noise and filter for each odometry, then features and reward."""
    vehicle = load_vehicle(vehicle_name)
    task = WaypointTask(vehicle, load_protocol("paper"), batch, period=period)
    action = np.random.default_rng(0).uniform(-_ACTION_RANGE, _ACTION_RANGE, (batch, vehicle.thrusters))

    def step() -> None:
        done = task.step(action).ending != Ending.RUNNING
        if done.any():
            task.restart(done)
        task.observe()

    step()  # The first step loads the kernels, so it is not timed.
    steps = 0
    began = time.perf_counter()
    while time.perf_counter() - began < _TIMING_DURATION:
        step()
        steps += 1
    return steps * batch / (time.perf_counter() - began)


def _time_evaluation(vehicle_name: str, controller: str, episodes: int) -> dict[str, float]:
    began = time.perf_counter()
    vehicle = load_vehicle(vehicle_name)
    evaluate(find_controller(controller, vehicle), UnderwaterTrial(vehicle, load_protocol("paper"), episodes))
    peak_kb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"seconds": time.perf_counter() - began, "peak_mb": peak_kb / 1e3}
