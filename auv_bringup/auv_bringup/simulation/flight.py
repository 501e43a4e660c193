"""`auv fly`: one mission through the ROS nodes against a simulator."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from auv_bringup.simulation.fault_log import FaultLog
from auv_bringup.simulation.judge import Judge
from auv_bringup.simulation.progress import StallDetector, progress_bar
from auv_bringup.simulation.way_up import wait_until_afloat
from auv_bringup.stack.composition import Stack
from auv_bringup.stack.nodes import RunningNodes
from auv_core import frames
from auv_core.controller_table import name_of_role
from auv_core.faults import Fault
from auv_core.guidance.outcomes import MissionOutcome
from auv_core.guidance.route import Waypoint
from auv_core.missions import Mission
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import require_underwater
from auv_interfaces.msg import Reference
from auv_runtime.client import Client
from auv_runtime.ros.qos import LATCHED
from auv_runtime.session import Session

Summary = dict[str, Any]  # what `auv fly --json` prints; its `problem` is None if the mission was completed

COMPLETED = "completed"  # the `outcome` then

_MAX_FIRST_LEG = 40  # vehicle lengths; a longer way from the origin would be most of the flight
_START_UP_TIMEOUT = 30.0  # s of wall time; after it, the refusal to arm says what is missing
_FAULTS_DESCRIBED = 5  # the text names the first few, as the rest mostly follow from those
# After any other error the stack has not given the mission up: it refused it, or was told to do something else.
_GIVEN_UP = (MissionOutcome.DISARMED, MissionOutcome.ODOMETRY_LOST, MissionOutcome.ABORTED, MissionOutcome.GAVE_UP)


class _Ending(NamedTuple):
    outcome: str  # one word, for programs
    problem: str | None = None  # for people
    given_up: bool = False


def start_position(waypoints: Sequence[Waypoint], vehicle: VehicleBase) -> frames.Vec:
    """At the first waypoint's depth: under the origin if that is near, or else at the waypoint itself."""
    x, y, z = waypoints[0].position
    z = min(z, -vehicle.floating_depth)  # at a depth of 0, half of the hull would be in the air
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
    if "mission" in nodes:
        client.wait(lambda: nodes["mission"].status.armed, "the mission server")
    else:
        _wait_for_reference(client, supervisor.supervision.arming)
    simulator.frozen = False
    return client


def _wait_for_reference(client: Client, arming: int) -> None:
    """A mission server in another process shows by its reference that it has heard of that arming."""
    heard = set()
    subscription = client.create_subscription(Reference, "reference", lambda each: heard.add(each.arming), LATCHED)
    client.wait(lambda: arming in heard, "the mission server")
    client.destroy_subscription(subscription)


def fly(stack: Stack, mission: Mission, ros_arguments: Sequence[str] = ()) -> Summary:
    vehicle, waypoints = require_underwater(stack.vehicle), mission.waypoints
    stack.parameters.setdefault("start", list(start_position(waypoints, vehicle)))
    with stack.running_privately("warn", ros_arguments) as (session, nodes):
        client = arm_in_simulation(session, nodes)
        client.hand_over_fence(mission)
        simulator, supervision = nodes["simulator"], nodes["supervisor"].supervision
        judge = Judge(vehicle, waypoints, simulator.world, nodes["mission"])
        simulator.on_step = judge.step
        log = FaultLog(client)
        ending = _follow(client, vehicle, waypoints, judge)
        judge.end_mission()
        if ending.given_up:
            wait_until_afloat(session, simulator, vehicle)
        simulator.on_step = lambda: None

        summary = {
            "outcome": ending.outcome,
            "waypoints": len(waypoints),
            "reached": judge.reached,
            "controller": name_of_role(supervision.mission_controller),
            "fallbacks": supervision.fallbacks,
            "duration": round(judge.duration, 3),
            "mean_deviation": judge.mean_deviation,
            "max_deviation": judge.max_deviation,
            "mean_heading_error_deg": judge.mean_heading_error,
            "max_tilt_deg": judge.max_tilt,
            "final_depth": judge.depth,
            "energy": judge.energy,
            "faults": log.faults,
            "failed_thrusters": sorted(log.failed_thrusters),
        }
        if judge.watt_hours:
            summary["watt_hours"] = judge.watt_hours
        nodes["recorder"].store_summary(summary)
    return summary | describe_recording(nodes) | {"problem": ending.problem}


def describe_recording(nodes: RunningNodes) -> Summary:
    """Call once the stack has stopped, as the end of the file can fail too."""
    recording = nodes["recorder"].recording
    return {"recording": str(recording.path), "recording_problem": recording.problem or None}


def _follow(client: Client, vehicle: VehicleBase, waypoints: Sequence[Waypoint], judge: Judge) -> _Ending:
    """Send the mission and spin until it ends or stalls."""
    stall_detector = StallDetector(vehicle, waypoints)
    with progress_bar(judge, len(waypoints)) as bar:

        def on_feedback(feedback: Any) -> None:
            stall_detector.update(feedback, judge.duration)
            bar.update(feedback)

        _, future = client.follow_waypoints(waypoints, on_feedback)
        client.session.spin(lambda: future.done() or stall_detector.stalled(judge.duration))
        if not future.done():
            if client.session.interrupted:
                return _Ending("interrupted", "interrupted")
            return _Ending("stalled", f"the vehicle is not getting to waypoint {stall_detector.reached + 1}")
        result = future.result().result
        if result.error_code:
            error = MissionOutcome(result.error_code)
            cause = Fault(result.fault_code) if result.fault_code else error
            return _Ending(cause.name.lower(), str(result.error_msg), given_up=error in _GIVEN_UP)
        bar.complete()
    if judge.reached < len(waypoints):
        return _Ending("missed_waypoint", f"the true position missed waypoint {judge.reached + 1}")
    return _Ending(COMPLETED)


def describe(summary: Summary) -> str:
    """The summary's figures, for people."""
    watt_hours = f" ({summary['watt_hours']:.2f} Wh)" if "watt_hours" in summary else ""
    lines = [
        f"Reached {summary['reached']} of {summary['waypoints']} waypoints with {summary['controller']} "
        f"in {summary['duration']:.0f} s; {summary['fallbacks']} fallbacks. Outcome: {summary['outcome']}.",
        f"Mean deviation {summary['mean_deviation']:.2f} m, and at most {summary['max_deviation']:.2f} m; "
        f"tilt at most {summary['max_tilt_deg']:.0f} degrees; final depth {summary['final_depth']:.2f} m.",
        f"Energy {summary['energy']:.1f} s at one thruster's full power{watt_hours}.",
    ]
    faults = summary["faults"]
    lines += [f"Fault {fault['code']}: {fault['text']}" for fault in faults[:_FAULTS_DESCRIBED]]
    if len(faults) > _FAULTS_DESCRIBED:
        lines.append(f"And {len(faults) - _FAULTS_DESCRIBED} more faults, which the report lists.")
    if summary["failed_thrusters"]:
        lines.append(f"Failed thrusters: {', '.join(map(str, summary['failed_thrusters']))}.")
    return "\n".join(lines)
