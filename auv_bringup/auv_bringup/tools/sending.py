"""`auv send`: gives a mission file to a running stack."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from nav_msgs.msg import Odometry

from auv_core.errors import InputError
from auv_core.frames import Vec
from auv_core.missions import Datum, Mission, load_mission
from auv_runtime.client import Client
from auv_runtime.ros import conversions
from auv_runtime.ros.qos import SENSOR


def place_on_datum(client: Client, path: Path, mission: Mission) -> Mission:
    """Read the mission again if it needs the stack's datum, or the vehicle's position."""
    datum = _datum_of_stack(client, path) if mission.datum else None
    start = _position_of_vehicle(client) if mission.depends_on_start else None
    return load_mission(path, datum, start) if datum or start else mission


def _datum_of_stack(client: Client, path: Path) -> Datum | None:
    """Only a simulation may do without one."""
    parameters = client.read_parameters("mission")
    if parameters["datum"]:
        return Datum(*parameters["datum"])
    if not parameters["use_sim_time"]:
        raise InputError(
            f"{path}: is geographic, so it needs the navigation filter's datum: auv set mission datum '[LAT, LON]'"
        )
    return None


def _position_of_vehicle(client: Client) -> Vec:
    heard: list[Odometry] = []
    subscription = client.create_subscription(Odometry, "odom", heard.append, SENSOR)
    try:
        client.wait(lambda: heard, "odom, which this mission needs as it starts from where the vehicle is")
    finally:
        client.destroy_subscription(subscription)
    return conversions.vec_of(heard[-1].pose.pose.position)


def hand_over_fence(client: Client, mission: Mission) -> None:
    """Call this just before sending the mission. The mission server binds the next goal by its fence."""
    if mission.fence is not None:
        client.write_parameters("mission", next_goal_fence=mission.fence.wkt)


def send_mission(client: Client, path: Path, mission: Mission, wait: bool, note: Callable[[str], None]) -> bool:
    """Return once the mission is under way or, with `wait`, once it has ended. Returns whether it is complete."""
    reached_counts: set[int] = set()

    def on_feedback(feedback: Any) -> None:
        if wait and feedback.reached not in reached_counts:
            target = f"{feedback.reached + 1} of {len(mission.waypoints)}"
            note(f"going to waypoint {target}, {feedback.remaining:.0f} m left")
        reached_counts.add(feedback.reached)

    hand_over_fence(client, mission)
    goal_handle, future = client.follow_waypoints(mission.waypoints, on_feedback)
    client.wait(lambda: future.done() or reached_counts, "the mission server")
    if wait and not client.session.spin(future.done):
        client.session.interrupted = False  # Ctrl-C came, and cancelling needs the session to spin again
        goal_handle.cancel_goal_async()
        client.wait(future.done, "the mission server")
    if not future.done():
        return False
    result = future.result().result
    if result.error_code:
        raise InputError(f"{path}: error {result.error_code}: {result.error_msg}")
    return True
