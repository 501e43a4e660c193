"""A protocol's episodes flown through the ROS nodes, each in a new stack. A fallback counts as a failure."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from tqdm import tqdm

from auv_bringup.simulation import flight, port_flight
from auv_bringup.stack.composition import Stack
from auv_bringup.stack.isolation import stay_on_loopback
from auv_bringup.stack.nodes import RunningNodes
from auv_core.arrays import Array
from auv_core.errors import InputError
from auv_core.guidance.reference import ends_of, starts_of
from auv_core.guidance.route import MAX_SPEED, Waypoint
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.trials import Totals, join
from auv_lab.evaluation.underwater import EpisodeTotals, UnderwaterTrial
from auv_runtime.session import Session
from auv_sim.tasks import episodes
from auv_sim.tasks.episodes import Ending


def run_episodes(
    trial: UnderwaterTrial | PortTrial,
    vehicle: str,
    controller: str,
    protocol: str,
    plant: str,
    ros_arguments: Sequence[str] = (),
) -> Totals:
    """The nodes load their own files, so the names that `trial` was made from are given too."""
    fly_episode: Callable[[Session, RunningNodes], Totals]
    if isinstance(trial, PortTrial):
        simulator, fly_episode = "builtin", port_flight.fly_episode
    elif trial.protocol.station:
        raise InputError(f"--ros flies to goals, and {protocol} holds station")
    else:
        simulator, fly_episode = trial.simulator, partial(_run_underwater_episode, trial)
    stay_on_loopback()
    parameters = {"protocol": protocol, "plant": plant, "seed": trial.seed, "real_time_factor": 0.0}
    totals = []
    for number in tqdm(range(trial.episodes), unit=" episodes", disable=None, leave=False):
        stack = Stack(vehicle, controller, simulator, parameters | {"episode": number})
        with stack.running_privately("error", ros_arguments) as (session, nodes):
            totals.append(fly_episode(session, nodes))
        if session.interrupted:  # a signal that came as the stack was stopping has interrupted nothing
            raise KeyboardInterrupt
    return join(totals)


def _run_underwater_episode(trial: UnderwaterTrial, session: Session, nodes: RunningNodes) -> Totals:
    simulator, supervision = nodes["simulator"], nodes["supervisor"].supervision
    world = simulator.world
    reference = episodes.draw_references(world.protocol, world.keys, world.state, trial.speed)
    episode = EpisodeTotals(trial.vehicle, 1, world.dt)
    scores = np.zeros((1, episodes.SCORE_SIZE))
    ending = np.zeros(1)

    def step() -> None:
        if ending[0]:  # the simulator runs on after the episode has ended
            return
        episodes.score(scores, world.state, reference, world.current, trial.vehicle.scales)
        episode.add(world, scores, simulator.thrust, np.ones(1), settled=False)
        if supervision.fallbacks:
            ending[:] = Ending.FALLBACK
        else:
            ending[:] = episodes.endings(world.protocol, world.state, scores, world.time)

    client = flight.arm_in_simulation(session, nodes)
    simulator.on_step = step
    client.follow_waypoints(_waypoints_through_goal(trial, reference, world.protocol.goal_radius))
    if not session.spin(lambda: ending[0]):
        raise KeyboardInterrupt
    return episode.totals | {"ending": ending}


def _waypoints_through_goal(trial: UnderwaterTrial, reference: Array, goal_radius: float) -> list[Waypoint]:
    """A protocol's goal is passed at speed. A second waypoint beyond it keeps the mission from braking for it."""
    start, goal = starts_of(reference)[0], ends_of(reference)[0]
    beyond = goal + (goal - start) * goal_radius / math.dist(start, goal)
    speed = min(trial.speed, MAX_SPEED)
    # The mission server would refuse a waypoint that is shallower than the vehicle floats.
    points = [(x, y, z) for x, y, z in (goal, beyond) if z < -trial.vehicle.floating_depth]
    return [Waypoint(point, speed, free_heading=trial.free_heading) for point in points]
