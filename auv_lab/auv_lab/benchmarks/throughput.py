"""How fast the task steps and evaluation runs."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np

from auv_core.vehicle.loading import load_vehicle
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import Trial
from auv_sim.protocol import load_protocol
from auv_sim.tasks.waypoint_task import WaypointTask


def _task_rate(name: str, count: int, period: float | None = None) -> float:
    """Each step is plant, noise and filter for all of its period's odometry, then features and reward."""
    vehicle = load_vehicle(name)
    task = WaypointTask(vehicle, load_protocol("paper"), count, period=period)
    action, steps, began = np.random.default_rng(0).uniform(-0.3, 0.3, (count, vehicle.thrusters)), -1, 0.0
    while steps < 1 or time.perf_counter() - began < 2.0:
        if (ended := task.step(action).ending > 0).any():
            task.restart(ended)
        task.observe()
        steps += 1
        began = began or time.perf_counter()  # the first step loads the kernels
    return steps * count / (time.perf_counter() - began)


def _evaluation(name: str, controller: str, episodes: int) -> dict[str, float]:
    began, vehicle = time.perf_counter(), load_vehicle(name)
    evaluate(find_controller(controller, vehicle), Trial(vehicle, load_protocol("paper"), episodes))
    return {"seconds": time.perf_counter() - began, "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3}


def measure(name: str) -> dict[str, Any]:
    vehicle, spawn = load_vehicle(name), multiprocessing.get_context("spawn")
    ticks = round(vehicle.policy_period / vehicle.odometry_period)
    result: dict[str, Any] = {"odometry_steps_in_a_task_step": ticks}
    with ProcessPoolExecutor(2, spawn) as pool:
        result["task_steps_per_second_one_core"] = {
            n: pool.submit(_task_rate, name, n).result() for n in (1, 64, 2048, 20480)
        }
        result["task_steps_per_second_two_cores"] = sum(pool.map(_task_rate, [name] * 2, [2048] * 2))
        each_odometry = pool.map(_task_rate, [name] * 2, [2048] * 2, [vehicle.odometry_period] * 2)
        result["the_same_deciding_on_every_odometry"] = sum(each_odometry)
    for controller, episodes in (("sac", 10_000), ("pid", 10_000), ("sac", 100_000)):
        with ProcessPoolExecutor(1, spawn) as pool:
            result[f"evaluate_{controller}_{episodes}"] = pool.submit(_evaluation, name, controller, episodes).result()
    return result
