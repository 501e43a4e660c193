"""A surface vessel through the ROS nodes, to its port's goal. A fallback counts as a failure."""

from collections.abc import Callable, Sequence

import numpy as np

from auv_bringup.simulation.flight import COMPLETED, Summary, arm_in_simulation, describe_recording
from auv_bringup.stack.composition import Stack
from auv_bringup.stack.nodes import RunningNodes
from auv_core.controller_table import name_of_role
from auv_core.guidance.route import Waypoint
from auv_core.state import VELOCITY, YAW_RATE
from auv_lab.evaluation.port import totals_of
from auv_lab.evaluation.trials import Totals
from auv_runtime.session import Session
from auv_sim.port.task import reward
from auv_sim.port.world import DISTANCE, PortWorld
from auv_sim.tasks.episodes import Ending

# With no drag, a vessel's speed only tends to zero. It counts as at rest under these.
_REST_SPEED = 0.02  # m/s
_REST_YAW_RATE = 0.002  # rad/s
_STOPPING_TIMEOUT = 120.0  # s of simulated time


def goal_of(world: PortWorld) -> list[Waypoint]:
    east, north = world.goal[0].tolist()
    return [Waypoint((east, north, 0.0))]


def fly(stack: Stack, ros_arguments: Sequence[str] = ()) -> Summary:
    """`auv fly` for a vessel: one episode, a stop at the goal, and a picture of the track beside the recording."""
    from auv_lab.reports import pages  # these import matplotlib, which is slow, and which only this function needs
    from auv_lab.reports.port_picture import EpisodeTrace, episodes_figure

    track = EpisodeTrace()
    with stack.running_privately("warn", ros_arguments) as (session, nodes):
        totals = fly_episode(session, nodes, track)
        ending = Ending(totals["ending"][0])
        if ending is Ending.SUCCESS:
            outcome, problem = _come_to_rest(session, nodes)
        else:
            outcome = problem = ending.name.lower()
        supervision = nodes["supervisor"].supervision
        recording = nodes["recorder"].recording.path
    picture = recording.with_suffix(".png")
    picture.write_bytes(pages.png(episodes_figure([track])))
    return {
        "outcome": outcome,
        "waypoints": 1,
        "reached": int(ending is Ending.SUCCESS),
        "controller": name_of_role(supervision.arbiter.active),
        "fallbacks": supervision.fallbacks,
        "duration": round(totals["time"][0], 3),
        "return": totals["return"][0],
        "picture": str(picture),
        **describe_recording(nodes),
        "problem": problem,
    }


def describe(summary: Summary) -> str:
    """The summary's figures, for people."""
    return (
        f"Reached {summary['reached']} of 1 goals with {summary['controller']} "
        f"in {summary['duration']:.0f} s; {summary['fallbacks']} fallbacks. Outcome: {summary['outcome']}."
    )


def fly_episode(session: Session, nodes: RunningNodes, on_step: Callable[[PortWorld], None] = lambda _: None) -> Totals:
    """The episode's totals, as they were at the step that ended it."""
    simulator, supervision = nodes["simulator"], nodes["supervisor"].supervision
    world = simulator.world
    episode_return = np.zeros(1)
    last_distance = world.progress[:, DISTANCE].copy()
    totals: Totals = {}

    def step() -> None:
        if totals:  # the simulator runs on after the episode has ended
            return
        episode_return[:] += reward(world, last_distance, world.dt)
        last_distance[:] = world.progress[:, DISTANCE]
        on_step(world)
        if supervision.fallbacks or world.ending[0]:
            totals.update(totals_of(world, episode_return))
            totals["ending"][:] = Ending.FALLBACK if supervision.fallbacks else world.ending

    client = arm_in_simulation(session, nodes)
    simulator.on_step = step
    client.follow_waypoints(goal_of(world))
    if not session.spin(lambda: totals):
        raise KeyboardInterrupt
    return totals


def _come_to_rest(session: Session, nodes: RunningNodes) -> tuple[str, str | None]:
    """Spin until the vessel has stopped. Returns the outcome, and what went wrong or None."""
    simulator = nodes["simulator"]
    deadline = simulator.time + _STOPPING_TIMEOUT

    def at_rest() -> bool:
        state = simulator.world.state[0]
        return abs(state[VELOCITY]) < _REST_SPEED and abs(state[YAW_RATE]) < _REST_YAW_RATE

    session.spin(lambda: at_rest() or simulator.time > deadline)
    if simulator.scene.problem:
        return Ending.COLLISION.name.lower(), str(simulator.scene.problem)
    if simulator.time > deadline:
        return "not_at_rest", "the vessel did not come to rest"
    return COMPLETED, None
