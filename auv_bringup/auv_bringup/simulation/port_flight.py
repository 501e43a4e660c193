"""A vessel through the ROS nodes, to its port's goal. A fallback is a failure."""

from collections.abc import Callable
from typing import Any

import numpy as np

from auv_bringup.simulation.flight import arm_in_simulation
from auv_core.guidance.route import Waypoint
from auv_core.state import RATE, VELOCITY
from auv_lab.evaluation.port import totals_of
from auv_lab.evaluation.trials import Totals
from auv_runtime.session import Session
from auv_sim.port.task import reward
from auv_sim.port.world import DISTANCE, PortWorld
from auv_sim.tasks.episodes import Ending

_COMING_TO_REST = 120.0  # s


def goal_of(world: PortWorld) -> list[Waypoint]:
    east, north = world.goal[0].tolist()
    return [Waypoint((east, north, 0.0))]


def sail(session: Session, nodes: dict[str, Any], watch: Callable[[PortWorld], None] = lambda _: None) -> Totals:
    """Its totals, as of the episode's end."""
    simulator, supervision = nodes["simulator"], nodes["supervisor"].supervision
    world, gained, totals = simulator.world, np.zeros(1), dict[str, Any]()
    distance = world.voyage[:, DISTANCE].copy()

    def step() -> None:
        if not totals:
            gained[:] += reward(world, distance, world.dt)
            distance[:] = world.voyage[:, DISTANCE]
            watch(world)
            if supervision.fallbacks or world.ending[0]:
                totals.update(totals_of(world, gained))
                totals["ending"][:] = Ending.FALLBACK if supervision.fallbacks else world.ending

    client = arm_in_simulation(session, nodes)
    simulator.on_step = step
    client.follow_waypoints(goal_of(world))
    if not session.spin(lambda: totals):
        raise KeyboardInterrupt
    return totals


def come_to_rest(session: Session, nodes: dict[str, Any]) -> str:
    """After the episode. Returns what went wrong, if anything did."""
    simulator = nodes["simulator"]
    end, state = simulator.time + _COMING_TO_REST, simulator.world.state[0]
    session.spin(lambda: (abs(state[VELOCITY]) < 0.02 and abs(state[RATE + 2]) < 0.002) or simulator.time > end)
    return str(simulator.scene.problem) or "the vessel did not come to rest" * (simulator.time > end)
