"""A protocol's episodes flown through the ROS nodes, each in a new stack. A fallback is a failure."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from auv_bringup.simulation import flight, port_flight
from auv_bringup.stack.composition import Stack, stay_on_loopback
from auv_core.arrays import Array
from auv_core.errors import InputError
from auv_core.guidance.route import MAX_SPEED, Waypoint
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.trials import join
from auv_lab.evaluation.underwater import EpisodeTotals, Trial
from auv_sim.tasks import episodes
from auv_sim.tasks.episodes import Ending


def fly_episodes(
    trial: Trial | PortTrial,
    vehicle: str,
    controller: str,
    protocol: str,
    plant: str,
    ros_arguments: Sequence[str] = (),
) -> dict[str, Array]:
    if isinstance(trial, Trial) and trial.protocol.station:
        raise InputError(f"--ros flies to goals, and {protocol} holds station")
    stay_on_loopback()
    shared = {"protocol": protocol, "plant": plant, "seed": trial.seed, "real_time_factor": 0.0}
    flown = []
    for number in tqdm(range(trial.episodes), unit=" episodes", disable=None, leave=False):
        stack = Stack(
            vehicle,
            controller,
            trial.simulator if isinstance(trial, Trial) else "builtin",
            shared | {"episode": number},
        )
        with stack.running(
            ["--ros-args", "--log-level", "error", *ros_arguments],
            use_events_executor=True,
            namespace=flight.private_namespace(),
        ) as running:
            flown.append(_fly(trial, *running) if isinstance(trial, Trial) else port_flight.sail(*running))
        if running[0].signalled:  # it may have come between two episodes
            raise KeyboardInterrupt
    return join(flown)


def _fly(trial: Trial, session: Any, nodes: dict[str, Any]) -> dict[str, Array]:
    simulator, supervision = nodes["simulator"], nodes["supervisor"].supervision
    world = simulator.world
    reference = episodes.draw_references(world.protocol, world.keys, world.state, trial.speed)
    tally, scores, ending = EpisodeTotals(trial.vehicle, 1, world.dt), np.zeros((1, episodes.SCORE_SIZE)), np.zeros(1)

    def step() -> None:
        if not ending[0]:
            episodes.score(scores, world.state, reference, world.current, trial.vehicle.scales)
            tally.add(world, scores, simulator.thrust, np.ones(1), settled=False)
            ending[:] = (
                Ending.FALLBACK
                if supervision.fallbacks
                else episodes.endings(world.protocol, world.state, scores, world.time)
            )

    client = flight.arm_in_simulation(session, nodes)
    simulator.on_step = step
    # A second waypoint on the same line makes the first one to be flown through, as the protocol's is.
    start, goal, speed = reference[0, :3], reference[0, 3:6], min(trial.speed, MAX_SPEED)
    beyond = goal + (goal - start) * world.protocol.goal_radius / math.dist(start, goal)
    client.follow_waypoints(
        [Waypoint(tuple(each), speed) for each in (goal, beyond) if each[2] < -trial.vehicle.floating_depth]
    )
    if not session.spin(lambda: ending[0]):
        raise KeyboardInterrupt
    return tally.totals | {"ending": ending}
