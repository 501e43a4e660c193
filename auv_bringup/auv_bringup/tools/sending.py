"""`auv send`: gives a mission file to a running stack."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from auv_core.errors import InputError
from auv_core.missions import Datum, Mission, load_mission
from auv_runtime.client import Client


def place_on_datum(client: Client, path: Path, mission: Mission) -> Mission:
    """Read a geographic mission again, about the stack's datum. Only a simulation may do without one."""
    if not mission.datum:
        return mission
    parameters = client.read_parameters("mission")
    if parameters["datum"]:
        return load_mission(path, Datum(*parameters["datum"]))
    if not parameters["use_sim_time"]:
        raise InputError(
            f"{path}: is geographic, so it needs the navigation filter's datum: auv set mission datum '[LAT, LON]'"
        )
    return mission


def send_mission(client: Client, path: Path, mission: Mission, wait: bool, note: Callable[[str], None]) -> bool:
    """Return once the mission is under way or, with `wait`, once it has ended. Returns whether it is complete."""
    reached_counts: set[int] = set()

    def on_feedback(feedback: Any) -> None:
        if wait and feedback.reached not in reached_counts:
            target = f"{feedback.reached + 1} of {len(mission.waypoints)}"
            note(f"going to waypoint {target}, {feedback.remaining:.0f} m left")
        reached_counts.add(feedback.reached)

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
