"""`auv fly`: one mission through the ROS nodes against a simulator."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from auv_bringup.simulation.judge import Judge
from auv_bringup.simulation.progress import StallDetector, progress_bar
from auv_bringup.stack.composition import Stack
from auv_bringup.stack.nodes import RunningNodes
from auv_core import frames
from auv_core.controller_table import name_of_role
from auv_core.guidance.route import Waypoint
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import require_underwater
from auv_runtime.client import Client
from auv_runtime.session import Session

Summary = dict[str, Any]  # what `auv fly --json` prints; its `problem` is None if the mission was completed

_MAX_FIRST_LEG = 40  # vehicle lengths; a longer way from the origin would be most of the flight
_START_UP_TIMEOUT = 30.0  # s of wall time; after it, the refusal to arm says what is missing


def start_position(waypoints: Sequence[Waypoint], vehicle: VehicleBase) -> frames.Vec:
    """At the first waypoint's depth: under the origin if that is near, or else at the waypoint itself."""
    x, y, z = waypoints[0].position
    return (0.0, 0.0, z) if math.hypot(x, y) < _MAX_FIRST_LEG * vehicle.length_scale else (x, y, z)


def arm_in_simulation(session: Session, nodes: RunningNodes) -> Client:
    """Keep the vehicle still until the stack is up, then arm it."""
    simulator, supervisor = nodes["simulator"], nodes["supervisor"]
    simulator.frozen = True
    client = session.add(partial(Client, session))
    client.connect_missions()
    controller_link = supervisor.links[supervisor.settings.controller]
    session.spin(lambda: supervisor.ready() or controller_link.status.error, timeout=_START_UP_TIMEOUT)
    client.arm()
    client.wait(lambda: nodes["mission"].status.armed, "the mission server")
    simulator.frozen = False
    return client


def fly(stack: Stack, waypoints: Sequence[Waypoint], ros_arguments: Sequence[str] = ()) -> Summary:
    vehicle = require_underwater(stack.vehicle)
    stack.parameters.setdefault("start", list(start_position(waypoints, vehicle)))
    with stack.running_privately("warn", ros_arguments) as (session, nodes):
        client = arm_in_simulation(session, nodes)
        simulator, supervision = nodes["simulator"], nodes["supervisor"].supervision
        judge = Judge(vehicle, waypoints, simulator.world, nodes["mission"])
        simulator.on_step = judge.step
        problem = _follow(client, vehicle, waypoints, judge)
        simulator.on_step = lambda: None

        summary = {
            "waypoints": len(waypoints),
            "reached": judge.reached,
            "controller": name_of_role(supervision.arbiter.active),
            "fallbacks": supervision.fallbacks,
            "duration": round(judge.duration, 3),
            "mean_deviation": judge.mean_deviation,
            "energy": judge.energy,
        }
        if judge.watt_hours:
            summary["watt_hours"] = judge.watt_hours
        if "recorder" in nodes:
            summary["recording"] = str(nodes["recorder"].recording.path)
        return summary | {"problem": problem}


def _follow(client: Client, vehicle: VehicleBase, waypoints: Sequence[Waypoint], judge: Judge) -> str | None:
    """Send the mission and spin until it ends or stalls. Returns why it was not completed, or None."""
    stall_detector = StallDetector(vehicle, waypoints)
    with progress_bar(judge, len(waypoints)) as bar:

        def on_feedback(feedback: Any) -> None:
            stall_detector.update(feedback, judge.duration)
            bar.update(feedback)

        _, future = client.follow_waypoints(waypoints, on_feedback)
        client.session.spin(lambda: future.done() or stall_detector.stalled(judge.duration))
        if not future.done():
            if client.session.interrupted:
                return "interrupted"
            return f"the vehicle is not getting to waypoint {stall_detector.reached + 1}"
        result = future.result().result
        if result.error_code:
            return str(result.error_msg)
        bar.complete()
    if judge.reached < len(waypoints):
        return f"the true position missed waypoint {judge.reached + 1}"
    return None


def describe(summary: Summary) -> str:
    """The summary's figures, for people."""
    watt_hours = f" ({summary['watt_hours']:.2f} Wh)" if "watt_hours" in summary else ""
    return (
        f"Reached {summary['reached']} of {summary['waypoints']} waypoints with {summary['controller']} "
        f"in {summary['duration']:.0f} s; {summary['fallbacks']} fallbacks.\n"
        f"Mean deviation {summary['mean_deviation']:.2f} m; "
        f"energy {summary['energy']:.1f} s at one thruster's full power{watt_hours}."
    )
