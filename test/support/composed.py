"""The real nodes in the test's process, in lockstep with the built-in simulator."""

import math
import uuid
from contextlib import ExitStack
from functools import partial

import numpy as np
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState

from auv_bringup.simulation.flight import arm_in_simulation
from auv_bringup.stack.composition import Stack
from auv_core import frames
from auv_core.guidance.route import Waypoint
from auv_interfaces.msg import ThrusterCommand
from auv_runtime.client import Client
from auv_runtime.ros.qos import RELIABLE


def transition(client, node, label="", number=0):
    request = ChangeState.Request(transition=Transition(id=number, label=label))
    return client.call(f"{node}/change_state", ChangeState, request).success


class Composed:
    def __init__(self, session, nodes, arm):
        self.session, self.nodes, self.simulator = session, nodes, nodes["simulator"]
        self.supervision, self.commands, self.track = nodes["supervisor"].supervision, [], []
        self.client = arm_in_simulation(session, nodes) if arm else session.add(partial(Client, session))
        self.client.create_subscription(ThrusterCommand, "thruster_command", self.commands.append, RELIABLE)
        self.simulator.on_step = lambda: self.track.append(self.position)
        self.change = self.client.write_parameters

    @property
    def position(self):
        return self.simulator.world.state[0, :3].copy()

    @property
    def yaw(self):
        return frames.yaw_of(self.simulator.world.state[0, 3:7])

    def wait(self, seconds, until=lambda: False):
        """In simulated time. Returns whether `until` came true."""
        end = self.simulator.time + seconds - 1e-6
        assert self.session.spin(lambda: until() or self.simulator.time >= end, timeout=120)
        return bool(until())

    def send(self, *waypoints, feedback=lambda _: None):
        route = [each if isinstance(each, Waypoint) else Waypoint(each) for each in waypoints]
        self.handle, result = self.client.follow_waypoints(route, feedback)
        return result

    def outcome(self, result, seconds=120):
        assert self.wait(seconds, result.done)
        return result.result().result

    def holds_near(self, point, within, seconds=15):
        self.wait(seconds)
        return math.dist(self.position, point) < within

    def thrusts(self, since=0):
        return np.array([command.thrust for command in self.commands[since:]])

    def health(self, node="supervisor"):
        return self.nodes[node].health()


@pytest.fixture
def composed():
    with ExitStack() as cleanup:

        def start(controller="sac", vehicle="rexrov2", arm=True, use_events_executor=True, **parameters):
            stack = Stack(str(vehicle), controller, "builtin", {"real_time_factor": 0.0} | parameters)
            running = stack.running(namespace=f"t{uuid.uuid4().hex[:8]}", use_events_executor=use_events_executor)
            return Composed(*cleanup.enter_context(running), arm)

        yield start
