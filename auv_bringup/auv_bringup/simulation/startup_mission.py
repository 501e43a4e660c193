"""`auv up --mission`: a mission that a simulated stack flies as soon as it is up."""

from pathlib import Path

from auv_bringup.mission_files import example_mission, load_flyable_mission
from auv_bringup.simulation import flight, port_flight
from auv_bringup.stack.composition import Stack
from auv_bringup.stack.nodes import RunningNodes
from auv_core.errors import InputError
from auv_core.missions import Mission
from auv_interfaces.action import FollowWaypoints
from auv_runtime.ros import conversions
from auv_runtime.session import Session

_EXAMPLE = "example"


class StartupMission:
    """Create it before the stack runs: it refuses a bad file, and sets where the simulated vehicle starts."""

    def __init__(self, stack: Stack, file_or_example: str) -> None:
        self._stack = stack
        self._mission = Mission([], "none")
        if stack.is_vessel:
            if file_or_example != _EXAMPLE:
                raise InputError(f"{file_or_example}: a vessel sails to its port's own goal; give --mission example")
            return
        path = example_mission(stack.vehicle) if file_or_example == _EXAMPLE else Path(file_or_example)
        self._mission = load_flyable_mission(path, stack.vehicle)
        stack.parameters["start"] = list(flight.start_position(self._mission.waypoints, stack.vehicle))

    def start(self, session: Session, nodes: RunningNodes) -> None:
        """Arm, and send the mission. A vessel always goes to the goal of its port."""
        waypoints = port_flight.goal_of(nodes["simulator"].world) if self._stack.is_vessel else self._mission.waypoints
        # The message comes first: building a huge one would hold up the controllers, which share this process.
        goal = FollowWaypoints.Goal(waypoints=[conversions.waypoint_message(each) for each in waypoints])
        client = flight.arm_in_simulation(session, nodes)
        client.hand_over_fence(self._mission)
        client.send_goal(goal)
