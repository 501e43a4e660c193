"""`auv fly`: one mission through the ROS nodes against a simulator, judged by the simulator's truth."""

import math
import uuid
from collections.abc import Sequence
from functools import partial
from typing import Any

from tqdm import tqdm

from auv_bringup.stack.composition import Stack
from auv_core import frames
from auv_core.guidance.line_of_sight import line_of_sight
from auv_core.guidance.route import Waypoint
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.thrust_curve import ThrustCurve
from auv_core.vehicle.underwater import Vehicle, require_underwater
from auv_runtime.client import Client
from auv_runtime.session import Session


def start_for(waypoints: Sequence[Waypoint], vehicle: VehicleBase) -> frames.Vec:
    """At the first waypoint's depth: under the origin if that is near, else at the waypoint itself."""
    x, y, z = waypoints[0].position
    return (0.0, 0.0, z) if math.hypot(x, y) < 40 * vehicle.length_scale else (x, y, z)


class Judge:
    """Follows the true position. A waypoint is reached when that passes within its radius, in order."""

    def __init__(self, vehicle: Vehicle, waypoints: Sequence[Waypoint], nodes: dict[str, Any]) -> None:
        self.reached, self.duration, self.energy, self.watt_hours = 0, 0.0, 0.0, 0.0
        self._vehicle, self._waypoints = vehicle, waypoints
        self._world, self._mission = nodes["simulator"].world, nodes["mission"]
        self._curve = ThrustCurve(vehicle.curve) if vehicle.curve else None
        self._scales = vehicle.scales.tolist()
        self._position = frames.vec_at(self._world.state[0].tolist(), 0)
        self._deviation = 0.0

    @property
    def mean_deviation(self) -> float:
        return self._deviation / max(self.duration, 1e-9)

    def step(self) -> None:
        world, dt = self._world, self._world.dt
        moved = [*self._position, *world.state[0, :3].tolist(), 0.0, 0.0]
        self._position = frames.vec_at(moved, 3)
        while self.reached < len(self._waypoints):
            target = self._waypoints[self.reached]
            radius = target.radius or self._mission.settings.waypoint_radius or self._vehicle.waypoint_radius
            if frames.norm(line_of_sight(target.position, moved, self._scales)[1]) > radius:
                break
            self.reached += 1
        if leg := self._mission.leg:
            self._deviation += dt * frames.norm(
                line_of_sight(self._position, [*leg.start, *leg.end, 0.0, 0.0], self._scales)[1]
            )
        self.duration += dt
        self.energy += dt * float(world.actuators.power[0])
        if self._curve:
            rotor = world.actuators.rotor_command[0]
            self.watt_hours += (
                dt * float(self._curve.watts(self._vehicle.rotor_constant * rotor * abs(rotor)) or 0) / 3600
            )


def arm_in_simulation(session: Session, nodes: dict[str, Any]) -> Client:
    """Keep the vehicle still until the stack is up, then arm it."""
    simulator, supervisor = nodes["simulator"], nodes["supervisor"]
    simulator.frozen = True
    client = session.add(partial(Client, session))
    client.connect_missions()
    wanted = supervisor.links[supervisor.settings.controller]
    session.spin(lambda: supervisor.ready() or wanted.status.error, timeout=30)
    client.arm()
    client.wait(lambda: nodes["mission"].status.armed, "the mission server")
    simulator.frozen = False
    return client


def private_namespace() -> str:
    """So that a flight meets no other stack on this machine, real or simulated, nor the last flight's remains."""
    return f"flight_{uuid.uuid4().hex[:12]}"


def fly(stack: Stack, waypoints: Sequence[Waypoint], ros_arguments: Sequence[str] = ()) -> dict[str, Any]:
    vehicle = require_underwater(stack.vehicle)
    stack.parameters = {"start": list(start_for(waypoints, vehicle))} | stack.parameters
    quiet = ["--ros-args", "--log-level", "warn", *ros_arguments]  # the progress bar says the rest
    with stack.running(quiet, use_events_executor=True, namespace=private_namespace()) as (session, nodes):
        client = arm_in_simulation(session, nodes)
        judge = Judge(vehicle, waypoints, nodes)
        nodes["simulator"].on_step = judge.step
        shape = "{desc} {percentage:3.0f}% |{bar}| {elapsed}{postfix}"
        with tqdm(total=1.0, desc="flying", bar_format=shape, mininterval=1.0) as bar:
            progress = _Progress(bar, judge, waypoints, vehicle)
            _, result = client.follow_waypoints(waypoints, progress.update)
            session.spin(lambda: result.done() or progress.stalled())
            if result.done() and not result.result().result.error_code:
                progress.show(1.0)
        if result.done():
            problem = result.result().result.error_msg
        else:
            problem = (
                "interrupted"
                if session.interrupted
                else f"the vehicle is not getting to waypoint {progress.reached + 1}"
            )
        if not problem and judge.reached < len(waypoints):
            problem = f"the true position missed waypoint {judge.reached + 1}"
        supervision = nodes["supervisor"].supervision
        summary = {
            "waypoints": len(waypoints), "reached": judge.reached,
            "controller": supervision.arbiter.active.replace("_", "-"),
            "fallbacks": supervision.fallbacks, "duration": round(judge.duration, 3),
            "mean_deviation": judge.mean_deviation, "energy": judge.energy,
        }  # fmt: skip
        summary |= {"watt_hours": judge.watt_hours} if judge.watt_hours else {}
        summary |= {"recording": str(nodes["recorder"].recording.path)} if "recorder" in nodes else {}
        nodes["simulator"].on_step = lambda: None
        return summary | {"problem": problem or None}


class _Progress:
    def __init__(self, bar: "tqdm[Any]", judge: Judge, waypoints: Sequence[Waypoint], vehicle: Vehicle) -> None:
        self.reached = 0
        self._bar, self._judge, self._waypoints, self._vehicle = bar, judge, waypoints, vehicle
        self._total, self._least, self._since = 0.0, math.inf, 0.0

    def update(self, feedback: Any) -> None:
        self._total = max(self._total, feedback.remaining, 1e-9)
        if (
            feedback.paused
            or feedback.reached > self.reached
            or feedback.remaining < self._least - 0.1 * self._vehicle.length_scale
        ):
            self._least, self._since = feedback.remaining, self._judge.duration
        self.reached = feedback.reached
        self.show(1 - feedback.remaining / self._total)

    def show(self, share: float) -> None:
        reached = f"{self._judge.reached}/{len(self._waypoints)} waypoints"
        self._bar.set_postfix_str(f"{reached}, {self._judge.duration:.0f} s simulated", refresh=False)
        self._bar.update(max(0.0, min(share, 1.0) - self._bar.n))

    def stalled(self) -> bool:
        """Long enough for a fallback to have had its turn too."""
        dwell = self._waypoints[min(self.reached, len(self._waypoints) - 1)].dwell
        return self._judge.duration - self._since > dwell + max(60.0, 60 * self._vehicle.time_scale)
